"""One attempt at a run: its progress, its error, and whether it is worth another."""

import logging
import random
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from celery.exceptions import SoftTimeLimitExceeded
from django.conf import settings
from django.db import DatabaseError, InterfaceError, OperationalError, connection

from memory import progress
from memory.actions import runs as ledger
from memory.errors import LockHeld, SidegraphError
from memory.git.runner import GitTimeout
from memory.models import Repository, TaskRun
from memory.recall.text import counted, echo

logger = logging.getLogger(__name__)

Work = Callable[[Repository], Any]
Errors = tuple[type[Exception], ...]

PASSING: Errors = (LockHeld, GitTimeout, OperationalError, InterfaceError)
_REPORT_SECONDS = 0.5
_ERROR_LENGTH = 2000


@dataclass(frozen=True)
class Declared:
    work: Work
    task: Any
    seconds: int
    retry_on: Errors
    after: tuple[str, ...]


def attempt(job: Declared, run: TaskRun, *, may_retry: bool) -> Any:
    """Do a started run's work, and note how it ended. Its error is raised again."""
    try:
        with progress.watched_by(_reporter(run)):
            result = job.work(run.repository)
    except Exception as error:
        if not isinstance(error, SidegraphError):
            logger.exception("%s failed", run)
        if isinstance(error, DatabaseError | InterfaceError | SoftTimeLimitExceeded):
            _drop_connection()
        told = _told(error, job, run.repository)
        # If the database is what failed, the run stays as running, and the sweep recovers it.
        with suppress(DatabaseError, InterfaceError):
            if may_retry and isinstance(error, job.retry_on):
                ledger.retry(run, error=told, seconds=_backoff(run.attempts))
            else:
                ledger.finish(run, error=told)
        raise
    ledger.finish(run)
    return result


def _drop_connection() -> None:
    """It may be dead, or have been interrupted in the middle of a query."""
    if not connection.in_atomic_block:
        connection.close()


def _backoff(attempts: int) -> float:
    # Spread out, so that the repositories of one host do not all come back at once.
    return float(settings.SIDEGRAPH_RETRY_SECONDS * 3 ** (attempts - 1) * random.uniform(1, 1.25))


def _told(error: Exception, job: Declared, repository: Repository) -> str:
    """Every reader of the repository sees this, and only our own errors are written for them."""
    if isinstance(error, SidegraphError):
        text = str(error)
        if repository.is_hosted and repository.root:  # Where the server keeps its clones is its own affair.
            text = text.replace(f"{repository.root}/", "").replace(repository.root, "the clone")
        return echo(text, _ERROR_LENGTH) or type(error).__name__
    if isinstance(error, SoftTimeLimitExceeded):
        return f"It was stopped at its limit of {counted(job.seconds, 'second')}."
    if isinstance(error, OperationalError | InterfaceError):
        return "The database could not be reached, or was busy."
    return f"An unexpected {type(error).__name__} stopped it. The server's log has the details."


def _reporter(run: TaskRun) -> progress.Watcher:
    due = 0.0

    def report(step: str, done: int, total: int) -> None:
        nonlocal due
        if step != run.step or done == total or time.monotonic() >= due:
            due = time.monotonic() + _REPORT_SECONDS
            with suppress(OperationalError):
                ledger.report(run, step, done, total)

    return report
