"""Running the checks, so that one which crashes or hangs costs only its own result."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from integrity.checks import graph_missing, store_unreadable
from integrity.checks.inspection import STALE_DAYS, Inspection, Surface
from integrity.checks.registry import Check, Where, all_checks
from integrity.checks.results import Result, Severity
from memory.errors import SidegraphError, StoreUnavailable
from memory.graph.grammars import GrammarUnavailable
from memory.recall.text import echo
from memory.switches import is_off

if TYPE_CHECKING:
    from memory.models import Repository

# A check whose git ran out of time needs a moment to end it, and to give what it has.
GRACE_SECONDS = 0.5
_INTERRUPT_SECONDS = 0.05
_OUT_OF_TIME = "It ran out of time."


def run_checks(
    repository: "Repository",
    surface: Surface = Surface.DOCTOR,
    *,
    synced: bool = False,
    stale_days: int = STALE_DAYS,
    is_job: bool = False,
    meanwhile: Callable[[], object] = tuple,
) -> list[Result]:
    """A result for each check that shows on this surface, the worst first. Stats leaves out advisory ones.

    `synced` says that the caller has just run `freshness.fresh(repository, everything=True)`.
    `meanwhile` is other work of the caller's, to be done while the checks wait for git.
    """
    if not synced:
        from memory.sync import freshness

        try:
            freshness.fresh(repository, everything=True)
        except StoreUnavailable as error:
            return results_of_failure(repository, error, surface)
        except GrammarUnavailable:
            pass  # One check reports it, and those that need the anchors see that they were not followed.
    inspection = Inspection(repository, surface, stale_days=stale_days, is_job=is_job)
    results = _run_side_by_side(_applying(surface, _where(repository)), inspection, meanwhile)
    if surface is Surface.STATS:
        results = [each for each in results if not each.problem or each.problem.severity != Severity.ADVISORY]
    return _for_readers(repository, _worst_first(results))


def failure_result(root: Path, store: Path, error: Exception) -> Result:
    """The one result that there is when opening or syncing a store raised this error. It needs no Django."""
    if isinstance(error, GrammarUnavailable):
        return Result(graph_missing.ID, graph_missing.problem_of(error))
    return store_unreadable.result_of(root, store, error)


def results_without_store(
    root: Path,
    store: Path,
    error: Exception,
    surface: Surface = Surface.DOCTOR,
    where: Where = Where.CHECKOUT,
) -> list[Result]:
    """That result, and for each other check that it did not run."""
    failure = failure_result(root, store, error)
    others = (check.id for check in _applying(surface, where) if check.id != failure.check)
    return [failure, *(Result(id, reason="The store could not be read.") for id in others)]


def results_of_failure(
    repository: "Repository", error: Exception, surface: Surface = Surface.DOCTOR
) -> list[Result]:
    """The same, for a repository that the database knows. The checks of a remote need no store."""
    where = _where(repository)
    results = {each.check: each for each in results_without_store(*repository.project, error, surface, where)}
    for each in _applying(surface, where):
        if each.where is Where.HOSTED:
            results[each.id] = _result(each, Inspection(repository, surface))
    return _for_readers(repository, _worst_first(results.values()))


def _where(repository: "Repository") -> Where:
    return Where.HOSTED if repository.is_hosted else Where.CHECKOUT


def _applying(surface: Surface, where: Where) -> list[Check]:
    return [check for check in all_checks() if surface in check.shows and where in check.where]


def _for_readers(repository: "Repository", results: list[Result]) -> list[Result]:
    if not repository.is_hosted:
        return results
    from memory.recall import server_paths

    return [result.reworded(lambda text: server_paths.without(text, repository)) for result in results]


def _worst_first(results: Iterable[Result]) -> list[Result]:
    return sorted(results, key=lambda result: -result.problem.severity.rank if result.problem else 1)


def _run_side_by_side(
    checks: list[Check], inspection: Inspection, meanwhile: Callable[[], object]
) -> list[Result]:
    results = {check.id: Result(check.id, reason=_OUT_OF_TIME) for check in checks}

    def run(check: Check) -> None:
        results[check.id] = _result(check, inspection)

    threads = [threading.Thread(target=run, args=[each], daemon=True) for each in checks if not each.database]
    for thread in threads:
        thread.start()
    for check in checks:
        if check.database:
            run(check)
    meanwhile()
    for thread in threads:
        thread.join(inspection.seconds_left(grace=GRACE_SECONDS))
    return list(results.values())


def _result(check: Check, inspection: Inspection) -> Result:
    if inspection.surface is Surface.SESSION and check.switch and is_off(check.switch):
        return Result(check.id, reason=f"SIDEGRAPH_{check.switch} is off.")
    try:
        with _queries_end_after(inspection.seconds) if check.database else nullcontext():
            return Result(check.id, check.look(inspection))
    except SidegraphError as error:
        return Result(check.id, reason=str(error))
    except Exception as error:
        return Result(check.id, reason=f"It failed with {type(error).__name__}: {echo(error)}")


@contextmanager
def _queries_end_after(seconds: float) -> Iterator[None]:
    """Once the time is up, interrupt each query that runs."""
    from django.db import DatabaseError, connection, transaction

    connection.ensure_connection()
    driver, is_done, is_late = connection.connection, threading.Event(), threading.Event()
    interrupt = driver.interrupt if connection.vendor == "sqlite" else driver.cancel

    def watch() -> None:
        while not is_done.wait(_INTERRUPT_SECONDS if is_late.is_set() else seconds):
            is_late.set()
            interrupt()

    # On PostgreSQL a failed query would abort the caller's transaction, and with it every later check.
    # Outside one there is nothing to save, and SQLite would take its write lock.
    with transaction.atomic() if connection.in_atomic_block else nullcontext():
        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield
        except DatabaseError:
            if is_late.is_set():
                raise SidegraphError(_OUT_OF_TIME) from None
            raise
        finally:
            is_done.set()
            watcher.join()
