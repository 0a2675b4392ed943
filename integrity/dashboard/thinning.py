"""Keeping the table of snapshots bounded: the older they are, the fewer stay."""

from datetime import datetime, timedelta

from integrity.models.snapshots import Snapshot
from memory.models import Repository

# Up to this age, one snapshot stays for each period. What is older than the last goes.
KEPT = (
    (timedelta(hours=1), timedelta(minutes=1)),
    (timedelta(days=2), timedelta(hours=1)),
    (timedelta(days=90), timedelta(days=1)),
    (timedelta(days=730), timedelta(weeks=1)),
)


def thin(repository: Repository, now: datetime) -> None:
    """The newest of each period stays. It has carried over what the checks last measured."""
    seen, surplus = set(), []
    rows = Snapshot.objects.filter(repository=repository).order_by("-is_latest", "-taken_at", "-id")
    for key, taken_at in rows.values_list("id", "taken_at"):
        period = next((period for age, period in KEPT if now - taken_at <= age), None)
        slot = period and (period, taken_at.timestamp() // period.total_seconds())
        if not slot or slot in seen:
            surplus.append(key)
        seen.add(slot)
    if surplus:
        Snapshot.objects.filter(id__in=surplus).delete()
