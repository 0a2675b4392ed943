"""A second look at a symbol that no candidate is alike enough to: two that each fit the other best."""

from memory.graph.follow import evidence as rules
from memory.graph.follow.evidence import Evidence, are_similar_names, encloses, name_parts, plain_name
from memory.graph.follow.names import is_nearer, last_part
from memory.graph.follow.snapshots import Code
from memory.graph.follow.steps import Step
from memory.graph.follow.wording import Ranking, Wording

SYMBOLS_COMPARED = 20_000  # A larger step gets no second look.
LARGE = 50  # From this size, wording needs no support from a name or a place.

# Scores of wording, from 0 to 1.
SOME = 0.35
MUCH = 0.55
MOST = 0.65
LEAD = 0.1


class Pairing:
    def __init__(self, step: Step) -> None:
        self.step = step
        self._wording = Wording(step)

    def candidates(self, old: Code) -> list[Code]:
        """The arrivals that read somewhat like it, and that no other symbol accounts for."""
        step = self.step
        if len(step.old.codes) + len(step.new.codes) > SYMBOLS_COMPARED or not step.is_gone(old.place):
            return []
        return [new for score, new in self._successors(old) if score >= SOME and step.is_new(new.place)]

    def agrees(self, old: Code, new: Code, evidence: Evidence) -> bool:
        """Whether one of the `candidates` is the old symbol."""
        successors = self._successors(old)
        score = next(score for score, code in successors if code.place == new.place)
        others = [(n, code) for n, code in successors if not _overlap(code, new)]
        rivals = [(n, code) for n, code in self._predecessors(new) if not _overlap(code, old)]
        if _has_a_better_name(old, new, others) or _has_a_better_name(new, old, rivals):
            return False
        if _keeps_a_rare_name(old, new, evidence):
            return True
        if _is_renamed_in_place(evidence, score):
            moving = [n for n, code in others if self.step.is_new(code.place)]
            moving += [n for n, code in rivals if self.step.is_gone(code.place)]
            if score > max(moving, default=0):
                return True
        lead = score - max((n for n, _ in others + rivals), default=0)
        return lead >= LEAD and _is_enough_with_a_lead(old, new, evidence, score)

    def _successors(self, old: Code) -> Ranking:
        ranking = self._wording.successors(old)
        return _unsettled(old, ranking, [self._wording.predecessors(new) for _, new in ranking])

    def _predecessors(self, new: Code) -> Ranking:
        ranking = self._wording.predecessors(new)
        return _unsettled(new, ranking, [self._wording.successors(old) for _, old in ranking])


def _unsettled(code: Code, ranking: Ranking, partners: list[Ranking]) -> Ranking:
    """Without mirrored copies, and without those that have a clearly better partner of their own."""
    return [
        (score, other)
        for (score, other), theirs in zip(ranking, partners, strict=True)
        if not any(n >= score + LEAD and not _overlap(partner, code) for n, partner in theirs)
        and not any(is_nearer(twin.place, other.place, code.place) for _, twin in ranking)
    ]


def _overlap(a: Code, b: Code) -> bool:
    return a.place == b.place or encloses(a.place, b.place) or encloses(b.place, a.place)


def _has_a_better_name(code: Code, partner: Code, others: Ranking) -> bool:
    """A helper that was cut out of a function reads much like it, but the function keeps its name."""

    def kinship(other: Code) -> int:
        ours, theirs = code.symbol.short_name, other.symbol.short_name
        return (plain_name(ours) == plain_name(theirs)) + are_similar_names(ours, theirs)

    return any(score >= SOME and kinship(other) > kinship(partner) for score, other in others)


def _keeps_a_rare_name(old: Code, new: Code, evidence: Evidence) -> bool:
    """A name of several words at the top of a file, which nothing else has."""
    return (
        evidence.sole
        and not evidence.common
        and not (old.symbol.kind == "method" or new.symbol.parent)
        and len(name_parts(old.symbol.short_name)) > 1
        and evidence.size >= rules.SUBSTANTIAL
        and evidence.likeness >= rules.TRACE
    )


def _is_renamed_in_place(evidence: Evidence, score: float) -> bool:
    if not (evidence.stayed or evidence.carried) or evidence.size < rules.DISTINCT:
        return False
    placed = evidence.neighbours > 0 or evidence.callers
    if not rules.same_family(evidence.kind, "class"):
        return evidence.similar_name and placed and evidence.likeness >= rules.FAINT and score >= MUCH
    # Any two classes that implement one interface have the same members, so those alone will not do.
    if evidence.similar_name:
        return (placed or evidence.members) and evidence.likeness >= rules.TRACE
    return evidence.company and not evidence.carried and placed and evidence.likeness >= rules.FAINT


def _is_enough_with_a_lead(old: Code, new: Code, evidence: Evidence, score: float) -> bool:
    if evidence.likeness < rules.FAINT or evidence.size < rules.DISTINCT or score < MUCH:
        return False
    near = evidence.same_file or evidence.stayed or evidence.carried or evidence.company
    alike = evidence.likeness >= rules.ALIKE
    if evidence.same_name:
        was, now = last_part(old.symbol.parent), last_part(new.symbol.parent)
        if evidence.inherited or are_similar_names(was, now):
            return True
        if rules.is_conventional(old.symbol.short_name):
            return False
        is_interface = evidence.common and evidence.kind == "method"
        return (near and alike) or (score >= MOST and not is_interface)
    if evidence.size >= LARGE and (evidence.vocabulary or (alike and score >= MOST)):
        return True
    return evidence.size >= rules.SUBSTANTIAL and (
        near or evidence.callers or (alike and evidence.similar_name)
    )
