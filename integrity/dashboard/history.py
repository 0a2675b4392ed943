"""Reading snapshots."""

from collections.abc import Iterable
from datetime import datetime

from integrity.models.snapshots import Snapshot
from memory.models import Repository


def latest(repositories: Iterable[Repository]) -> dict[str, Snapshot]:
    """By slug, in one query. A repository that has none is left out."""
    rows = Snapshot.objects.filter(repository__in=repositories, is_latest=True)
    return {snapshot.repository_id: snapshot for snapshot in rows}


def latest_of(repository: Repository) -> Snapshot | None:
    return latest([repository]).get(repository.pk)


def of(repository: Repository, *, since: datetime | None = None) -> list[Snapshot]:
    """Oldest first, with their figures only."""
    rows = Snapshot.objects.filter(repository=repository).defer("checks", "branches")
    return list(rows.filter(taken_at__gte=since) if since else rows)
