"""Each repository as the dashboard shows it. It reads the mirror and the snapshots as they are."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from django.db.models import QuerySet

from integrity.dashboard import activity, history, staleness
from integrity.dashboard.activity import Activity
from integrity.dashboard.backlog import Backlog, backlogs
from integrity.laptops.reading import Laptop, laptops, unshared_count
from integrity.models.snapshots import Snapshot, Standing
from memory.models import Remote, Repository
from memory.recall import server_paths

_TONES = {
    Standing.BROKEN: "bad",
    Standing.DEGRADED: "warn",
    Standing.ADVISORY: "info",
    Standing.HEALTHY: "good",
}


class Absence(NamedTuple):
    """Why a repository has no memory to check."""

    label: str
    cause: str
    fix: str = ""


@dataclass
class Health:
    repository: Repository
    snapshot: Snapshot | None
    backlog: Backlog
    activity: Activity
    laptops: list[Laptop]
    most_age: timedelta  # Of the checks, before they are due again.

    @property
    def remote(self) -> Remote | None:
        return getattr(self.repository, "remote", None)

    @property
    def place(self) -> str:
        """What tells two of one name apart."""
        if not server_paths.are_hidden(self.repository):
            root, home = self.repository.root, f"{Path.home()}/"
            return f"~/{root.removeprefix(home)}" if root.startswith(home) else root
        return "" if self.repository.pk == self.repository.name else self.repository.pk

    @cached_property
    def absence(self) -> Absence | None:
        if self.remote:
            return _absence_of_remote(self.remote)
        return _absence_of_checkout(self.repository)

    @property
    def standing(self) -> Standing:
        """A fetch that has failed counts at once, without waiting for the next snapshot."""
        checked = self.snapshot.standing if self.snapshot and not self.absence else Standing.UNCHECKED
        if self.remote and self.remote.is_failing:
            failing = Standing.BROKEN if self.absence else Standing.DEGRADED
            return min(checked, failing, key=lambda standing: standing.rank)
        return checked

    @property
    def tone(self) -> str:
        return tone_of(self.standing)

    @property
    def is_mirrored(self) -> bool:
        """Whether the queues can be counted: not before the first sync, nor while the store does not open."""
        is_synced = (
            self.snapshot.records is not None if self.snapshot else bool(self.repository.store_version)
        )
        return is_synced and not self.absence

    @cached_property
    def is_due(self) -> bool:
        return not self.absence and staleness.is_due(self.repository, self.snapshot, self.most_age)

    @property
    def wants_snapshot(self) -> bool:
        return self.is_due and self.activity.may_ask_for_snapshot

    @property
    def checked_at_seconds(self) -> float:
        return self.snapshot.checked_at.timestamp() if self.snapshot and self.snapshot.checked_at else 0.0

    @property
    def unshared(self) -> int | None:
        return unshared_count(self.laptops)

    @property
    def order(self) -> tuple[object, ...]:
        found = self.snapshot or Snapshot()
        problems = (found.broken, found.degraded, found.advisory, self.backlog.waiting)
        return self.standing.rank, *(-(count or 0) for count in problems), self.repository.name.casefold()


def tone_of(standing: str) -> str:
    """The class that colours a standing or a severity."""
    return _TONES.get(Standing(standing), "unknown")


def survey(
    repositories: QuerySet[Repository], most_age: timedelta, jobs: Iterable[str] = activity.SHOWN
) -> list[Health]:
    """Of those that have no parent, worst first, in a fixed number of queries."""
    rows = list(repositories.select_related("remote"))
    whole = [repository for repository in rows if not repository.parent_id]
    # Runs before snapshots: one that ends in between is then still awaited, and never missed.
    activities, snapshots = activity.of(whole, jobs), history.latest(whole)
    queues, reports = backlogs(rows), laptops(whole)
    found = (
        Health(
            each,
            snapshots.get(each.pk),
            queues[each.pk],
            activities[each.pk],
            reports.get(each.pk, []),
            most_age,
        )
        for each in whole
    )
    return sorted(found, key=lambda health: health.order)


def _absence_of_checkout(repository: Repository) -> Absence | None:
    try:
        os.lstat(repository.store)
    except (FileNotFoundError, NotADirectoryError):
        if not os.path.isdir(repository.root):  # noqa: PTH112
            return Absence("Gone", "Its folder is not there.", "It comes back here if the folder does.")
        return Absence(
            "No store",
            "The checkout has no store.",
            "Switch to a branch that has one, or run sidegraph init.",
        )
    except OSError as error:
        return Absence(
            "Unreadable", f"Its folder cannot be read: {error.strerror}.", "Check its permissions."
        )
    return None


def _absence_of_remote(remote: Remote) -> Absence | None:
    if remote.state == Remote.State.READY or (remote.is_failing and remote.mirrored_at):
        return None
    cause, fix = (server_paths.without(text, remote.repository) for text in (remote.error, remote.fix))
    return Absence(remote.get_state_display(), cause or "The site has not fetched it yet.", fix)
