"""The parts of a repository's page."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any, NamedTuple

from django.db.models import Count

from integrity.dashboard.backlog import Backlog
from integrity.dashboard.figures import VERDICT_DAYS
from integrity.dashboard.overview import Health, tone_of
from integrity.models.snapshots import CheckState, Snapshot
from memory.models import PendingChange, Repository, TaskRun
from memory.recall import server_paths
from memory.recall.queues import Queue
from memory.store.encoding import Json

Job = TaskRun.Job

_BUTTONS = {Job.SNAPSHOT: "Check now", Job.REFRESH: "Refresh the graph", Job.SCAN: "Scan the branches"}
# Where a problem is fixed in the browser.
_QUEUES = {
    "pending-ratification": Queue.PROPOSED,
    "contested-records": Queue.CONTESTED,
    "edited-since-review": Queue.EDITED,
    "reminders-due": Queue.DUE,
    "code-drift": Queue.DRIFTED,
    "orphaned-records": Queue.ORPHANED,
}
_JOBS = {"graph-stale": Job.REFRESH, "remote-unreachable": Job.FETCH}
_ANCHOR_STATES = (
    ("live", "In place", "good"),
    ("moved", "Followed to a new place", "info"),
    ("drifted", "Code changed", "warn"),
    ("ambiguous", "Ambiguous", "special"),
    ("orphaned", "Not found", "bad"),
)


class Shown(NamedTuple):
    """A check, with the ways to fix it."""

    state: CheckState
    tone: str
    queue: Queue | None
    button: tuple[str, str] | None

    @property
    def fixes_only_the_first(self) -> bool:
        """A verdict is given one record at a time."""
        named = [
            bool(each.get("record")) and each["record"] in self.state.fix for each in self.state.affected
        ]
        return len(named) > 1 and named[0] and not any(named[1:])


class Share(NamedTuple):
    """One part of a bar, in hundredths of its width."""

    label: str
    tone: str
    anchors: int
    start: float
    width: float


def buttons(repository: Repository) -> dict[str, str]:
    """The label of each job that a reviewer may queue."""
    offered = _BUTTONS | ({Job.FETCH: "Fetch"} if repository.is_hosted else {})
    return {job.value: label for job, label in offered.items()}


def total_backlog(healths: Iterable[Health]) -> Backlog:
    total = Backlog()
    for health in healths:
        if health.is_mirrored:
            total.add(health.backlog.counts, health.backlog.since)
    return total


def of(health: Health) -> dict[str, Any]:
    snapshot, counts = health.snapshot or Snapshot(), health.backlog.counts
    checks = [_shown(state, health) for state in snapshot.states]
    return {
        **{
            name: [shown for shown in checks if shown.state.outcome == outcome]
            for name, outcome in (("problems", "found"), ("not_run", "not-run"), ("clean", "clean"))
        },
        "queues": [(queue, counts[queue]) for queue in Queue],
        "anchors": _anchors(snapshot),
        "branches": [each | {"time": _tip_time(each)} for each in snapshot.branches],
        "unlisted_stranded": (snapshot.stranded or 0) - sum(each["records"] for each in snapshot.branches),
        "outbox": _outbox(health.repository),
        "verdict_days": VERDICT_DAYS,
    }


def _shown(state: CheckState, health: Health) -> Shown:
    def text(value: str) -> str:
        return server_paths.shown(value, health.repository)

    affected = tuple({name: text(value) for name, value in entry.items()} for entry in state.affected)
    state = state._replace(message=text(state.message), fix=text(state.fix), affected=affected)
    queue, job = _QUEUES.get(state.id), _JOBS.get(state.id)
    if queue is Queue.PROPOSED and not health.backlog.waiting:
        queue = Queue.DOMAINS
    return Shown(
        state,
        tone_of(state.severity) if state.severity else "unknown",
        queue if queue and health.backlog.counts[queue] else None,
        (job.value, buttons(health.repository)[job]) if job else None,
    )


def _anchors(snapshot: Snapshot) -> list[Share] | None:
    if snapshot.anchors_live is None:
        return None
    counts = [getattr(snapshot, f"anchors_{name}") for name, _, _ in _ANCHOR_STATES]
    # One lost anchor among thousands must still be seen.
    weights = [count and max(count, sum(counts) / 100) for count in counts]
    scale, shares, start = 100 / (sum(weights) or 1), [], 0.0
    for (_, label, tone), count, weight in zip(_ANCHOR_STATES, counts, weights, strict=True):
        shares.append(Share(label, tone, count, round(start, 2), round(weight * scale, 2)))
        start += weight * scale
    return shares


def _tip_time(branch: Json) -> datetime | None:
    try:
        return datetime.fromtimestamp(branch["time"], UTC)
    except (OverflowError, OSError, ValueError):  # A commit's date is whatever its author says.
        return None


def _outbox(repository: Repository) -> list[tuple[str, int]]:
    changes = repository.pending_changes.unlanded().order_by("state")
    labels = {PendingChange.State.PUBLISHED.value: "published, and not merged yet"}
    return [
        (labels.get(state, state), count)
        for state, count in changes.values_list("state").annotate(Count("id"))
    ]
