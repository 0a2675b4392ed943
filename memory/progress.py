"""Progress of long work: one line on stderr, only on a terminal, and only once the wait is noticeable."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

QUIET_SECONDS = 0.3
REDRAW_SECONDS = 0.1
_CLEAR_LINE = "\r\x1b[K"

Report = Callable[[int, int], None]


@contextmanager
def step(label: str) -> Iterator[Report]:
    """Yields a function to call with (done, total)."""
    on_terminal = sys.stderr is not None and sys.stderr.isatty()
    due, drawn = time.monotonic() + QUIET_SECONDS, False

    def report(done: int, total: int) -> None:
        nonlocal due, drawn
        if on_terminal and time.monotonic() >= due:
            due, drawn = time.monotonic() + REDRAW_SECONDS, True
            print(f"{_CLEAR_LINE}{label}: {done:,} of {total:,}", end="", file=sys.stderr, flush=True)

    try:
        yield report
    finally:
        if drawn:
            print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)
