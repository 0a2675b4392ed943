"""A repository's health at one moment."""

from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from django.db import models

from memory.models import Repository
from memory.store import times
from memory.store.encoding import Json

# What only a run of the checks measures. A sync carries these over from the snapshot before.
FROM_CHECKS = (
    *("checked_at", "checked_state", "checks", "broken", "degraded", "advisory", "not_run"),
    *("stranded", "branches", "is_scan_complete", "source_files", "unparsed_files", "commit"),
    *("anchors_live", "anchors_moved", "anchors_drifted", "anchors_ambiguous", "anchors_orphaned"),
)


class Standing(models.TextChoices):
    """Worst first. Only a repository in which every check ran is healthy."""

    BROKEN = "broken"
    DEGRADED = "degraded"
    UNCHECKED = "unchecked", "Never checked"
    ADVISORY = "advisory"
    PARTLY_CHECKED = "partly-checked", "Partly checked"
    HEALTHY = "healthy"

    @property
    def rank(self) -> int:
        """0 is the worst."""
        return list(Standing).index(self)


class CheckState(NamedTuple):
    """One check's result, as a snapshot keeps it."""

    id: str
    outcome: str  # clean, found or not-run
    since: str  # When it came to this outcome.
    severity: str = ""
    message: str = ""  # The problem, or why it did not run.
    fix: str = ""
    affected: tuple[Json, ...] = ()  # Each has `text`, and a `record` id or a `path`.
    more: int = 0  # Affected, and not listed.
    # What it said when it last ran, and since when. A run that it missed changes neither.
    known: str = ""
    known_since: str = ""

    @property
    def since_time(self) -> datetime:
        return times.read(self.since)

    @property
    def known_since_time(self) -> datetime:
        return times.read(self.known_since)


def _count(about: str = "") -> "models.PositiveIntegerField[int | None, int | None]":
    return models.PositiveIntegerField(null=True, blank=True, help_text=about)


class Snapshot(models.Model):
    """A figure that is null was not known, which is never the same as 0."""

    class Source(models.TextChoices):
        SYNC = "sync"
        DOCTOR = "doctor"
        TASK = "task"

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="snapshots", db_index=False)
    source = models.CharField(max_length=8, choices=Source)
    taken_at = models.DateTimeField()
    is_latest = models.BooleanField(default=True)

    synced_at = models.DateTimeField(null=True, blank=True, help_text="When the mirror last matched.")
    fetched_at = models.DateTimeField(null=True, blank=True)
    files_behind = _count("Files of the store that the mirror lacked until this snapshot.")
    pending_changes = _count()
    records = _count("Open decisions and facts.")
    waiting = _count("Proposals and agents' requests.")
    waiting_since = models.DateTimeField(null=True, blank=True)
    verdicts = _count("Given on proposals in the last 30 days.")
    verdict_seconds = models.FloatField(null=True, blank=True, help_text="The median wait for those.")

    checked_at = models.DateTimeField(null=True, blank=True)
    checked_state = models.CharField(max_length=64, blank=True, help_text="A digest of what was checked.")
    checks = models.JSONField(default=list, blank=True, help_text="Only the latest snapshot keeps them.")
    broken = _count("Checks that found a problem of this severity.")
    degraded = _count()
    advisory = _count()
    not_run = _count()
    stranded = _count("Open records that only unmerged branches hold.")
    branches = models.JSONField(default=list, blank=True, help_text="Only the latest snapshot keeps them.")
    is_scan_complete = models.BooleanField(default=False)
    source_files = _count()
    unparsed_files = _count()
    commit = models.CharField(max_length=64, blank=True)
    anchors_live = _count("Of open records. Each anchor is in one of these five.")
    anchors_moved = _count()
    anchors_drifted = _count()
    anchors_ambiguous = _count()
    anchors_orphaned = _count()

    class Meta:
        ordering = ["taken_at", "id"]
        indexes = [models.Index(fields=["repository", "taken_at"])]
        constraints = [
            models.UniqueConstraint(
                fields=["repository"], condition=models.Q(is_latest=True), name="one_latest_snapshot"
            )
        ]

    def __str__(self) -> str:
        return f"{self.repository_id} at {self.taken_at:%Y-%m-%d %H:%M}"

    @property
    def standing(self) -> Standing:
        signs = {
            Standing.UNCHECKED: self.checked_at is None,
            Standing.BROKEN: self.broken,
            Standing.DEGRADED: self.degraded,
            Standing.ADVISORY: self.advisory,
            Standing.PARTLY_CHECKED: self.not_run,
        }
        return next((standing for standing, sign in signs.items() if sign), Standing.HEALTHY)

    @cached_property
    def states(self) -> list[CheckState]:
        """The worst first."""
        return [CheckState(**entry) for entry in self.checks]

    @property
    def problems(self) -> list[CheckState]:
        return [state for state in self.states if state.outcome == "found"]
