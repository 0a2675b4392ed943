"""Where a symbol went in one step."""

from collections.abc import Iterable
from heapq import nlargest

from memory.graph.files import folder_of
from memory.graph.follow import evidence as rules
from memory.graph.follow.clues import Clues, likeness_of
from memory.graph.follow.evidence import Evidence, Verdict, plain_name
from memory.graph.follow.file_moves import FileMoves
from memory.graph.follow.names import is_nearer
from memory.graph.follow.pairing import Pairing
from memory.graph.follow.snapshots import Code, load_fingerprints
from memory.graph.follow.steps import Index, Step
from memory.graph.places import Place, State

# Fingerprints are dear, so candidates are first ranked by the words that they share.
SHORTLIST = 6
SHARED_WORDS = 0.35
TAKEOVER = 0.25  # How much more like the old code than like its former self a symbol must have become.
DOUBTFUL = 0.75  # The most confidence in a move that likeness alone would not show.
SYMBOLS_READ = 5000  # In a larger step, other folders are searched only for namesakes and copies.


class SymbolMoves:
    def __init__(self, step: Step) -> None:
        self.step = step
        self.files = FileMoves(step)
        self._clues = Clues(step)
        self._pairing = Pairing(step)
        self._verdicts: dict[Place, Verdict] = {}

    def verdict(self, place: Place) -> Verdict:
        """Of a symbol, or of a file, that was there before the step."""
        if place not in self._verdicts:
            self._verdicts[place] = self._judge(place) if place.name else self.files.verdict(place.path)
        return self._verdicts[place]

    def returned(self, place: Place) -> Verdict:
        """For a long step, over which much is written: only the old code itself will do."""
        accepted = [
            each
            for each in self._copies(place, rules.NEAR_COPY)
            if each.size >= rules.SUBSTANTIAL or (each.same_name and each.carried)
        ]
        return rules.decide(place, accepted, [])

    def migrated(self, place: Place) -> Verdict:
        """For code that was copied first and deleted later: it must have gone together with its siblings."""
        accepted = [each for each in self._copies(place, rules.CLOSE) if each.company or each.carried]
        return rules.decide(place, accepted, [])

    def _copies(self, place: Place, alike: float) -> list[Evidence]:
        old = self.step.before.code(place)
        if not old or not self._may_have_a_copy(old, alike):
            return []
        new = self.step.new
        found = self._shortlist(
            old, self.step.old, new.lookalikes(old.symbol.short_name, old.symbol.body), new
        )
        return [each for each in self._accepted(old, self._weigh(old, found)) if each.likeness >= alike]

    def _judge(self, place: Place) -> Verdict:
        old, occupant = self.step.before.code(place), self.step.after.code(place)
        if not old:
            return Verdict(State.ORPHANED, place)
        if not occupant:
            return self._departed(old)
        if rules.is_demoted(old.symbol.kind, occupant):
            verdict = self._departed(old)
            if verdict.state == State.MOVED and rules.refers_to(occupant, verdict.place):
                return verdict
        return self._replaced(old, occupant)

    def _departed(self, old: Code) -> Verdict:
        place, new, home = old.place, self.step.new, self._heir(old.container)
        if home and (carried := self._carried_unchanged(old, home)):
            return carried.verdict()
        candidates = self._shortlist(
            old, self.step.old, new.lookalikes(old.symbol.short_name, old.symbol.body), new
        )
        for container in filter(None, {old.container, home}):
            candidates += self._shortlist(old, self.step.old, new.by_container.get(container, []), new)
        candidates += self._clues.adopters(old)
        weighed = self._weigh(old, candidates)
        accepted = self._accepted(old, weighed)
        if not any(each.likeness >= rules.NEAR_COPY for each in accepted):
            candidates += self._shortlist(old, self.step.old, self._within_reach(place), new)
            weighed = self._weigh(old, candidates)
            accepted = self._accepted(old, weighed)
        if not accepted and (paired := self._under_its_alias(old, home) or self._paired(old, home)):
            return paired
        return rules.decide(place, accepted, weighed)

    def _under_its_alias(self, old: Code, home: Place | None) -> Verdict | None:
        """After `other = name`, a definition of `other` alone is the code under its second name."""
        step, heirs = self.step, []
        for alias in step.old.by_container.get(old.container, ()):
            new = step.new.codes.get(alias.place)
            if new and rules.is_demoted(old.symbol.kind, alias) and _may_become(old, new):
                names = {alias.symbol.short_name, old.symbol.short_name}
                if step.old.words(alias) == names and likeness_of(old, new) >= rules.TRACE:
                    heirs.append(new)
        if len(heirs) != 1:
            return None
        return _doubtful(self._clues.evidence(old, heirs[0], home), "that name was its alias")

    def _paired(self, old: Code, home: Place | None) -> Verdict | None:
        candidates = [new for new in self._pairing.candidates(old) if _may_become(old, new)]
        load_fingerprints(candidates)
        weighed = [(new, self._clues.evidence(old, new, home)) for new in candidates]
        agreed = [each for new, each in weighed if self._pairing.agrees(old, new, each)]
        if len(agreed) != 1 or self._is_contested(old, agreed[0]):
            return None
        return _doubtful(agreed[0], "the best match for it among what arrived")

    def _may_have_a_copy(self, old: Code, alike: float) -> bool:
        """Usually not, and learning so spares parsing every file of the step."""
        new, own = self.step.around(old).new, Index([old])
        found = self._shortlist(old, own, new.lookalikes(old.symbol.short_name, old.symbol.body), new)
        found += self._shortlist(old, own, new.by_container.get(old.container, []), new)
        load_fingerprints(found)
        return any(code.place != old.place and likeness_of(old, code) >= alike for code in found)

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
        remaining = likeness_of(old, occupant)
        if remaining == rules.EXACT or not self._may_have_a_copy(old, rules.NEAR_COPY):
            return stays
        candidates = step.new.lookalikes(old.symbol.short_name, old.symbol.body)
        candidates += self._shortlist(old, step.old, step.new.by_container.get(old.container, []), step.new)
        # The occupant is known for a stranger if it was here before, under another name.
        former = [step.old.codes[code.place] for code in candidates if code.place in step.old.codes]
        former += step.old.by_body.get(occupant.symbol.body, [])
        swapped = any(
            code.place != old.place and likeness_of(code, occupant) >= max(rules.NEAR_COPY, remaining + 0.01)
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
        return [self._clues.evidence(old, code, home) for code in unique.values() if _may_become(old, code)]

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
        if evidence.is_successor and evidence.likeness >= likeness_of(former, current) + TAKEOVER:
            return False  # A class takes the name of its interface, its factory or an empty subclass.
        if evidence.size < rules.DISTINCT or evidence.likeness < rules.NEAR_COPY:
            return True
        went_elsewhere = evidence.likeness == rules.EXACT and former.symbol.body in self.step.new.by_body
        return likeness_of(former, current) >= rules.RELATED and not went_elsewhere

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
                and likeness_of(rival, successor) >= rules.RELATED
                and rival.symbol.body != new.symbol.body
            ):
                continue
            # Asking only about shallower containers keeps two symbols from waiting on each other.
            home = self._heir(rival.container) if _depth(rival) <= _depth(old) else None
            theirs = self._clues.evidence(rival, new, home)
            pulled_up = ours.same_name and ours.inherited and theirs.inherited
            if theirs.is_enough and theirs.score > ours.score - rules.MARGIN and not pulled_up:
                return True
        return False

    def _heir(self, container: Place) -> Place | None:
        """What a class or a file became, if it left its place."""
        old, occupant = self.step.before.code(container), self.step.after.code(container)
        if not old or (occupant and not rules.is_demoted(old.symbol.kind, occupant)):
            return None
        verdict = self.verdict(container)
        return verdict.place if verdict.state == State.MOVED else None


def _doubtful(evidence: Evidence, reason: str) -> Verdict:
    verdict = evidence.verdict()
    return verdict._replace(why=f"{verdict.why}; {reason}", confidence=min(verdict.confidence, DOUBTFUL))


def _may_become(old: Code, new: Code) -> bool:
    was, now = old.symbol, new.symbol
    # One overload and the group of them that shares its name are different things.
    if was.is_overload != now.is_overload and (was.parent == now.name or now.is_overload):
        return False
    return rules.same_family(was.kind, now.kind) or was.short_name == now.short_name


def _depth(code: Code) -> int:
    return len(code.snapshot.outline(code.place.path).enclosing(code.place.name))
