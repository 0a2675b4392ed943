"""With no broker, `serve` runs jobs in threads, so that no page waits for one. They end with the process."""

import logging
import threading
from collections.abc import Callable

from django.db import connections

from memory.errors import SidegraphError

logger = logging.getLogger(__name__)

_on = threading.Event()


def turn_on() -> None:
    _on.set()


def is_on() -> bool:
    return _on.is_set()


def later(seconds: float, work: Callable[[], object]) -> None:
    timer = threading.Timer(seconds, _guarded, [work])
    timer.daemon = True
    timer.start()


def every(seconds: float, work: Callable[[], object]) -> None:
    def repeat() -> None:
        try:
            work()
        finally:
            later(seconds, repeat)

    later(seconds, repeat)


def _guarded(work: Callable[[], object]) -> None:
    try:
        work()
    except SidegraphError as error:
        logger.warning("A background job could not run. %s", error)
    finally:
        connections.close_all()
