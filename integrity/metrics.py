"""Figures for Prometheus. One that is not known is left out, and never given as 0."""

import os
from collections.abc import Iterator, Mapping
from datetime import datetime

from django.db.models import Count
from prometheus_client import CollectorRegistry, generate_latest, multiprocess
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from integrity import liveness
from integrity.checks.results import Outcome, Severity
from integrity.dashboard import history
from integrity.models.digests import Digest
from memory.models import PendingChange, Remote, Repository, TaskRun
from memory.recall import queues
from memory.recall.queues import Queue

Samples = Mapping[tuple[str, ...], float | datetime | None]

_ANCHOR_STATES = ("live", "moved", "drifted", "ambiguous", "orphaned")
_OF_SNAPSHOT = {
    "records": ("records", "Open decisions and facts."),
    "stranded_records": ("stranded", "Open records that only unmerged branches hold."),
    "verdict_wait_seconds": ("verdict_seconds", "The median wait for a verdict, over 30 days."),
    "checked_timestamp_seconds": ("checked_at", "When the checks last ran."),
    "synced_timestamp_seconds": ("synced_at", "When the mirror last matched the files."),
}


def exposition(repositories: list[Repository]) -> bytes:
    """In Prometheus's text format, for these repositories, their branches' rows included."""
    registry = CollectorRegistry()
    registry.register(_Figures(repositories))
    # Under gunicorn, each worker keeps its counts of requests in this folder.
    if os.environ.get("PROMETHEUS_MULTIPROC_DIR"):
        multiprocess.MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    return generate_latest(registry)


class _Figures(Collector):
    def __init__(self, rows: list[Repository]) -> None:
        self.rows = rows
        self.family = {row.pk: row.home_id for row in rows}

    def collect(self) -> Iterator[Metric]:
        parts: Samples = {(part,): is_up for part, is_up in liveness.parts().items()}
        yield _gauge("up", "Whether a part of the site answers.", ["part"], parts)
        failing = Digest.objects.exclude(error="").count()
        yield _gauge("digests_failing", "Recipients whose last digest was not delivered.", [], {(): failing})
        yield from self._queues()
        yield from self._health()
        yield from self._work()

    def _queues(self) -> Iterator[Metric]:
        sizes: dict[tuple[str, ...], int] = {}
        for slug, counts in queues.counts(self.rows).items():
            for queue, count in counts.items():
                sizes[self.family[slug], queue] = sizes.get((self.family[slug], queue), 0) + count
        yield _gauge("queue_items", "What waits for a person.", ["repository", "queue"], sizes)
        waiting = queues.oldest(self.rows, Queue.PROPOSED)
        newest_first = sorted(waiting.items(), key=lambda pair: pair[1], reverse=True)
        oldest: Samples = {(self.family[slug],): since for slug, since in newest_first}
        yield _gauge("oldest_proposal_timestamp_seconds", "Since when it has waited.", ["repository"], oldest)

    def _health(self) -> Iterator[Metric]:
        snapshots = history.latest(self.rows)
        for name, (field, about) in _OF_SNAPSHOT.items():
            values: Samples = {(slug,): getattr(snapshot, field) for slug, snapshot in snapshots.items()}
            yield _gauge(name, about, ["repository"], values)
        anchors: Samples = {
            (slug, state): getattr(snapshot, f"anchors_{state}")
            for slug, snapshot in snapshots.items()
            for state in _ANCHOR_STATES
        }
        yield _gauge("anchors", "Anchors of open records.", ["repository", "state"], anchors)
        states = {
            (slug, state.id): state for slug, snapshot in snapshots.items() for state in snapshot.states
        }
        ran: Samples = {key: state.outcome != Outcome.NOT_RUN for key, state in states.items()}
        yield _gauge("check_ran", "Whether a check could tell.", ["repository", "check"], ran)
        severities: Samples = {
            key: Severity(state.severity).rank + 1 if state.severity else 0
            for key, state in states.items()
            if ran[key]
        }
        about = "0 clean, 1 advisory, 2 degraded, 3 broken."
        yield _gauge("check_severity", about, ["repository", "check"], severities)

    def _work(self) -> Iterator[Metric]:
        remotes = list(Remote.objects.filter(repository__in=self.rows))
        fetched: Samples = {(remote.repository_id,): remote.fetched_at for remote in remotes}
        yield _gauge("fetched_timestamp_seconds", "The last fetch that worked.", ["repository"], fetched)
        about = "Changes in the outbox."
        yield _gauge("changes", about, ["repository", "state"], self._tally(PendingChange, "state"))
        about = "Runs of jobs that are still listed."
        yield _gauge("job_runs", about, ["repository", "job", "state"], self._tally(TaskRun, "job", "state"))

    def _tally(self, model: type[PendingChange | TaskRun], *fields: str) -> Samples:
        rows = model.objects.filter(repository__in=self.rows).values_list("repository", *fields)
        tally: dict[tuple[str, ...], int] = {}
        for slug, *labels, count in rows.annotate(count=Count("*")).order_by():
            key = (self.family[slug], *labels)
            tally[key] = tally.get(key, 0) + count
        return tally


def _gauge(name: str, about: str, labels: list[str], samples: Samples) -> Metric:
    gauge = GaugeMetricFamily(f"sidegraph_{name}", about, labels=labels)
    for key, value in sorted(samples.items()):
        if value is not None:
            gauge.add_metric(key, value.timestamp() if isinstance(value, datetime) else value)
    return gauge
