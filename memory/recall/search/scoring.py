"""How well a record answers a query: BM25 over weighted fields, and how much of the query it covers."""

from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from memory.models import SearchIndex
from memory.recall.search.question import SYNONYM, Idea
from memory.sync.search_index import FIELDS

WEIGHTS = {"title": 3.0, "choice": 1.2, "reasons": 1.0, "rejected": 0.8, "code": 1.5, "about": 0.5}
SATURATION, LENGTH_SHARE = 2.5, 0.75
NEIGHBOURS = 0.25
# What a word that is only mentioned covers of its idea. The more it is used, the more it covers.
MENTION = 0.4
# A long text has many words by chance, so those that are not within some 15 of each other count for less.
PASSAGE_CHARACTERS, SCATTERED = 120, 0.4
# The least that a record covers if it has every word of the query, wherever they are.
EVERY_WORD = 0.66

_MOST_PLACES = 20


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
    strength, lacks_a_word = 0.0, False
    credits: list[tuple[float, Iterable[str]]] = []
    for idea in ideas:
        present = {f" {term} ": share for term, share in idea.spellings.items() if f" {term} " in whole}
        best = max(present.values(), default=0)
        lacks_a_word |= best <= SYNONYM and not idea.is_extra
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
            credits.append((idea.weight * best * min(1, MENTION + level), present))
    for one, other in pairwise(ideas):
        if f" {one.term}  {other.term} " in whole:
            strength += NEIGHBOURS * min(one.weight, other.weight)
    total = sum(idea.weight for idea in ideas if not idea.is_extra) or 1
    covered = sum(credit for credit, _ in credits)
    if lacks_a_word:
        return Score(strength / total, (covered - (1 - SCATTERED) * _scattered(credits, lines)) / total)
    return Score(strength / total, max(covered / total, EVERY_WORD))


def _scattered(credits: list[tuple[float, Iterable[str]]], lines: list[str]) -> float:
    """The credit for the ideas outside the best passage. The title and the code's names belong to each."""
    title, *texts, code, about = lines
    heading, body = title + code + about, "".join(texts)
    in_body = [each for each in credits if not any(term in heading for term in each[1])]
    if len(in_body) < 2 or len(body) <= PASSAGE_CHARACTERS:
        return 0
    places = sorted(
        (place, number)
        for number, (_, terms) in enumerate(in_body)
        for term in terms
        for place in islice(_places(body, term), _MOST_PLACES)
    )
    best, last = 0.0, {}
    for place, number in places:
        last[number] = place
        best = max(best, sum(in_body[each][0] for each in last if place - last[each] < PASSAGE_CHARACTERS))
    return sum(credit for credit, _ in in_body) - best


def _places(text: str, term: str) -> Iterator[int]:
    place = -1
    while (place := text.find(term, place + 1)) >= 0:
        yield place
