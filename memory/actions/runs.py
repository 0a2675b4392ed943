"""The ledger of background jobs. Only the holder of a repository's turn starts, ends or recovers its runs."""

from datetime import timedelta

from django.db import IntegrityError, transaction
from django.db.models import F, Max, Q, QuerySet
from django.utils import timezone

from memory.models import Repository, TaskRun

State = TaskRun.State

MOST_ATTEMPTS = 5
KEPT_FOR = {State.DONE: timedelta(days=2), State.FAILED: timedelta(days=30)}
INTERRUPTED = "The run was cut short: its process ended, or lost the database."


def of_family(family: str) -> QuerySet[TaskRun]:
    return TaskRun.objects.filter(Q(repository=family) | Q(repository__parent=family))


def due(runs: QuerySet[TaskRun]) -> QuerySet[TaskRun]:
    """Those that may start now, oldest first."""
    waiting = runs.filter(state=State.QUEUED, due_at__lte=timezone.now())
    return waiting.select_related("repository").order_by("pk")


def enqueue(job: str, repository: Repository, *, hurry: bool = True) -> TaskRun:
    """Join the run that waits, or add one. With `hurry`, a retry stops waiting for its time."""
    while True:
        run, is_new = TaskRun.objects.get_or_create(repository=repository, job=job, state=State.QUEUED)
        run.repository = repository
        if is_new:
            return run
        if hurry and run.due_at > timezone.now():
            run.due_at, run.sent_at = timezone.now(), None
            _unchanged(run).update(due_at=run.due_at, sent_at=None)
        # This locks the row, so the run cannot start before the caller's own writes are committed.
        if _unchanged(run).update(requests=F("requests") + 1):
            return run


def mark_sent(run: TaskRun) -> None:
    _change(run, sent_at=timezone.now())


def start(run: TaskRun) -> bool:
    """False if it has been run meanwhile."""
    return run.state == State.QUEUED and _change(
        run,
        state=State.RUNNING,
        attempts=run.attempts + 1,
        started_at=timezone.now(),
        step="",
        done=0,
        total=0,
    )


def report(run: TaskRun, step: str, done: int, total: int) -> None:
    _change(run, step=step, done=done, total=total)


def finish(run: TaskRun, *, error: str = "") -> None:
    _change(run, state=State.FAILED if error else State.DONE, ended_at=timezone.now(), error=error)


def retry(run: TaskRun, *, error: str, seconds: float) -> bool:
    """Queue it again. It fails instead if its attempts are used up, or a newer run waits to do its work."""
    if run.attempts < MOST_ATTEMPTS:
        later = timezone.now() + timedelta(seconds=seconds)
        try:
            with transaction.atomic():
                return _change(run, state=State.QUEUED, due_at=later, sent_at=None, error=error)
        except IntegrityError:
            pass
    finish(run, error=error)
    return False


def recover(family: str) -> None:
    """The caller has the turn, so whatever still reads as running has lost its process."""
    for run in of_family(family).filter(state=State.RUNNING):
        retry(run, error=INTERRUPTED, seconds=0)


def prune() -> None:
    """The last run of each job stays however old it is, since pages say how that job last ended."""
    ended = TaskRun.objects.filter(state__in=KEPT_FOR)
    last = ended.order_by().values("repository", "job", "state").annotate(last=Max("pk")).values("last")
    for state, age in KEPT_FOR.items():
        ended.filter(state=state, ended_at__lt=timezone.now() - age).exclude(pk__in=last).delete()


def _unchanged(run: TaskRun) -> QuerySet[TaskRun]:
    """A process that lost its turn with its database connection must not overwrite its successor's work."""
    return TaskRun.objects.filter(pk=run.pk, state=run.state, attempts=run.attempts)


def _change(run: TaskRun, **fields: object) -> bool:
    if not _unchanged(run).update(**fields):
        return False
    for name, value in fields.items():
        setattr(run, name, value)
    return True
