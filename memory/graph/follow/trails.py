"""Walking from a commit to the working tree, stopping only where the code left its place."""

import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from memory.graph.fingerprints import Fingerprint
from memory.graph.follow import evidence as rules
from memory.graph.follow.clues import likeness_of
from memory.graph.follow.evidence import Evidence, Verdict, likeness, size_of
from memory.graph.follow.file_moves import FileMoves
from memory.graph.follow.names import file_name, last_part
from memory.graph.follow.snapshots import Code, Snapshot
from memory.graph.follow.timeline import Timeline
from memory.graph.places import LOST, Move, Place, State

RELATED_FILE = 0.25
SURE = 0.9  # The confidence at which a move needs no second opinion.
NESTED_MERGES = 3


class Trail(NamedTuple):
    state: State
    place: Place  # Where it is, or was last seen.
    seen: str  # The last commit that had it there. Empty if none is known to.
    moves: tuple[Move, ...] = ()
    candidates: tuple[Place, ...] = ()
    volatile: bool = False

    @classmethod
    def from_json(cls, data: Any) -> "Trail":
        state, place, seen, moves, candidates, volatile = data
        steps = tuple(
            Move(Place(*source), Place(*destination), *rest) for source, destination, *rest in moves
        )
        return cls(
            State(state), Place(*place), seen, steps, tuple(Place(*each) for each in candidates), volatile
        )

    def after(self, verdict: Verdict, seen: str, commit: str = "") -> "Trail":
        if verdict.state in LOST:
            return self._replace(state=verdict.state, candidates=verdict.candidates)
        moves = self.moves
        if verdict.place != self.place:
            moves += (Move(self.place, verdict.place, verdict.why, verdict.confidence, commit),)
        return Trail(State.LIVE, verdict.place, seen, moves, volatile=self.volatile)


class Trails:
    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline

    def follow(self, commit: str, place: Place) -> Trail:
        """Of a symbol or a file that this commit has."""
        committed = self._to_head(commit, place)
        trail = self.to_working_tree(committed)
        if trail.state == State.ORPHANED and committed.state not in LOST and commit != committed.seen:
            return self._migrated(commit, place, self.timeline.today, volatile=True) or trail
        return trail

    def to_working_tree(self, trail: Trail) -> Trail:
        timeline, today = self.timeline, self.timeline.today
        code = timeline.at(trail.seen).code(trail.place) if trail.state not in LOST else None
        if not code:
            return self._return_uncommitted(trail._replace(volatile=True))
        path = trail.place.path
        # An edit that is half done says nothing of where a symbol is.
        half_done = today.is_unsure(path) and not timeline.at(timeline.head).is_unsure(path)
        if holds(today, code) or (trail.place.name and half_done):
            return trail
        verdict = timeline.moves(code.snapshot, today).verdict(trail.place)
        return trail._replace(volatile=True).after(verdict, trail.seen)

    def _to_head(self, commit: str, place: Place) -> Trail:
        if commit == self.timeline.head:
            return Trail(State.LIVE, place, commit)
        return Trail.from_json(
            self.timeline.remember(["trail", commit, place], lambda: self._trace(commit, place))
        )

    def _trace(self, commit: str, place: Place) -> Trail:
        timeline, head = self.timeline, self.timeline.at(self.timeline.head)
        trail, stopped = self._walk(commit, place, head.commit)
        if stayed := self._with_its_file(commit, place, trail):
            return stayed
        if trail.state not in LOST:
            return trail
        if head.code(trail.place):
            return trail.after(Verdict(State.LIVE, trail.place), head.commit)
        if stopped != head.commit:
            verdict = self._returned(timeline.at(trail.seen), head, trail.place)
            if verdict.state == State.MOVED:
                return trail.after(verdict, head.commit)
        if trail.state == State.ORPHANED and (migrated := self._migrated(commit, place, head)):
            return migrated
        walked = (self._walk(stopped, candidate, head.commit)[0] for candidate in trail.candidates)
        return _with_candidates(trail, (each.place for each in walked if each.state not in LOST))

    def _with_its_file(self, commit: str, place: Place, trail: Trail) -> Trail | None:
        """Code that is still under its name has stayed, whatever it went through, even in a moved file."""
        start, head = self.timeline.at(commit), self.timeline.at(self.timeline.head)
        code, end = start.code(place), head.code(trail.place) if trail.state not in LOST else None
        if not code or not place.name or head.has(place.path) or (end and end.place.name == place.name):
            return None
        file = self._to_head(commit, Place(place.path))
        now = head.code(Place(file.place.path, place.name)) if file.state not in LOST else None
        if not now or start.code(now.place) or not resembles(now, code.fingerprint, code.symbol.body):
            return None
        alike = likeness_of(code, now)
        if alike < rules.RELATED or (end and likeness_of(code, end) > alike + rules.MARGIN):
            return None
        verdict = Evidence(now.place, alike, 0, code.symbol.kind, same_name=True, carried=True).verdict()
        return Trail(State.LIVE, place, commit).after(verdict, head.commit)

    def _migrated(self, commit: str, place: Place, end: Snapshot, *, volatile: bool = False) -> Trail | None:
        verdict = self.timeline.moves(self.timeline.at(commit), end).migrated(place) if place.name else None
        if not verdict or verdict.state != State.MOVED:
            return None
        return Trail(State.LIVE, place, commit, volatile=volatile).after(verdict, end.commit or commit)

    def _walk(self, start: str, place: Place, end: str, depth: int = 0) -> tuple[Trail, str]:
        """The trail from one commit to another, and the commit at which it stopped."""
        timeline, trail = self.timeline, Trail(State.LIVE, place, start)
        last, low = timeline.at(end), 0
        while (code := timeline.at(trail.seen).code(trail.place)) and not holds(last, code):
            descent = timeline.descent(start, end)
            # An older checkout is reached backwards, and a commit on another branch in one step.
            route = descent or timeline.descent(end, start)[::-1] or [start, end]
            low, high = self._departure(code, route, low)
            before, after = timeline.at(route[low]).code(trail.place) or code, timeline.at(route[high])
            verdict = timeline.moves(before.snapshot, after).verdict(trail.place)
            trail, low = trail._replace(seen=before.snapshot.commit), high
            is_sure = verdict.state == State.LIVE or verdict.confidence >= SURE
            if descent and not is_sure and (moves := self._along_the_branch(before, after, depth)):
                trail = Trail(State.LIVE, moves[-1].destination, after.commit, trail.moves + moves)
            else:
                trail = trail.after(verdict, after.commit, after.commit if descent else "")
            if trail.state in LOST:
                return trail, after.commit
        return trail._replace(seen=end) if last.code(trail.place) else trail, end

    def _departure(self, code: Code, route: list[str], low: int) -> tuple[int, int]:
        """Two positions on the route, side by side: the first holds the code and the second does not."""
        at, high, openings = self.timeline.at, len(route) - 1, _openings(code)

        def passage(index: int) -> str:
            text = "\n".join(at(route[index]).lines(code.place.path))
            if not openings or not all(opening in text for opening in openings):
                return ""
            start = text.index(openings[0])
            return text[start : start + len(code.text) // 2]

        last = passage(high) if code.place.name else ""

        def seems_there(index: int) -> bool:
            """If other code has the name at the end, the old code left when that came."""
            return passage(index) not in ("", last)

        # Searching the text needs no parse and is nearly always right, so its answer is checked first.
        guesses = list(_bisect(low, high, seems_there)) if code.place.name else []
        for guess in guesses:
            if low < guess < high:
                low, high = (guess, high) if holds(at(route[guess]), code) else (low, guess)
        return _bisect(low, high, lambda index: holds(at(route[index]), code))

    def _along_the_branch(self, code: Code, merge: Snapshot, depth: int) -> tuple[Move, ...]:
        """A merge is one large step, which the branch that it brings in took as several small ones."""
        timeline, parents = self.timeline, self.timeline.objects.parents(merge.commit)
        if depth >= NESTED_MERGES or code.snapshot.commit not in parents or merge.commit in timeline.shallow:
            return ()
        for tip in parents:
            fork = timeline.fork(code.snapshot.commit, tip) if tip != code.snapshot.commit else ""
            if fork and holds(timeline.at(fork), code):
                trail, _ = self._walk(fork, code.place, tip, depth + 1)
                if (
                    trail.state not in LOST
                    and merge.code(trail.place)
                    and not code.snapshot.code(trail.place)
                ):
                    return trail.moves
        return ()

    def _returned(self, before: Snapshot, after: Snapshot, place: Place) -> Verdict:
        moves = self.timeline.moves(before, after)
        if place.name:
            return moves.returned(place)
        verdict = FileMoves(moves.step.around_file(place.path)).verdict(place.path)
        return verdict if verdict.confidence >= SURE else Verdict(State.ORPHANED, place)

    def _return_uncommitted(self, trail: Trail) -> Trail:
        """Code that HEAD has lost may be back in the working tree."""
        timeline, today = self.timeline, self.timeline.today
        if today.code(trail.place):
            return trail.after(Verdict(State.LIVE, trail.place), trail.seen)
        if self._may_be_back(trail):
            verdict = self._returned(timeline.at(trail.seen), today, trail.place)
            if verdict.state == State.MOVED:
                return trail.after(verdict, trail.seen)
        followed = (self.follow(timeline.head, candidate) for candidate in trail.candidates)
        return _with_candidates(trail, (each.place for each in followed if each.state not in LOST))

    def _may_be_back(self, trail: Trail) -> bool:
        timeline = self.timeline
        step = timeline.moves(timeline.at(timeline.head), timeline.today).step
        if not trail.place.name:
            return any(file_name(path) == file_name(trail.place.path) for path in step.added_files) or (
                timeline.at(trail.seen).source(trail.place.path).blob
                in {step.after.source(path).blob for path in step.added_files}
            )
        code = timeline.at(trail.seen).code(trail.place) if step.new.codes else None
        arrivals = step.new.lookalikes(code.symbol.short_name, code.symbol.body) if code else []
        return any(step.is_new(arrival.place) for arrival in arrivals)


def holds(snapshot: Snapshot, code: Code) -> bool:
    """Whether a snapshot still has this code in its place, or cannot be said not to."""
    place, now = code.place, snapshot.code(code.place)
    if not now:
        return bool(place.name) and snapshot.is_unsure(place.path) and snapshot.mentions(place)
    if now.blob == code.blob or (place.name and now.symbol.body == code.symbol.body):
        return True
    return resembles(now, code.fingerprint, code.symbol.body)


def resembles(now: Code, then: Fingerprint | None, body: str) -> bool:
    """Whether what is in the old place is plainly the old code, perhaps edited."""
    if size_of(then) < rules.TRIVIAL or (now.place.name and now.snapshot.is_unsure(now.place.path)):
        return True
    alike = likeness(then, now.fingerprint)
    if not now.place.name:
        return alike >= RELATED_FILE
    copies = (symbol for symbol in now.snapshot.outline(now.place.path).symbols if symbol.body == body)
    return alike == rules.EXACT or (alike >= rules.RELATED and not any(copies))


def _bisect(low: int, high: int, is_before: Callable[[int], bool]) -> tuple[int, int]:
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if is_before(middle) else (low, middle)
    return low, high


def _openings(code: Code) -> list[str]:
    """How the symbol and those around it are introduced: `class Gateway`, `def charge(`."""
    path, name = code.place
    openings = []
    for each in [name, *code.snapshot.outline(path).enclosing(name)]:
        definition = code.snapshot.code(Place(path, each))
        pattern = rf"^[^\n]*?(?<!\w){re.escape(last_part(each))}(?!\w)\(?"
        if definition and (match := re.search(pattern, definition.text, re.MULTILINE)):
            openings.append(match[0])
    return openings


def _with_candidates(trail: Trail, places: Iterable[Place]) -> Trail:
    """The last one left of a tie has not won it."""
    candidates = tuple(dict.fromkeys(places))
    return trail._replace(state=trail.state if len(candidates) > 1 else State.ORPHANED, candidates=candidates)
