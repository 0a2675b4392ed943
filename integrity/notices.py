"""What a session start says about health: the model is told every time, and the person when it is due."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from integrity.cache import Cache
from integrity.checks import Outcome, Result, Surface, run_checks
from integrity.checks.running import failure_result
from memory import system
from memory.errors import LockHeld
from memory.store import times

if TYPE_CHECKING:
    from memory.models import Repository

QUIET_PERIOD = timedelta(hours=24)
_LOCK_SECONDS = 1.0


class Status(NamedTuple):
    lines: list[str]  # For the model: one for each problem.
    notice: str  # For the person; empty if none is due.


class _Told(NamedTuple):
    at: float
    rank: int


def at_session_start(repository: "Repository", *, meanwhile: Callable[[], object] = tuple) -> Status:
    """The caller has just run `freshness.fresh(repository, everything=True)`."""
    results = run_checks(repository, Surface.SESSION, synced=True, meanwhile=meanwhile)
    return _status(Cache(repository.root_path, repository.store_path), results)


def for_unreadable(root: Path, store: Path, error: Exception) -> Status:
    """For a start at which opening the store, or syncing it, raised this error. It needs no Django."""
    return _status(Cache(root, store), [failure_result(root, store, error)])


def _status(cache: Cache, results: Sequence[Result]) -> Status:
    lines = [f"Sidegraph: {result.line}" for result in results if result.problem]
    return Status(lines, "\n".join(f"Sidegraph: {result.line}" for result in _claim_due(cache, results)))


def _claim_due(cache: Cache, results: Sequence[Result]) -> list[Result]:
    """The results that are due a notice. Of two hooks that run at once, only one gets them."""
    before = _load(cache)
    due, after = _settle(before, results)
    if after == before:
        return due
    # With nowhere to remember a notice, to repeat it is better than to keep silent.
    with suppress(OSError):
        cache.folder.mkdir(parents=True, exist_ok=True)
        try:
            with system.locked(cache.folder, patience=_LOCK_SECONDS):
                due, after = _settle(_load(cache), results)
                cache.save("notices", after)
        except LockHeld:
            return []
    return due


def _load(cache: Cache) -> dict[str, _Told]:
    try:
        return {check: _Told(float(at), int(rank)) for check, (at, rank) in cache.load("notices").items()}
    except (AttributeError, TypeError, ValueError):
        return {}


def _settle(before: dict[str, _Told], results: Sequence[Result]) -> tuple[list[Result], dict[str, _Told]]:
    now, told, due = times.now().timestamp(), dict(before), []
    for result in results:
        last, problem = told.get(result.check), result.problem
        if result.outcome is Outcome.CLEAN:
            told.pop(result.check, None)
        elif problem and problem.earns_notice:
            # A clock that was set back must not silence a check until it has caught up.
            is_recent = last and abs(now - last.at) < QUIET_PERIOD.total_seconds()
            if not (last and is_recent and problem.severity.rank <= last.rank):
                told[result.check] = _Told(now, problem.severity.rank)
                due.append(result)
    return due, told
