"""A query as the ideas in it, each with the terms that can stand for it in one repository's records."""

import math
import re
from dataclasses import dataclass, field
from itertools import pairwise

from memory.models import SearchIndex, SearchTerm
from memory.recall.search.vocabulary import EVERYDAY, SYNONYMS
from memory.sync import tables, words

MOST_IDEAS = 32

SYNONYM, _LONGER_WORD = 0.5, 0.6
_EVERYDAY_WEIGHT = 0.35
_SHORTEST_PREFIX, _SHORTEST_PART, _MOST_LONGER_WORDS = 4, 3, 4
# A store of a few records has seen few words, so there a word is taken as no rarer than this says.
_UNSEEN_RECORDS = 6


@dataclass
class Idea:
    term: str
    spellings: dict[str, float] = field(default_factory=dict)  # Each known term, and how much it counts.
    records: int = 0  # How many have one of them, at most.
    weight: float = 0.0
    is_extra: bool = False  # A whole identifier: it lifts a record, but its parts are enough.


def typed_terms(query: str) -> list[str]:
    return list(dict.fromkeys(term for token in words.tokens(query) for term in token.terms))


def ideas_of(query: str, index: SearchIndex) -> list[Idea]:
    """In the query's order."""
    tokens = words.tokens(query)
    typed = typed_terms(query)[:MOST_IDEAS]
    wholes = list(dict.fromkeys(token.whole for token in tokens if token.whole))[:MOST_IDEAS]
    spellings = {term: {term: 1.0} | dict.fromkeys(SYNONYMS.get(term, ()), SYNONYM) for term in typed}
    _add_compounds(query, spellings)
    halves = {term: _halves(term) for term in typed}
    wanted = {*wholes, *(each for own in spellings.values() for each in own)}
    wanted.update(half for pairs in halves.values() for pair in pairs for half in pair)
    counts = dict(tables.select(SearchTerm, ("term", "records"), "term", wanted, repository=index.pk))
    ideas = []
    for term, own in spellings.items():
        known = {each: share for each, share in own.items() if each in counts}
        if term not in counts and (longer := _longer_words(index, term)):
            counts |= longer
            known = dict.fromkeys(longer, _LONGER_WORD) | known
        parts = next((pair for pair in halves[term] if counts.keys() >= set(pair)), ())
        if parts and not known:
            ideas += [_idea(part, {part: _LONGER_WORD}, counts, index, share=0.5) for part in parts]
        else:
            ideas.append(_idea(term, known, counts, index))
    for whole in (whole for whole in wholes if whole in counts and whole not in spellings):
        ideas.append(_idea(whole, {whole: 1.0}, counts, index))
        ideas[-1].is_extra = True
    return ideas


def _idea(
    term: str, known: dict[str, float], counts: dict[str, int], index: SearchIndex, share: float = 1
) -> Idea:
    commonest = max((counts[each] * part for each, part in known.items()), default=0)
    rarity = math.log(1 + (index.records + _UNSEEN_RECORDS - commonest + 0.5) / (max(commonest, 1) + 0.5))
    weight = rarity * share * (_EVERYDAY_WEIGHT if term in EVERYDAY else 1)
    return Idea(term, known, sum(counts[each] for each in known), weight)


def _add_compounds(query: str, spellings: dict[str, dict[str, float]]) -> None:
    """`file name` also finds `filename`."""
    for pair in pairwise(re.findall(r"[A-Za-z]+", query)[: MOST_IDEAS * 4]):
        for term in words.terms(" ".join(pair)):
            if term in spellings:
                spellings[term][words.stem("".join(pair).lower())] = 1.0


def _halves(term: str) -> list[tuple[str, str]]:
    """`filename` also finds `file name`."""
    cuts = (
        range(_SHORTEST_PART + 1, len(term) - _SHORTEST_PART + 1) if term.isascii() and len(term) < 24 else ()
    )
    return [(words.stem(term[:cut]), term[cut:]) for cut in cuts]


def _longer_words(index: SearchIndex, term: str) -> dict[str, int]:
    """For a word that is typed in part, or whose stem is cut shorter than its relatives' are."""
    if len(term) < _SHORTEST_PREFIX or term in EVERYDAY or not term.isascii():
        return {}
    # The range lets the index serve it, and holds in any collation.
    rows = SearchTerm.objects.filter(
        repository=index.pk, term__gt=term, term__lt=term + "z" * 8, term__startswith=term
    )
    return dict(rows.order_by("-records").values_list("term", "records")[:_MOST_LONGER_WORDS])
