"""Where a symbol went in one step."""

from collections.abc import Iterable
from dataclasses import replace
from heapq import nlargest

from memory.graph.follow import evidence as rules
from memory.graph.follow.evidence import Evidence, Verdict, likeness, plain_name, size_of
from memory.graph.follow.file_moves import FileMoves
from memory.graph.follow.snapshots import (
    WORD,
    Code,
    Snapshot,
    folder_of,
    is_nearer,
    last_part,
    load_fingerprints,
)
from memory.graph.follow.steps import Index, Step
from memory.graph.places import Place, State
from memory.graph.symbols import Symbol

# Fingerprints are dear, so candidates are first ranked by the words that they share.
SHORTLIST = 6
SHARED_WORDS = 0.35
SYMBOLS_READ = 5000  # In a larger step, other folders are searched only for namesakes and copies.
SIBLINGS_ASKED = 12
FOLDER_IS_THE_SCOPE = frozenset({"go"})


class SymbolMoves:
    def __init__(self, step: Step) -> None:
        self.step = step
        self.files = FileMoves(step)
        self._verdicts: dict[Place, Verdict] = {}
        self._followers: dict[tuple[Place, Place], list[Code]] = {}

    def verdict(self, place: Place) -> Verdict:
        """Of a symbol, or of a file, that was there before the step."""
        if place not in self._verdicts:
            self._verdicts[place] = self._judge(place) if place.name else self.files.verdict(place.path)
        return self._verdicts[place]

    def returned(self, place: Place) -> Verdict:
        """For a long step, over which much is written: only the old code itself will do."""
        old = self.step.before.code(place)
        found = self.step.new.lookalikes(old.symbol.short_name, old.symbol.body) if old else []
        if not old or not found:
            return Verdict(State.ORPHANED, place)
        accepted = [
            each
            for each in self._accepted(old, self._weigh(old, found))
            if each.likeness >= rules.NEAR_COPY
            and (each.size >= rules.SUBSTANTIAL or (each.same_name and each.carried))
        ]
        return rules.decide(place, accepted, [])

    def _judge(self, place: Place) -> Verdict:
        old, occupant = self.step.before.code(place), self.step.after.code(place)
        if not old:
            return Verdict(State.ORPHANED, place)
        if occupant:
            return self._replaced(old, occupant)
        new, home = self.step.new, self._heir(old.container)
        if home and (carried := self._carried_unchanged(old, home)):
            return carried.verdict()
        candidates = self._shortlist(
            old, self.step.old, new.lookalikes(old.symbol.short_name, old.symbol.body), new
        )
        for container in filter(None, {old.container, home}):
            candidates += self._shortlist(old, self.step.old, new.by_container.get(container, []), new)
        weighed = self._weigh(old, candidates)
        accepted = self._accepted(old, weighed)
        if not any(each.likeness >= rules.NEAR_COPY for each in accepted):
            candidates += self._shortlist(old, self.step.old, self._within_reach(place), new)
            weighed = self._weigh(old, candidates)
            accepted = self._accepted(old, weighed)
        return rules.decide(place, accepted, weighed)

    def _within_reach(self, place: Place) -> list[Code]:
        codes = list(self.step.new.codes.values())
        if len(codes) <= SYMBOLS_READ:
            return codes
        folder = folder_of(place.path)
        return [code for code in codes if code.place.path.startswith(folder)][:SYMBOLS_READ]

    def _carried_unchanged(self, old: Code, home: Place) -> Evidence | None:
        """Most moves are of a whole class or file, and need no weighing."""
        for code in self.step.new.by_body.get(old.symbol.body, ()):
            same = code.container == home and code.symbol.short_name == old.symbol.short_name
            if same and self.step.is_new(code.place):
                return Evidence(code.place, rules.EXACT, 0, old.symbol.kind, same_name=True, carried=True)
        return None

    def _replaced(self, old: Code, occupant: Code) -> Verdict:
        """The place is still taken, but perhaps by other code."""
        step, stays = self.step, Verdict(State.LIVE, old.place)
        remaining = _likeness(old, occupant)
        if remaining == rules.EXACT:
            return stays
        candidates = step.new.lookalikes(old.symbol.short_name, old.symbol.body)
        candidates += self._shortlist(old, step.old, step.new.by_container.get(old.container, []), step.new)
        # The occupant is known for a stranger if it was here before, under another name.
        former = [step.old.codes[code.place] for code in candidates if code.place in step.old.codes]
        former += step.old.by_body.get(occupant.symbol.body, [])
        swapped = any(
            code.place != old.place and _likeness(code, occupant) >= max(rules.NEAR_COPY, remaining + 0.01)
            for code in former
        )
        accepted = [
            each
            for each in self._accepted(old, self._weigh(old, candidates))
            if rules.displaces(each, occupant, remaining, swapped=swapped)
        ]
        verdict = rules.decide(old.place, accepted, [])
        return verdict if verdict.state == State.MOVED else stays

    def _shortlist(self, code: Code, own: Index, others: Iterable[Code], theirs: Index) -> list[Code]:
        """The few that are most worth weighing."""
        others = [other for other in others if other.place != code.place]
        if len(others) <= SHORTLIST:
            return others
        words = own.words(code)

        def promise(other: Code) -> float:
            shared = 2 * len(words & theirs.words(other)) / (len(words) + len(theirs.words(other)) or 1)
            same_name = other.symbol.short_name == code.symbol.short_name
            return shared + 0.3 * same_name + (other.symbol.name == code.symbol.name)

        kin = (other for other in others if rules.same_family(code.symbol.kind, other.symbol.kind))
        best = nlargest(SHORTLIST, ((promise(other), other.place) for other in kin))
        return [theirs.codes[place] for score, place in best if score >= SHARED_WORDS]

    def _weigh(self, old: Code, candidates: list[Code]) -> list[Evidence]:
        if home := self._heir(old.container):
            namesakes = self.step.new.by_name.get(plain_name(old.symbol.short_name), [])
            candidates = [*candidates, *(code for code in namesakes if code.container == home)]
        unique = {code.place: code for code in candidates if code.place != old.place}
        load_fingerprints(unique.values())
        return [self._evidence(old, code, home) for code in unique.values() if _may_become(old, code)]

    def _accepted(self, old: Code, weighed: list[Evidence]) -> list[Evidence]:
        return [
            each
            for each in weighed
            if each.is_enough and not self._was_there(each) and not self._is_contested(old, each)
        ]

    def _was_there(self, evidence: Evidence) -> bool:
        """A symbol that existed is no destination, unless the code took the place of something else."""
        former = self.step.old.codes.get(evidence.place)
        if not former:
            return False
        current = self.step.new.codes[evidence.place]
        if evidence.size < rules.DISTINCT or evidence.likeness < rules.NEAR_COPY:
            return True
        went_elsewhere = evidence.likeness == rules.EXACT and former.symbol.body in self.step.new.by_body
        return _likeness(former, current) >= rules.RELATED and not went_elsewhere

    def _is_contested(self, old: Code, ours: Evidence) -> bool:
        """Whether some other symbol has as good a claim to the candidate."""
        step, new = self.step, self.step.new.codes[ours.place]
        if ours.likeness < rules.EXACT and not (ours.same_name and ours.carried):
            copied = step.standing.by_body.get(new.symbol.body)
            if copied and not ours.same_name:
                return True
        rivals = self._shortlist(
            new, step.new, step.old.lookalikes(new.symbol.short_name, new.symbol.body), step.old
        )
        for container in {new.container, old.container}:
            gone = [code for code in step.old.by_container.get(container, ()) if step.is_gone(code.place)]
            rivals += self._shortlist(new, step.new, gone, step.old)
        rivals = [code for code in rivals if code.place != old.place and _may_become(code, new)]
        rivals = [code for code in rivals if not is_nearer(old.place, code.place, new.place)]
        load_fingerprints(rivals)
        for rival in rivals:
            successor = step.new.codes.get(rival.place)
            if (
                successor
                and _likeness(rival, successor) >= rules.RELATED
                and rival.symbol.body != new.symbol.body
            ):
                continue
            # Asking only about shallower containers keeps two symbols from waiting on each other.
            home = self._heir(rival.container) if _depth(rival) <= _depth(old) else None
            theirs = self._evidence(rival, new, home)
            pulled_up = ours.same_name and ours.inherited and theirs.inherited
            if theirs.is_enough and theirs.score > ours.score - rules.MARGIN and not pulled_up:
                return True
        return False

    def _evidence(self, old: Code, new: Code, home: Place | None) -> Evidence:
        was, now = old.symbol, new.symbol
        same_name = plain_name(was.short_name) == plain_name(now.short_name)
        stayed = old.container == new.container
        same_owner = bool(was.parent) and last_part(was.parent) == last_part(now.parent)
        same_scope = (
            old.snapshot.outline(old.place.path).language in FOLDER_IS_THE_SCOPE
            and folder_of(old.place.path) == folder_of(new.place.path)
            and was.parent == now.parent
        )
        evidence = Evidence(
            new.place,
            _likeness(old, new),
            min(size_of(old.fingerprint), size_of(new.fingerprint)),
            was.kind,
            same_name=same_name,
            similar_name=rules.are_similar_names(was.short_name, now.short_name),
            common=self._is_common(old, same_name),
            stayed=stayed or same_scope,
            carried=not stayed and new.container == home,
            sole=same_name and self._is_sole(was.short_name),
            members=_share_members(old, new),
            same_owner=same_owner or same_scope or stayed,
        )
        if evidence.likeness < rules.TRACE:
            return evidence
        company = not stayed and any(c.place != old.place for c in self._went(old.container, new.container))
        at_home = evidence.stayed or evidence.carried or company
        return replace(
            evidence,
            company=company,
            inherited=not stayed and self._are_related(home or old.container, new.container),
            neighbours=sum(map(_is_same, old.neighbours, new.neighbours)) if at_home else 0,
            callers=not same_name and self._callers_changed(old, new),
        )

    def _is_common(self, old: Code, same_name: bool) -> bool:
        name, standing = old.symbol.short_name, self.step.standing
        if same_name:
            return rules.is_conventional(name) or len(standing.by_name.get(plain_name(name), ())) > 1
        return old.symbol.body in standing.by_body

    def _is_sole(self, name: str) -> bool:
        step, name = self.step, plain_name(name)
        left = sum(step.is_gone(code.place) for code in step.old.by_name.get(name, ()))
        return left == 1 == sum(step.is_new(code.place) for code in step.new.by_name.get(name, ()))

    def _are_related(self, source: Place, destination: Place) -> bool:
        after = self.step.after
        return _derives(after, source, destination) or _derives(after, destination, source)

    def _heir(self, container: Place) -> Place | None:
        """What a class or a file became, if it left its place."""
        if self.step.after.code(container) or not self.step.before.code(container):
            return None
        verdict = self.verdict(container)
        return verdict.place if verdict.state == State.MOVED else None

    def _went(self, source: Place, destination: Place) -> list[Code]:
        """Two of the symbols that plainly went from one container to another, if there are any."""
        if (source, destination) not in self._followers:
            step = self.step
            arrived = {
                code.symbol.short_name: code
                for code in step.new.by_container.get(destination, ())
                if step.is_new(code.place)
            }
            pairs = [
                (code, arrived[code.symbol.short_name])
                for code in step.old.by_container.get(source, ())
                if step.is_gone(code.place)
                and code.symbol.short_name in arrived
                and not rules.is_conventional(code.symbol.short_name)
            ][:SIBLINGS_ASKED]
            load_fingerprints(code for pair in pairs for code in pair)
            self._followers[source, destination] = [
                old
                for old, new in pairs
                if size_of(old.fingerprint) >= rules.TRIVIAL and _likeness(old, new) >= rules.CLOSE
            ][:2]
        return self._followers[source, destination]

    def _callers_changed(self, old: Code, new: Code) -> bool:
        step, was, now = self.step, last_part(old.place.name), last_part(new.place.name)
        for path in dict.fromkeys([old.place.path, new.place.path, *step.changed][: SIBLINGS_ASKED * 4]):
            for symbol in step.after.outline(path).symbols:
                place = Place(path, symbol.name)
                if place not in step.old.codes or symbol.kind not in ("function", "method"):
                    continue
                if place in (old.place, new.place) or old.place.name.startswith(f"{symbol.name}."):
                    continue
                before, after = step.old.words(step.old.codes[place]), step.new.words(step.new.codes[place])
                if was in before and was not in after and now in after and now not in before:
                    return True
        return False


def _likeness(a: Code, b: Code) -> float:
    return rules.EXACT if a.symbol.body == b.symbol.body else likeness(a.fingerprint, b.fingerprint)


def _may_become(old: Code, new: Code) -> bool:
    was, now = old.symbol, new.symbol
    # One overload and the group of them that shares its name are different things.
    if was.is_overload != now.is_overload and (was.parent == now.name or now.is_overload):
        return False
    return rules.same_family(was.kind, now.kind) or was.short_name == now.short_name


def _depth(code: Code) -> int:
    return len(code.snapshot.outline(code.place.path).enclosing(code.place.name))


def _share_members(old: Code, new: Code) -> bool:
    if not rules.same_family(old.symbol.kind, "class"):
        return False
    ours, theirs = (
        {
            s.short_name
            for s in code.snapshot.outline(code.place.path).symbols
            if s.parent == code.place.name and s.kind != "field"
        }
        for code in (old, new)
    )
    return len(ours & theirs) >= max(2, rules.ALIKE * len(ours))


def _is_same(a: Symbol | None, b: Symbol | None) -> bool:
    return a is b if a is None or b is None else a.short_name == b.short_name or a.body == b.body


def _derives(snapshot: Snapshot, derived: Place, base: Place) -> bool:
    bases = snapshot.outline(derived.path).uses.bases.get(derived.name, []) if derived.name else []
    return any(last_part(base.name) in WORD.findall(each) for each in bases)
