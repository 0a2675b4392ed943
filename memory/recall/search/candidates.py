"""Which records are ranked. Their number is bounded, so a search costs the same in a store of any size."""

from collections.abc import Iterator
from itertools import accumulate
from typing import Any, NamedTuple

from memory.models import SearchIndex
from memory.recall.search.question import Idea
from memory.sync import full_text
from memory.sync.full_text import Query

MOST = 500
_MOST_JOINED = 6


class Candidates(NamedTuple):
    contents: dict[str, str]  # By the record's key.
    is_cut: bool


def find(index: SearchIndex, ideas: list[Idea], rows: Any) -> Candidates:
    """Of `rows`, every record that has any of the ideas; or, if those are too many, the most promising."""
    known = sorted((idea for idea in ideas if idea.spellings), key=lambda idea: (-idea.weight, idea.term))
    if not known:
        return Candidates({}, False)
    found: dict[str, str] = {}
    steps = [] if sum(idea.records for idea in known) <= MOST else _narrowest_first(known)
    for query in (*steps, [[term for idea in known for term in idea.spellings]]):
        for key, content in full_text.matching(index.pk, query, MOST + 1, within=rows):
            if key not in found and len(found) == MOST:
                return Candidates(found, True)
            found[key] = content
    return Candidates(found, False)


def _narrowest_first(ideas: list[Idea]) -> Iterator[Query]:
    """Any rare idea; then the others together, and then fewer of them. Those in a title come first."""
    totals = accumulate(idea.records for idea in ideas)
    if rare := [idea for idea, total in zip(ideas, totals, strict=True) if total <= MOST // 2]:
        yield [[term for idea in rare for term in idea.spellings]]
    groups = [sorted(idea.spellings) for idea in ideas[:_MOST_JOINED]]
    titles = [[full_text.in_title(term) for term in group] for group in groups]
    yield titles
    yield groups
    # A question has a word or two that its answer lacks, and that may be its rarest.
    if len(groups) > 2:
        yield from (groups[:left_out] + groups[left_out + 1 :] for left_out in reversed(range(len(groups))))
    for size in range(min(len(groups) - 1, 3), 0, -1):
        yield titles[:size]
        yield groups[:size]
