"""Talking to the broker from a page or a command, which must not wait for one that is down."""

import time
from typing import Any

from kombu.exceptions import OperationalError

from memory.errors import SidegraphError
from memory.tasks.application import app

PATIENCE_SECONDS = 1.0
# After a broker has kept us waiting, a page that queues twenty jobs must not wait twenty times.
_SHUNNED_SECONDS = 5.0
_shunned_until = 0.0


class BrokerDown(SidegraphError):
    def __init__(self) -> None:
        super().__init__("The broker cannot be reached.", fix="Start it, or unset SIDEGRAPH_BROKER_URL.")


def connect() -> Any:
    """A connection that tries once, and briefly. Celery's pooled ones retry for many seconds."""
    impatient = {
        "max_retries": 0,
        "socket_timeout": PATIENCE_SECONDS,
        "socket_connect_timeout": PATIENCE_SECONDS,
    }
    return app.connection_for_write(connect_timeout=PATIENCE_SECONDS, transport_options=impatient)


def failures(link: Any) -> tuple[type[Exception], ...]:
    return (OperationalError, OSError, *link.connection_errors, *link.channel_errors)


def send(task: Any, *arguments: object, countdown: float = 0) -> bool:
    """False if the broker cannot be reached."""
    global _shunned_until
    began = time.monotonic()
    if began < _shunned_until:
        return False
    link = connect()
    try:
        with link:
            task.apply_async(arguments, countdown=countdown or None, connection=link, retry=False)
    except failures(link):
        if time.monotonic() - began >= PATIENCE_SECONDS:
            _shunned_until = time.monotonic() + _SHUNNED_SECONDS
        return False
    return True
