"""What happens unasked: beat's schedule, which `serve` follows too."""

from collections.abc import Callable
from functools import partial
from typing import Any

from celery import signals
from django.conf import settings
from django.db.models import QuerySet

from memory.actions import runs as ledger
from memory.models import PendingChange, Repository, TaskRun
from memory.sync.database import with_database
from memory.tasks import background, broker, runs
from memory.tasks.application import app
from memory.tasks.turns import turn

Job = TaskRun.Job

_PRUNE_SECONDS = 3600.0
_LEAST_PATIENCE_SECONDS = 10.0


def _chore(name: str) -> Callable[[Callable[..., None]], Any]:
    def declare(work: Callable[..., None]) -> Any:
        def perform(*arguments: str) -> None:
            with_database(partial(work, *arguments))

        return app.task(
            perform, name=name, shared=False, soft_time_limit=60, time_limit=60 + runs.GRACE_SECONDS
        )

    return declare


@_chore("memory.sweep_runs")
def sweep() -> None:
    """Wake the runs whose message was lost, or never sent, and those whose worker died."""
    unended = TaskRun.objects.filter(state__in=[TaskRun.State.QUEUED, TaskRun.State.RUNNING])
    owners = unended.order_by("pk").values_list("repository__parent", "repository")
    for family in dict.fromkeys(parent or slug for parent, slug in owners):
        with turn(family) as is_ours:
            if is_ours:
                ledger.recover(family)
        if is_ours:
            runs.wake_next(family)


@_chore("memory.request_routine")
def request_routine(job: str) -> None:
    for repository in _in_need_of(Job(job)):
        # A checkout that was deleted stays in the database.
        if repository.is_hosted or repository.store_path.exists():
            runs.request(Job(job), repository, hurry=False)


@_chore("memory.prune_runs")
def prune() -> None:
    ledger.prune()


def _in_need_of(job: TaskRun.Job) -> QuerySet[Repository]:
    whole = Repository.objects.filter(parent=None)
    if job == Job.FETCH:
        return whole.filter(is_hosted=True)
    if job == Job.PUBLISH:
        return whole.filter(is_hosted=True, pk__in=PendingChange.objects.due().values("repository"))
    return whole


def _periods() -> list[tuple[float, Any]]:
    return [
        (settings.SIDEGRAPH_SWEEP_SECONDS, sweep.s()),
        (settings.SIDEGRAPH_FETCH_SECONDS, request_routine.s(Job.FETCH.value)),
        (settings.SIDEGRAPH_PUBLISH_SECONDS, request_routine.s(Job.PUBLISH.value)),
        (settings.SIDEGRAPH_SNAPSHOT_SECONDS, request_routine.s(Job.SNAPSHOT.value)),
        (settings.SIDEGRAPH_SNAPSHOT_SECONDS, request_routine.s(Job.MAPS.value)),
        (settings.SIDEGRAPH_SNAPSHOT_SECONDS, request_routine.s(Job.INDEX.value)),
        (_PRUNE_SECONDS, prune.s()),
    ]


def for_beat() -> dict[str, dict[str, Any]]:
    digests = settings.SIDEGRAPH_DIGEST_SECONDS, app.signature("integrity.send_digests")
    return {
        " ".join([chore.task, *chore.args]): {
            "task": chore.task,
            "args": chore.args,
            "schedule": seconds,
            # What no worker took in time expires, so that an outage does not end in a flood.
            "options": {"expires": max(seconds, _LEAST_PATIENCE_SECONDS)},
        }
        for seconds, chore in [*_periods(), digests]
    }


def follow_in_threads() -> None:
    """From now on this process is its own worker and beat."""
    background.turn_on()
    for seconds, chore in _periods():
        background.every(seconds, chore)
    for chore in (sweep, prune):
        background.later(0, chore)


def _catch_up_at_start(**_: object) -> None:
    """So that a worker with no beat beside it also finds what was left, and tidies up."""
    for chore in (sweep, prune):
        broker.send(chore)


signals.worker_ready.connect(_catch_up_at_start)
