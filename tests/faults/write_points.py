"""Noticing each moment at which a process changes a file or a database, from outside the product."""

import os
import sqlite3
import sys

from django.db.backends.signals import connection_created

_CHANGES = {"os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.link", "os.utime", "os.truncate"}
_WRITING = os.O_WRONLY | os.O_RDWR
_STATEMENTS = (
    "INSERT",
    "UPDATE",
    "DELETE",
    "CREATE",
    "DROP",
    "ALTER",
    "PRAGMA JOURNAL",
    "PRAGMA USER_VERSION=",
)


def watch(reached):
    """Call `reached(name)` just before each one. This cannot be undone, so it is for a forked process."""

    def on_event(event, arguments):
        is_write = event == "open" and arguments[2] & _WRITING and isinstance(arguments[0], str | os.PathLike)
        if event in _CHANGES or is_write or event == "sqlite3.connect":
            path = str(arguments[0])
            if "__pycache__" not in path and path != os.devnull and not _is_idle(event, arguments):
                reached(f"{event} {os.path.basename(path)}")  # noqa: PTH119

    def on_connection(connection, **_):
        database: sqlite3.Connection = connection.connection

        def on_statement(sql):
            start = sql[:20].upper()
            if start == "COMMIT" or (start.startswith(_STATEMENTS) and not database.in_transaction):
                reached(sql[:40])

        database.set_trace_callback(on_statement)

    connection_created.connect(on_connection, weak=False)
    sys.addaudithook(on_event)


def _is_idle(event, arguments):
    """A kill before a call that changes nothing leaves the same as one at the next point."""
    if event not in ("os.remove", "os.mkdir") or not os.path.isabs(arguments[0]):  # noqa: PTH117
        return False
    return os.path.lexists(arguments[0]) == (event == "os.mkdir")
