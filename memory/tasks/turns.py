"""One job at a time for each repository, by locks that die with their process."""

import hashlib
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from contextvars import ContextVar

from django.conf import settings
from django.db import Error, connection

from memory import system
from memory.errors import LockHeld

_held: ContextVar[str] = ContextVar("held", default="")


def is_held(family: str) -> bool:
    """By this very thread."""
    return _held.get() == family


@contextmanager
def turn(family: str, *, wait: bool = False) -> Iterator[bool]:
    """Yields whether the turn was got. With `wait` it was, or LockHeld is raised.

    The folder's lock holds on one machine, even while PostgreSQL restarts; the other, across machines.
    """
    digest = hashlib.sha256(f"turn of {family}".encode()).digest()
    folder = settings.SIDEGRAPH_HOME / "turns" / digest[:16].hex()
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as held:
        try:
            held.enter_context(system.locked(folder, patience=None if wait else 0))
            if connection.vendor == "postgresql":
                held.enter_context(_advisory_lock(int.from_bytes(digest[:8], signed=True), wait=wait))
        except LockHeld:
            if wait:
                raise LockHeld(
                    "Another job of this repository is still running.", fix="Let it finish, and try again."
                ) from None
            is_ours = False
        else:
            is_ours = True
            held.callback(_held.reset, _held.set(family))
        yield is_ours


@contextmanager
def _advisory_lock(key: int, *, wait: bool) -> Iterator[None]:
    """On a connection of its own, because a job may close and reopen Django's."""
    with closing(connection.copy()) as own, own.cursor() as cursor:
        # Should this machine vanish, the server notices within a minute and not after two hours.
        cursor.execute(
            "SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3"
        )
        deadline = time.monotonic() + (system.LOCK_PATIENCE_SECONDS if wait else 0)
        while not cursor.execute("SELECT pg_try_advisory_lock(%s)", [key]).fetchone()[0]:
            if time.monotonic() >= deadline:
                raise LockHeld("Another machine has the turn.")
            time.sleep(0.1)
        try:
            yield
        finally:
            # Closing frees it too, but only a moment later, when the next job may already have asked.
            with suppress(Error):
                cursor.execute("SELECT pg_advisory_unlock(%s)", [key])
