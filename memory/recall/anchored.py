"""Which files carry records in force, and how many."""

from collections.abc import Collection
from datetime import datetime
from typing import Any

from django.db.models import Count, Q

from memory.graph.places import FOUND, Target
from memory.models import Anchor, Repository
from memory.models.records import unexpired
from memory.store import times
from memory.store.standing import Trust


class AnchoredFiles:
    def __init__(
        self, repository: Repository, *, trusted_only: bool = False, at: datetime | None = None
    ) -> None:
        """With `at`, the records that count are those whose dates cover that moment."""
        self._repository = repository
        self._trusted_only, self._at = trusted_only, at

    def among(self, paths: Collection[str]) -> dict[str, int]:
        return self._counts(Q(path__in=paths))

    def under(self, folder: str) -> dict[str, int]:
        return self._counts(Q(path__under=folder))

    def are_at_least(self, count: int) -> bool:
        """Whether the repository has so many, which is quicker to tell than how many it has."""
        return bool(self._anchors().values_list("path").distinct().order_by("path")[count - 1 : count])

    def _counts(self, where: Q) -> dict[str, int]:
        rows = self._anchors().filter(where).values_list("path")
        return dict(rows.annotate(count=Count("record_id", distinct=True)))

    def _anchors(self) -> Any:
        anchors = Anchor.objects.filter(
            unexpired(self._at or times.now(), "record__"),
            Q(record__valid_from__lte=self._at) if self._at else Q(record__status="accepted"),
            repository=self._repository,
            state__in=FOUND,
            target__in=(Target.SYMBOL, Target.FILE),
        )
        return anchors.filter(record__trust=Trust.REVIEWED) if self._trusted_only else anchors


def fullest_first(counts: dict[str, int]) -> list[str]:
    return sorted(counts, key=lambda path: (-counts[path], path))
