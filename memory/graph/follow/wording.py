"""Comparing what left with what arrived by their rare words, comments included, which outlast a rewrite."""

from collections import Counter, defaultdict
from functools import cached_property
from math import log, sqrt

from memory.graph.follow.evidence import name_parts, same_family
from memory.graph.follow.snapshots import Code
from memory.graph.follow.steps import Index, Step
from memory.graph.places import Place

BEST = 6
UNSEEN = 20  # Symbols assumed besides the step's own, so that in a small step a shared word is still rare.

Ranking = list[tuple[float, Code]]


class Wording:
    def __init__(self, step: Step) -> None:
        self._step = step

    @cached_property
    def _old(self) -> "_Side":
        return _Side(self._step.old)

    @cached_property
    def _new(self) -> "_Side":
        return _Side(self._step.new)

    def successors(self, old: Code) -> Ranking:
        """The new or changed symbols that read most like an old one, each with a score from 0 to 1."""
        return self._rank(old, self._old, self._new)

    def predecessors(self, new: Code) -> Ranking:
        return self._rank(new, self._new, self._old)

    def _rank(self, code: Code, ours: "_Side", theirs: "_Side") -> Ranking:
        if code.place not in ours.rankings:
            shared: defaultdict[Place, float] = defaultdict(float)
            for term in ours.terms[code.place]:
                weight = self._weights[term]
                for place in theirs.holders.get(term, ()):
                    shared[place] += weight
            length = self._length(ours, code.place)
            scores = [
                (round(total / (length * self._length(theirs, place)), 4), place)
                for place, total in shared.items()
                if same_family(code.symbol.kind, theirs.codes[place].symbol.kind)
            ]
            best = sorted(scores, reverse=True)[:BEST]
            ours.rankings[code.place] = [(score, theirs.codes[place]) for score, place in best]
        return ours.rankings[code.place]

    def _length(self, side: "_Side", place: Place) -> float:
        if place not in side.lengths:
            side.lengths[place] = sqrt(sum(self._weights[term] for term in side.terms[place]))
        return side.lengths[place]

    @cached_property
    def _weights(self) -> dict[str, float]:
        sides = (self._old, self._new)
        counts = Counter(term for side in sides for terms in side.terms.values() for term in terms)
        total = UNSEEN + sum(len(side.terms) for side in sides)
        # A word on one side only is no rarer than one that a single pair shares.
        return {term: log(total / max(count, 2)) for term, count in counts.items()}


class _Side:
    def __init__(self, index: Index) -> None:
        self.codes = index.codes
        self.terms = {place: _terms(code, index) for place, code in index.codes.items()}
        self.holders: defaultdict[str, list[Place]] = defaultdict(list)
        self.lengths: dict[Place, float] = {}
        self.rankings: dict[Place, Ranking] = {}
        for place, terms in self.terms.items():
            for term in terms:
                self.holders[term].append(place)


def _terms(code: Code, index: Index) -> list[str]:
    """A type's methods count, wherever they are written."""
    members = index.by_container.get(code.place, ())
    words = index.words(code).union(*map(index.words, members))
    return sorted({part for word in words for part in name_parts(word)})
