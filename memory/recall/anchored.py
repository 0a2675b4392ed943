"""Which files carry records in force, and how many."""

from collections.abc import Collection, Iterator
from datetime import datetime
from itertools import accumulate
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q

from memory.graph.places import FOUND, Target
from memory.models import Anchor, Repository, SourceFile
from memory.models.records import unexpired
from memory.store import times
from memory.store.standing import Trust
from memory.sync.tables import batches, raw

_FILES_AT_A_TIME = 500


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

    def count_under(self, folder: str) -> int:
        return sum(self._file_counts(Q(path__under=folder)))

    def are_at_least(self, count: int) -> bool:
        """Whether the repository has so many, which is quicker to tell than how many it has."""
        return any(total >= count for total in accumulate(self._file_counts(Q())))

    def _file_counts(self, where: Q) -> Iterator[int]:
        """Batch by batch. A file's first record settles it, so the others are never read."""
        paths = Anchor.objects.filter(where, repository=self._repository).values_list("path").distinct()
        carrying = SourceFile.objects.filter(
            Exists(self._anchors().filter(path=OuterRef("path"))), repository=self._repository
        )
        for batch in batches((path for (path,) in raw(paths)), _FILES_AT_A_TIME):
            yield carrying.filter(path__in=batch).count()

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
