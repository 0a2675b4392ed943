"""How well a record answers a query: BM25 over weighted fields, and how much of the query it covers."""

from itertools import pairwise
from typing import NamedTuple

from memory.models import SearchIndex
from memory.recall.search.question import Idea
from memory.sync.search_index import FIELDS

WEIGHTS = {"title": 3.0, "choice": 1.2, "reasons": 1.0, "rejected": 0.8, "code": 1.5, "about": 0.5}
SATURATION, LENGTH_SHARE = 2.5, 0.75
NEIGHBOURS = 0.25
MENTION = 0.6


class Score(NamedTuple):
    strength: float  # From 0 to about 1, so that repositories can be compared.
    coverage: float  # The share of the query that it speaks of, with rare words counting for more.


def score(ideas: list[Idea], content: str, index: SearchIndex) -> Score:
    # With doubled spaces, a term that is repeated is counted each time.
    lines = [f" {line.replace(' ', '  ')} " for line in content.split("\n")]
    usual = index.terms / max(index.records, 1) or 1
    length = 1 - LENGTH_SHARE + LENGTH_SHARE * (content.count(" ") + 1) / usual
    weights = [WEIGHTS[name] / (1 if name == "title" else length) for name in FIELDS]
    whole = "".join(lines)
    strength = covered = 0.0
    for idea in ideas:
        present = {f" {term} ": share for term, share in idea.spellings.items() if f" {term} " in whole}
        if not present:
            continue
        count = sum(
            share * weight * line.count(term)
            for term, share in present.items()
            for weight, line in zip(weights, lines, strict=True)
        )
        level = count / (count + SATURATION)
        strength += idea.weight * level
        if not idea.is_extra:
            covered += idea.weight * max(present.values()) * min(1, MENTION + level / 2)
    for one, other in pairwise(ideas):
        if f" {one.term}  {other.term} " in whole:
            strength += NEIGHBOURS * min(one.weight, other.weight)
    total = sum(idea.weight for idea in ideas if not idea.is_extra) or 1
    return Score(strength / total, covered / total)
