"""Where each anchor is in this checkout, and whether its code has changed."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Self

from memory.git.runner import GitError
from memory.graph.cache import Cache
from memory.graph.follow import drift
from memory.graph.follow.imprints import DIRECTORY, Imprint, read_imprint
from memory.graph.follow.locator import Locator
from memory.graph.follow.starts import Start
from memory.graph.follow.timeline import Timeline
from memory.graph.places import LOST, Location, Move, Origin, State, Target
from memory.graph.tree import WorkingTree

PINNED_CONFIDENCE = 0.7


class Follower:
    """Answers for one state of the working tree. Close it, or use it in a `with`, to end its git process."""

    def __init__(self, tree: WorkingTree, cache: Cache, *, exclude: str = "") -> None:
        self._tree = tree
        self._cache = cache
        self._timeline = Timeline(tree, cache, exclude)
        self._locator = Locator(tree, self._timeline)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._timeline.close()

    def locate(self, origins: Sequence[Origin]) -> list[Location]:
        anchors = [(origin, _imprint(origin)) for origin in origins]
        with suppress(GitError):
            self._locator.prepare(anchors)
        return [self._or_pinned(origin, self._locate(origin, imprint)) for origin, imprint in anchors]

    def base_commit(self, origin: Origin) -> str:
        """The commit that the anchor is followed from, or ""."""
        with suppress(GitError):
            if start := self._start(origin):
                return (start.captured or start.code).snapshot.commit
            if origin.target in (Target.DIRECTORY, Target.REPOSITORY) or not _imprint(origin):
                return next((snapshot.commit for snapshot in self._locator.starts.commits(origin)), "")
        return ""

    def commits_since(self, origin: Origin, location: Location) -> int | None:
        """How many commits have changed the anchor's own code since capture. None if that is unknown."""
        if origin.target in (Target.DIRECTORY, Target.REPOSITORY):
            return 0
        with suppress(GitError):
            return self._count(origin, location)
        return None

    def diff(self, origin: Origin, location: Location) -> str | None:
        """The anchor's code then and now, as a unified diff. None if either cannot be had."""
        with suppress(GitError):
            start = self._start(origin)
            now = self._timeline.today.code(location.place) if location.state not in LOST else None
            if start and start.captured and (now or location.state == State.ORPHANED):
                return drift.unified_diff(start.captured, now)
        return None

    def _locate(self, origin: Origin, imprint: Imprint | None) -> Location:
        try:
            return self._locator.locate(origin, imprint)
        except GitError:  # A partial clone, a damaged repository, or no git to run.
            return self._without_history.locate(origin, imprint)

    @cached_property
    def _without_history(self) -> Locator:
        timeline = Timeline(self._tree, self._cache, "")
        timeline.head = ""
        return Locator(self._tree, timeline)

    def _or_pinned(self, origin: Origin, location: Location) -> Location:
        pinned = origin.pinned
        if not pinned or location.state not in LOST:
            return location
        if not pinned.name:
            places = [pinned] if pinned.path in self._tree.files or pinned.path in self._tree.folders else []
        else:
            places = self._locator.named(pinned)
        if len(places) != 1:
            return location
        move = Move(origin.place, places[0], "the store says that it is there now", PINNED_CONFIDENCE)
        now, imprint = self._timeline.today.code(places[0]), _imprint(origin)
        is_alike = now and imprint and imprint.is_symbol == bool(pinned.name)
        drifted = drift.against_imprint(now, imprint) if now and imprint and is_alike else None
        if origin.target == Target.DIRECTORY:
            drifted = False
        return Location(State.MOVED, places[0], drifted, (move,), volatile=True)

    def _start(self, origin: Origin) -> Start | None:
        imprint = _imprint(origin)
        if origin.target in (Target.DIRECTORY, Target.REPOSITORY):
            return None
        return self._locator.starts.of(origin, imprint)

    def _count(self, origin: Origin, location: Location) -> int | None:
        timeline, imprint, start = self._timeline, _imprint(origin), self._start(origin)
        captured = timeline.find(origin.commit)
        if origin.commit and not captured:
            return None
        base = (start.captured or start.code).snapshot if start else captured
        if not base or (not start and base.commit != timeline.head):
            return None
        was = [(start.captured or start.code).place] if start else []
        places = list(dict.fromkeys([*was, origin.place, *(move.destination for move in location.moves)]))
        pending = imprint.code.digest if imprint and imprint.code and not (start and start.captured) else ""

        def count() -> int | None:
            if not timeline.descent((captured or base).commit, timeline.head):
                return None
            return drift.count_changes(timeline, base.commit, places, pending)

        question = ["commits", (captured or base).commit, base.commit, places, pending]
        answer: int | None = timeline.remember(question, count)
        return answer


def _imprint(origin: Origin) -> Imprint | None:
    """The stored fingerprint, if it is one, and of this kind of anchor."""
    imprint = read_imprint(origin.fingerprint)
    if not imprint or (imprint.kind == DIRECTORY) != (origin.target == Target.DIRECTORY):
        return None
    return None if imprint.is_symbol and origin.target != Target.SYMBOL else imprint
