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
    rows, newest = Snapshot.objects.filter(repository=repository), {}
    for key, taken_at in rows.order_by("is_latest", "taken_at", "id").values_list("id", "taken_at"):
        if period := next((period for age, period in KEPT if now - taken_at <= age), None):
            newest[period, taken_at.timestamp() // period.total_seconds()] = key
    rows.exclude(id__in=newest.values()).delete()
