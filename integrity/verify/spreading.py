"""Using every core for a first run, as in CI, where nothing is remembered."""

import threading
from collections.abc import Callable
from typing import TypeVar

from memory import system

Result = TypeVar("Result")

_FILES_IN_A_BATCH = 1000
_FEWEST_BATCHES = 4


def in_parallel(work: Callable[[list[str]], dict[str, Result]], paths: list[str]) -> dict[str, Result]:
    """The results, if it pays and is safe to fork. Whatever is missing from them, the caller does itself."""
    batches = [paths[start : start + _FILES_IN_A_BATCH] for start in range(0, len(paths), _FILES_IN_A_BATCH)]
    if len(batches) < _FEWEST_BATCHES or not system.FORKS_SAFELY or threading.active_count() > 1:
        return {}
    import multiprocessing
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    from memory.graph.workers import worker_count

    if worker_count() < 2 or multiprocessing.current_process().daemon:
        return {}
    try:
        with ProcessPoolExecutor(worker_count(), multiprocessing.get_context("fork")) as pool:
            return {path: result for done in pool.map(work, batches) for path, result in done.items()}
    except (OSError, BrokenExecutor, NotImplementedError):
        return {}
