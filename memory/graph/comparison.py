"""What became of a symbol, a file or a directory between two states of the code."""

from collections.abc import Collection, Iterator, Sequence
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from memory.graph.cache import Cache
from memory.graph.follow import Follower, drift
from memory.graph.follow.snapshots import Code, Committed, Snapshot
from memory.graph.follow.steps import Step
from memory.graph.follow.symbol_moves import SymbolMoves
from memory.graph.parses import Source
from memory.graph.places import LOST, Location, Origin, Place, State
from memory.graph.tree import WorkingTree, folders_of


class Fate(StrEnum):
    CHANGED = "changed"
    DELETED = "deleted"
    MOVED = "moved"  # Or renamed, and otherwise as it was.


class Change(NamedTuple):
    fate: Fate
    before: Place
    after: Place | None
    candidates: tuple[Place, ...] = ()  # Where deleted code may have gone, if that cannot be decided.


class CommitTree(WorkingTree):
    """A commit, as if it were checked out."""

    def __init__(self, checkout: WorkingTree, snapshot: Committed) -> None:
        super().__init__(checkout.root, snapshot.files, checkout.parses)
        self.snapshot = snapshot

    def read(self, path: str) -> bytes:
        return self.snapshot.read(path)

    def source(self, path: str) -> Source:
        return self.snapshot.source(path)

    def chunks(self, path: str) -> Iterator[bytes]:
        return iter(self.snapshot.chunks(path))


class FollowerAt(Follower):
    """Finds anchors in a commit, which may be older than they are."""

    def __init__(self, tree: CommitTree, cache: Cache, *, exclude: str) -> None:
        super().__init__(tree, cache, exclude=exclude)
        self._timeline.head = tree.snapshot.commit


def locate(tree: WorkingTree, origins: Sequence[Origin], *, exclude: str) -> list[Location]:
    if not origins:
        return []
    cache = tree.parses.cache
    with (
        FollowerAt(tree, cache, exclude=exclude)
        if isinstance(tree, CommitTree)
        else Follower(tree, cache, exclude=exclude)
    ) as follower:
        return follower.locate(origins)


def is_same(then: Code, now: Code) -> bool:
    """Whether the code is the same but for layout, comments and its own name. What is unknown is not."""
    if then.place.name or then.snapshot.outline(then.place.path).language or not then.lines:
        return drift.against_code(now, then) is False
    # Indentation can mean something in a file that we do not parse, such as YAML or a Makefile.
    return then.blob == now.blob or (
        _text(then) == _text(now) and not then.snapshot.is_large(then.place.path)
    )


def _text(file: Code) -> list[str]:
    return [line.rstrip() for line in file.lines if line.strip()]


class Comparison:
    """It works out only what it is asked, so its cost follows the anchors and not the size of the diff."""

    def __init__(self, before: Snapshot, after: Snapshot, paths: Collection[str]) -> None:
        self.before, self.after = before, after
        self.paths = sorted(path for path in paths if before.source(path) != after.source(path))
        self._changed = set(self.paths)
        self._moves = SymbolMoves(Step(before, after, self.paths))
        self._changes: dict[Place, Change | None] = {}

    @cached_property
    def folders(self) -> set[str]:
        return {folder for path in self.paths for folder in folders_of(path)}

    def change_of(self, place: Place) -> Change | None:
        """Of what was at this place before. None if it is as it was, or was not there."""
        if place not in self._changes:
            is_folder = not place.name and not self.before.has(place.path)
            self._changes[place] = self._of_folder(place) if is_folder else self._of_code(place)
        return self._changes[place]

    def change_into(self, place: Place) -> Change | None:
        """Of what is at this place afterwards. None also if it is new."""
        if place.path not in self._changed or not self.after.code(place) or self.before.code(place):
            return self.change_of(place)
        verdict = self._backwards.verdict(place)
        old, new = self.before.code(verdict.place), self.after.code(place)
        if verdict.state in LOST or not old or not new:
            return None
        return Change(Fate.MOVED if is_same(old, new) else Fate.CHANGED, old.place, place)

    @cached_property
    def edited_symbols(self) -> list[Code]:
        """As they were: those whose lines differ, which is quicker to tell than whether their code does."""
        handles = self.before.shelf.parses.handles
        self.before.shelf.load(
            (side, path) for side in (self.before, self.after) for path in filter(handles, self.paths)
        )
        return [
            old
            for old in self.before.symbols(self.paths)
            if not (new := self.after.code(old.place)) or new.lines != old.lines
        ]

    def files_in(self, folder: str) -> list[str]:
        """Those whose content was changed, added or deleted."""
        inside = (path for path in self.paths if path.startswith(f"{folder}/"))
        return [path for path in inside if not self.before.has(path) or self.change_of(Place(path))]

    @cached_property
    def _backwards(self) -> SymbolMoves:
        return SymbolMoves(Step(self.after, self.before, self.paths))

    def _of_code(self, place: Place) -> Change | None:
        if place.path not in self._changed:
            return None
        old, occupant = self.before.code(place), self.after.code(place)
        if not old:
            return self._by_its_file(place)
        if occupant and is_same(old, occupant):
            return None
        if place.name and not occupant and self.after.is_unsure(place.path) and self.after.mentions(place):
            return Change(Fate.CHANGED, place, place)  # A syntax error hides it.
        verdict = self._moves.verdict(place)
        new = occupant if verdict.state in LOST else self.after.code(verdict.place)
        if not new:
            tied = verdict.candidates if verdict.state == State.AMBIGUOUS else ()
            return Change(Fate.DELETED, place, None, tied)
        return Change(Fate.MOVED if is_same(old, new) else Fate.CHANGED, place, new.place)

    def _by_its_file(self, place: Place) -> Change | None:
        """For a name that no parser has found, such as a key of a YAML file."""
        if not (self.before.is_unsure(place.path) and self.before.mentions(place)):
            return None
        file = self.change_of(Place(place.path))
        return file and Change(file.fate, place, file.after and Place(file.after.path, place.name))

    def _of_folder(self, place: Place) -> Change | None:
        if place.path not in self.folders or not (files := self.files_in(place.path)):
            return None
        if any(path.startswith(f"{place.path}/") for path in self.after.files):
            return Change(Fate.CHANGED, place, place)
        changes = [change for path in files if (change := self.change_of(Place(path)))]
        tails = ((change.after, change.before.path.removeprefix(place.path)) for change in changes)
        homes = {
            after.path.removesuffix(tail) for after, tail in tails if after and after.path.endswith(tail)
        }
        if len(homes) != 1:
            return Change(Fate.DELETED, place, None)
        is_intact = all(change.fate is Fate.MOVED for change in changes)
        return Change(Fate.MOVED if is_intact else Fate.CHANGED, place, Place(homes.pop()))
