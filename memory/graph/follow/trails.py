"""Walking from a commit to the working tree, stopping only where the code left its place."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from memory.graph.fingerprints import Fingerprint
from memory.graph.follow import evidence as rules
from memory.graph.follow.evidence import Verdict, likeness, size_of
from memory.graph.follow.snapshots import Code, Snapshot, file_name
from memory.graph.follow.timeline import Timeline
from memory.graph.places import Move, Place, State

RELATED_FILE = 0.25
LOST = (State.ORPHANED, State.AMBIGUOUS)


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
        return self.to_working_tree(self._to_head(commit, place))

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
        trail, stopped = self._walk(commit, place)
        if trail.state not in LOST:
            return trail
        if head.code(trail.place):
            return trail.after(Verdict(State.LIVE, trail.place), head.commit)
        if stopped != head.commit:
            verdict = self._returned(timeline.at(trail.seen), head, trail.place)
            if verdict.state == State.MOVED:
                return trail.after(verdict, head.commit)
        walked = (self._walk(stopped, candidate)[0] for candidate in trail.candidates)
        return _with_candidates(trail, (each.place for each in walked if each.state not in LOST))

    def _walk(self, commit: str, place: Place) -> tuple[Trail, str]:
        """The trail, and the commit at which it ended."""
        timeline, trail = self.timeline, Trail(State.LIVE, place, commit)
        head = timeline.at(timeline.head)
        route: list[str] = []
        forwards, low = True, 0
        while (code := timeline.at(trail.seen).code(trail.place)) and not holds(head, code):
            if not route:
                route, forwards = timeline.route(commit)
            high = len(route) - 1
            while high - low > 1:
                middle = (low + high) // 2
                low, high = (middle, high) if holds(timeline.at(route[middle]), code) else (low, middle)
            before = timeline.at(route[low]).code(trail.place) or code
            verdict = timeline.moves(before.snapshot, timeline.at(route[high])).verdict(trail.place)
            trail = trail._replace(seen=before.snapshot.commit)
            trail, low = trail.after(verdict, route[high], route[high] if forwards else ""), high
            if trail.state in LOST:
                return trail, route[high]
        return trail._replace(seen=head.commit) if head.code(trail.place) else trail, head.commit

    def _returned(self, before: Snapshot, after: Snapshot, place: Place) -> Verdict:
        moves = self.timeline.moves(before, after)
        if place.name:
            return moves.returned(place)
        verdict = moves.verdict(place)
        is_sure = verdict.confidence >= 0.5 + rules.NEAR_COPY / 2
        return verdict if is_sure else Verdict(State.ORPHANED, place)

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


def _with_candidates(trail: Trail, places: Iterable[Place]) -> Trail:
    """The last one left of a tie has not won it."""
    candidates = tuple(dict.fromkeys(places))
    return trail._replace(state=trail.state if len(candidates) > 1 else State.ORPHANED, candidates=candidates)
