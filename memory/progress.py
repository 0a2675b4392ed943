"""Progress of long work: for a job's run, and as one line on a terminal once the wait is noticeable."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

QUIET_SECONDS = 0.3
REDRAW_SECONDS = 0.1
_CLEAR_LINE = "\r\x1b[K"

Report = Callable[[int, int], None]
Watcher = Callable[[str, int, int], None]

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    """Meanwhile, each step of this thread is also told to `watcher`, as (label, done, total)."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


@contextmanager
def step(label: str) -> Iterator[Report]:
    """Yields a function to call with (done, total)."""
    on_terminal = sys.stderr is not None and sys.stderr.isatty()
    due, drawn = time.monotonic() + QUIET_SECONDS, False
    if watcher := _watcher.get():
        watcher(label, 0, 0)

    def report(done: int, total: int) -> None:
        nonlocal due, drawn
        if watcher:
            watcher(label, done, total)
        if on_terminal and time.monotonic() >= due:
            due, drawn = time.monotonic() + REDRAW_SECONDS, True
            print(f"{_CLEAR_LINE}{label}: {done:,} of {total:,}", end="", file=sys.stderr, flush=True)

    try:
        yield report
    finally:
        if drawn:
            print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)
