"""Running the checks, so that one which crashes or hangs costs only its own result."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from integrity.checks import store_unreadable
from integrity.checks.inspection import STALE_DAYS, Inspection
from integrity.checks.registry import Check, Surface, all_checks
from integrity.checks.results import Result
from memory.errors import SidegraphError, StoreUnavailable
from memory.recall.text import echo

if TYPE_CHECKING:
    from memory.models import Repository

SESSION_SECONDS = 2.0
COMMAND_SECONDS = 30.0
# A check whose git ran out of time needs a moment to end it, and to give what it has.
_GRACE_SECONDS = 0.5
_OUT_OF_TIME = "It ran out of time."


def run_checks(
    repository: "Repository",
    surface: Surface = Surface.DOCTOR,
    *,
    synced: bool = False,
    stale_days: int = STALE_DAYS,
) -> list[Result]:
    """A result for each check that shows on this surface, the worst first.

    `synced` says that the caller has just run `freshness.fresh(repository, everything=True)`.
    """
    if not synced:
        from memory.sync import freshness

        try:
            freshness.fresh(repository, everything=True)
        except StoreUnavailable as error:
            return results_without_store(repository.root_path, repository.store_path, error, surface)
    seconds = SESSION_SECONDS if surface is Surface.SESSION else COMMAND_SECONDS
    inspection = Inspection(repository, seconds=seconds, stale_days=stale_days)
    checks = [check for check in all_checks() if surface in check.shows]
    results = {check.id: Result(check.id, reason=_OUT_OF_TIME) for check in checks}

    def run(check: Check) -> None:
        results[check.id] = _result(check, inspection, seconds)

    threads = [threading.Thread(target=run, args=[each], daemon=True) for each in checks if not each.database]
    for thread in threads:
        thread.start()
    for check in checks:
        if check.database:
            run(check)
    for thread in threads:
        thread.join(inspection.seconds_left(grace=_GRACE_SECONDS))
    return _worst_first(list(results.values()))


def results_without_store(
    root: Path, store: Path, error: Exception, surface: Surface = Surface.DOCTOR
) -> list[Result]:
    """What the checks say when opening the store or the database raised this error."""
    results = [
        store_unreadable.result_of(root, store, error)
        if check.id == store_unreadable.ID
        else Result(check.id, reason="The store could not be opened.")
        for check in all_checks()
        if surface in check.shows
    ]
    return _worst_first(results)


def _worst_first(results: list[Result]) -> list[Result]:
    return sorted(results, key=lambda result: -result.problem.severity.rank if result.problem else 1)


def _result(check: Check, inspection: Inspection, seconds: float) -> Result:
    try:
        with ExitStack() as stack:
            if check.database:
                stack.enter_context(_queries_end_after(seconds))
            return Result(check.id, check.look(inspection))
    except SidegraphError as error:
        return Result(check.id, reason=str(error))
    except Exception as error:
        return Result(check.id, reason=f"It failed with {type(error).__name__}: {echo(error)}")


@contextmanager
def _queries_end_after(seconds: float) -> Iterator[None]:
    """Interrupt the query that is running when the time is up."""
    from django.db import DatabaseError, connection

    connection.ensure_connection()
    driver = connection.connection
    timer = threading.Timer(seconds, driver.interrupt if connection.vendor == "sqlite" else driver.cancel)
    timer.daemon = True
    timer.start()
    try:
        yield
    except DatabaseError:
        if timer.finished.wait(0.01):
            raise SidegraphError(_OUT_OF_TIME) from None
        raise
    finally:
        timer.cancel()
