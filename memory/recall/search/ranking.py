"""One repository's relevant records for a query, by text and, where the model is there, by meaning."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.db.models import Q

from memory.models import Record, Repository, SearchIndex
from memory.recall.search import candidates, meaning, question
from memory.recall.search.scoring import EVERY_WORD, Score, score
from memory.store.encoding import storable
from memory.store.layout import ID
from memory.store.schema import TEXTS
from memory.sync import search_index
from memory.sync.tables import among

# Of the query that a record must cover. docs/search.md says how these were chosen.
FLOOR = 0.32
# With the model: the share that meaning has, the cosines that count as nothing and as everything, the floor.
MEANING, UNRELATED, SAME, FUSED_FLOOR = 0.5, 0.1, 0.7, 0.32
# Beside a much better answer, a record is noise.
_SHARE_OF_BEST = 0.4


class Ranked(NamedTuple):
    key: str
    relevance: float


@dataclass
class Ranking:
    index: SearchIndex
    found: list[Ranked] = field(default_factory=list)  # In no order.
    is_cut: bool = False
    used_meaning: bool = False
    notes: list[str] = field(default_factory=list)


def rank(repository: Repository, query: str, rows: Any, *, by_meaning: bool = True) -> Ranking:
    """Among `rows`. The mirror is taken as it is."""
    ranking, query = Ranking(search_index.of_records(repository)), storable(query).strip()
    if ID.fullmatch(query) and (named := rows.filter(key__in={*map(repository.key, (query, query.upper()))})):
        ranking.found = [Ranked(record.key, 1.0) for record in named]
    elif not question.typed_terms(query):
        _by_literal_text(ranking, query, rows)
    else:
        _by_terms(ranking, query, rows, by_meaning=by_meaning)
        least = _SHARE_OF_BEST * max((each.relevance for each in ranking.found), default=0)
        ranking.found = [each for each in ranking.found if each.relevance >= least]
    return ranking


def _by_literal_text(ranking: Ranking, query: str, rows: Any) -> None:
    """The index has no word of a query such as `don't` or `->`."""
    has_it = Q(*((f"{name}__mentions", query) for name in TEXTS), _connector=Q.OR)
    newest = rows.filter(has_it).order_by("-valid_from", "-key").values_list("key", "title")
    found = list(newest[: candidates.MOST + 1])
    ranking.is_cut = len(found) > candidates.MOST
    ranking.found = [
        Ranked(key, 1.0 if query.lower() in title.lower() else 0.5) for key, title in found[: candidates.MOST]
    ]


def _by_terms(ranking: Ranking, query: str, rows: Any, *, by_meaning: bool) -> None:
    index = ranking.index
    ideas = question.ideas_of(query, index)
    contents, ranking.is_cut = candidates.find(index, ideas, rows)
    scores = {key: score(ideas, content, index) for key, content in contents.items()}
    if len(question.typed_terms(query)) > question.MOST_IDEAS:
        ranking.notes.append(f"Only the first {question.MOST_IDEAS} words of the query were matched as text.")
    near = meaning.nearness(index, query, scores.keys()) if by_meaning else None
    if near is None or near.cosines is None:
        ranking.notes += near.notes if near else []
        ranking.found = [Ranked(key, each.strength) for key, each in scores.items() if each.coverage >= FLOOR]
        return
    ranking.used_meaning = True
    ranking.notes += near.notes
    allowed = among(rows.values_list("key", flat=True), "key", near.cosines.keys() - scores.keys())
    for key in (*scores, *allowed):
        if relevance := _fused(scores.get(key, Score(0, 0)), near.cosines.get(key)):
            ranking.found.append(Ranked(key, relevance))


def _fused(text: Score, cosine: float | None) -> float:
    """0 if it is not relevant. A record that the model has not read yet goes by its text alone."""
    if cosine is None:
        return text.strength if text.coverage >= FLOOR else 0
    sense = max(0.0, (cosine - UNRELATED) / (SAME - UNRELATED))
    # A record that has every word of the query is relevant, whatever the model makes of it.
    is_relevant = (
        text.coverage >= EVERY_WORD or MEANING * sense + (1 - MEANING) * text.coverage >= FUSED_FLOOR
    )
    return MEANING * sense + (1 - MEANING) * text.strength if is_relevant else 0


def standing_rows(ranking: Ranking) -> list[Record]:
    """The records that were found, without their texts."""
    rows = Record.objects.only("uid", "status", "trust", "contested", "valid_from", "valid_to")
    return list(among(rows, "key", [each.key for each in ranking.found]))
