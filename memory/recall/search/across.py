"""The same search over rows of several repositories, as the admin lists them."""

from collections.abc import Iterable
from typing import Any

from memory import limits
from memory.models import Repository
from memory.recall.search import candidates, ranking
from memory.store.standing import TRUST_WEIGHTS


def best_keys(repositories: Iterable[Repository], query: str, rows: Any) -> tuple[list[str], list[str]]:
    """Of any status, best first; and what a reader must know about the list. The mirror is taken as it is."""
    scores: dict[str, float] = {}
    notes: list[str] = []
    is_cut = False
    for repository in repositories:
        own = rows.filter(repository=repository).select_related(None).prefetch_related(None)
        ranked = ranking.rank(repository, query[: limits.QUERY_CHARACTERS], own)
        relevance = dict(ranked.found)
        scores |= {
            row.key: relevance[row.key] * TRUST_WEIGHTS[row.trust] for row in ranking.standing_rows(ranked)
        }
        notes, is_cut = [*notes, *ranked.notes], is_cut or ranked.is_cut
    if is_cut or len(scores) > candidates.MOST:
        notes.append(f"Only {candidates.MOST} matches were ranked. Rarer words or a filter reach the others.")
    best = sorted(scores, key=lambda key: (scores[key], key), reverse=True)
    return best[: candidates.MOST], list(dict.fromkeys(notes))
