"""Declaring background jobs, and asking for them.

A job waits as a row of `TaskRun`, so a lost message loses nothing and a repeated one does no harm. Whoever
is woken for a run tries to take its repository's turn. If another has it, they leave at once: the holder
wakes the next run when it is done.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from contextvars import ContextVar
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from memory.actions import runs as ledger
from memory.errors import NotFound, SidegraphError
from memory.models import Repository, TaskRun
from memory.sync import database
from memory.tasks import background, broker
from memory.tasks.application import app, discover
from memory.tasks.attempts import PASSING, Declared, Errors, Work, attempt
from memory.tasks.turns import is_held, turn

# Between the exception that asks a job to stop and the signal that kills it.
GRACE_SECONDS = 30
_RESEND_AFTER = timedelta(seconds=5)

_declared: dict[str, Declared] = {}
# While a job runs in its caller: the runs that it asked for, which follow it.
_following: ContextVar[list[TaskRun] | None] = ContextVar("following", default=None)


def job(
    kind: TaskRun.Job,
    *,
    name: str,
    seconds: int = 600,
    retry_on: Errors = (),
    after: Iterable[TaskRun.Job] = (),
) -> Callable[[Work], Any]:
    """Make a function of a repository, which must be safe to run twice, into a Celery task of its slug.

    `seconds` is its time limit. It is retried on `retry_on` and on the errors that always pass. It is
    requested whenever one of the jobs in `after` ends, for the parent if that was a branch's.
    """

    def declare(work: Work) -> Any:
        def perform(task: Any, repository_slug: str, run_id: int | None = None) -> Any:
            if run_id is not None:
                return _take_up(run_id)
            if task.request.called_directly or task.request.is_eager:
                return _run_directly(kind, _repository(repository_slug))
            # The message of a script, or of an earlier release, which made no row.
            database.with_database(lambda: request(kind, _repository(repository_slug)))
            return None

        perform.__doc__ = work.__doc__
        limits = {"soft_time_limit": seconds, "time_limit": seconds + GRACE_SECONDS}
        task = app.task(perform, name=name, bind=True, shared=False, **limits)
        _declared[kind] = Declared(work, task, seconds, (*PASSING, *retry_on), tuple(after))
        return task

    return declare


def request(
    job: TaskRun.Job, repository: Repository, *, quietly: bool = False, hurry: bool = True
) -> TaskRun:
    """Ask for a run that starts after this call. It returns at once, even if the broker is down.

    With neither a broker nor `serve`, the job runs here, and its error is raised unless `quietly`: pages pass
    that. Without `hurry`, a retry that is backing off keeps its time.
    """
    _declaration(job)
    run = ledger.enqueue(job, repository, hurry=hurry)
    if not _runs_in_caller():
        if run.sent_at is None or timezone.now() - run.sent_at > _RESEND_AFTER:
            transaction.on_commit(lambda: wake(run))
    elif (following := _following.get()) is not None:
        following.append(run)
    else:
        with suppress(*([Exception] if quietly else [])):
            _run_in_order([run])
    return run


def wake(run: TaskRun) -> bool:
    """Tell a worker, or a thread, of a queued run. False if the broker is down: the sweep will try again."""
    delay = max(0.0, (run.due_at - timezone.now()).total_seconds())
    if settings.CELERY_TASK_ALWAYS_EAGER:
        background.later(delay, lambda: _take_up(run.pk))
    elif not broker.send(_declaration(run.job).task, run.repository_id, run.pk, countdown=delay):
        return False
    ledger.mark_sent(run)
    return True


def wake_next(family: str) -> None:
    if run := ledger.due(ledger.of_family(family)).first():
        wake(run)


def _take_up(run_id: int) -> None:
    # With the database down there is nothing to note the failure in. The row waits for the sweep.
    database.with_database(lambda: _run_if_free(run_id))


def _run_if_free(run_id: int) -> None:
    unended = TaskRun.objects.filter(pk=run_id, ended_at=None)
    if not (woken := unended.select_related("repository").first()):
        return
    family = woken.repository.home_id
    with turn(family) as is_ours:
        if not is_ours:
            return
        ledger.recover(family)
        if (run := ledger.due(unended).first()) and ledger.start(run):
            with suppress(Exception):  # The run has it, and so has the log.
                attempt(_declaration(run.job), run, may_retry=True)
            if run.state == TaskRun.State.QUEUED:
                wake(run)
            _queue_followers(run)
    # Only once the turn is free: a run queued before then is seen here, and a later one can take it.
    wake_next(family)


def _run_directly(kind: TaskRun.Job, repository: Repository) -> Any:
    """The task was called as a function, or eagerly: its caller waits for its result, not its followers."""
    if is_held(repository.home_id):  # One job calls another, and has the turn already.
        return _declaration(kind).work(repository)
    family, asked_for = repository.home_id, list[TaskRun]()
    token = _following.set(asked_for)
    try:
        with turn(family, wait=True):
            ledger.recover(family)
            run = ledger.enqueue(kind, repository)
            ledger.start(run)
            result = attempt(_declaration(kind), run, may_retry=False)
    finally:
        _following.reset(token)
    if _runs_in_caller():
        _run_in_order(asked_for)
    else:
        _queue_followers(run)
        wake_next(family)
    return result


def _run_in_order(runs: list[TaskRun]) -> None:
    """Run these here, and then what they ask for. One's failure does not hold back the rest."""
    errors: list[Exception] = []
    token = _following.set(runs)
    try:
        while runs:
            try:
                _run_here(runs.pop(0))
            except Exception as error:
                errors.append(error)
    finally:
        _following.reset(token)
    if errors:
        raise errors[0]


def _run_here(run: TaskRun) -> None:
    family = run.repository.home_id
    with turn(family, wait=True):
        ledger.recover(family)
        if not ledger.start(run):
            return
        # An earlier job may have changed it.
        run.repository.refresh_from_db()
        try:
            attempt(_declaration(run.job), run, may_retry=False)
        finally:
            _queue_followers(run)


def _queue_followers(ended: TaskRun) -> None:
    followers = [kind for kind, declared in _declared.items() if ended.job in declared.after]
    if not (ended.is_over and followers):
        return
    if repository := Repository.objects.filter(pk=ended.repository.home_id).first():
        for kind in followers:
            request(TaskRun.Job(kind), repository)


def _runs_in_caller() -> bool:
    return bool(settings.CELERY_TASK_ALWAYS_EAGER) and not background.is_on()


def _declaration(kind: str) -> Declared:
    discover()
    if kind not in _declared:
        raise SidegraphError(
            f"No task is declared for the job {kind}.", fix="Run one release on every machine."
        )
    return _declared[kind]


def _repository(slug: str) -> Repository:
    if repository := Repository.objects.filter(pk=slug).first():
        return repository
    raise NotFound("No repository has this slug.", fix="/api/v1/repositories/ lists them.")
