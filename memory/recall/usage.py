"""What the usage counts say. They are as recent as the last `memory.actions.usage.fold`."""

from collections import Counter
from collections.abc import Collection
from datetime import date, timedelta

from django.db.models import Min, QuerySet, Sum

from memory.models import Repository, Usage
from memory.models.usage import KEPT_DAYS
from memory.store import times

Kind = Usage.Kind
# The routes by which an agent or a person asks. By every other, memory arrives unasked.
ASKING = ("tool", "command")


class Counts:
    """One repository's counts over some days, today being the last."""

    def __init__(self, repository: Repository, days: int = KEPT_DAYS) -> None:
        self._today = times.now().date()
        self.first_day = self._today - timedelta(min(days, KEPT_DAYS) - 1)
        self._kept = Usage.objects.filter(repository=repository)

    def retained_days(self) -> int:
        """How long ago counting began, as far as it is kept. 0 if nothing was ever counted."""
        first: date | None = self._kept.aggregate(first=Min("day"))["first"]
        return max(1, min((self._today - first).days + 1, KEPT_DAYS)) if first else 0

    def calls_by_route(self) -> Counter[str]:
        return self._totals(self._rows(Kind.CALL), "route")

    def deliveries_by_route(self) -> Counter[str]:
        return self._totals(self._rows(Kind.RECORD), "route")

    def deliveries_by_record(self, routes: Collection[str] | None = None) -> Counter[str]:
        return self._totals(self._rows(Kind.RECORD, routes), "subject")

    def files(self, routes: Collection[str] | None = None) -> Counter[str]:
        """How often each file was touched or asked about."""
        return self._totals(self._rows(Kind.FILE, routes), "subject")

    def files_by_day(self, routes: Collection[str]) -> list[tuple[str, date, int]]:
        return list(self._rows(Kind.FILE, routes).values_list("subject", "day").annotate(total=Sum("count")))

    def files_without_memory(self) -> Counter[str]:
        """Those that had no memory at any time that they were touched."""
        files, bare = self.files(), self._totals(self._rows(Kind.BARE), "subject")
        return Counter({path: count for path, count in bare.items() if count >= files[path]})

    def sessions(self, routes: Collection[str] | None = None) -> set[str]:
        return self._sessions(self._rows(Kind.CALL, routes))

    def sessions_with_memory(self, routes: Collection[str] | None = None) -> set[str]:
        return self._sessions(self._rows(Kind.RECORD, routes))

    def calls_without_session(self, routes: Collection[str] | None = None) -> int:
        return self._totals(self._rows(Kind.CALL, routes).filter(session=""), "route").total()

    def _rows(self, kind: str, routes: Collection[str] | None = None) -> QuerySet[Usage]:
        rows = self._kept.filter(kind=kind, day__gte=self.first_day)
        return rows if routes is None else rows.filter(route__in=routes)

    def _totals(self, rows: QuerySet[Usage], column: str) -> Counter[str]:
        return Counter(dict(rows.values_list(column).annotate(total=Sum("count")).order_by(column)))

    def _sessions(self, rows: QuerySet[Usage]) -> set[str]:
        return set(rows.exclude(session="").values_list("session", flat=True).distinct())
