"""Making the database usable: creating it, migrating it, and replacing a damaged one."""

import sqlite3
import sys
import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

import django
from django.conf import settings
from django.db import DatabaseError, InterfaceError, connection

from memory import system
from memory.errors import SidegraphError
from memory.store import times, writer
from memory.sync import damage

Result = TypeVar("Result")

# Which file this thread's connection was opened on.
_opened = threading.local()

_SIDE_FILES = ("-wal", "-shm", "-journal")


def with_database(work: Callable[[], Result]) -> Result:
    """Run `work` on a ready database. A damaged SQLite file is set aside, and `work` runs again on a new one.

    That is safe because the files are the truth. Work that has changed them is not run again.
    """
    changes = writer.changes_made()
    try:
        try:
            prepare()
            return work()
        except Exception as error:
            if not set_aside_if_damaged(error):
                raise
        if writer.changes_made() != changes:
            raise SidegraphError(
                "The change was written to the store, and then the database proved damaged and was repaired.",
                fix="No record is lost. If the command had more to do, run it again.",
            )
        prepare()
        return work()
    except (DatabaseError, InterfaceError, sqlite3.DatabaseError) as error:
        connection.close()
        cause = str(error).strip().partition("\n")[0]
        fix = (
            "Check that SIDEGRAPH_HOME can be written and has room."
            if _file()
            else "Check SIDEGRAPH_DATABASE_URL."
        )
        raise SidegraphError(f"The database failed: {cause}.", fix=f"{fix} No record is lost.") from error


def set_aside_if_damaged(error: Exception) -> bool:
    """After True, the database is whole again: mended, or new."""
    file = _file()
    if file is None or not damage.explains(error):
        return False
    if not damage.mend_search_index():
        _set_aside(file, error)
    return True


def require_whole() -> None:
    """For a repair, inside `with_database`: damage that raises no error is then found and undone too."""
    if _file() and (found := damage.finding()):
        raise DatabaseError(f"malformed: {found}")


def prepare() -> None:
    """Costs one `stat` and a look at its header when the database is ready."""
    # Many processes share a team site's database, so it is migrated on purpose, and `require_current` checks.
    if settings.SIDEGRAPH_SITE_URL:
        return
    file = _file()
    if connection.in_atomic_block:
        return
    is_open = connection.connection is not None and getattr(_opened, "file_id", None) == _file_id()
    # Another release may have migrated it meanwhile, and its tables would then look like damage.
    if is_open and (file is None or _version() == _wanted_version()):
        return
    # A long-lived process can hold a file that has been deleted or replaced.
    connection.close()
    _opened.file_id = _file_id()
    if file is None or not file.exists() or _version() != _wanted_version():
        settings.SIDEGRAPH_HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
        with system.locked(settings.SIDEGRAPH_HOME):
            if file and not file.exists():
                _remove_side_files(file)
            _migrate(file)
            _opened.file_id = _file_id()


def migrate() -> None:
    with_database(lambda: _migrate(_file()))


def require_current() -> None:
    """A team site's processes call this as they start."""
    if with_database(_lacks_migrations):
        raise SidegraphError(
            "The database is not migrated to this release.", fix="Run `python manage.py migrate`."
        )
    connection.close()


def _file() -> Path | None:
    on_disk = connection.vendor == "sqlite" and not connection.is_in_memory_db()  # type: ignore[attr-defined]
    return Path(connection.settings_dict["NAME"]) if on_disk else None


def _file_id() -> int:
    file = _file()
    with suppress(OSError):
        return file.stat().st_ino if file else 0
    return -1


@cache
def _migration_names() -> list[str]:
    packages = Path(__file__).parents[2]
    return sorted(
        f"{app}.{file.stem}"
        for app in ("memory", "integrity")
        for file in (packages / app).glob("migrations/0*.py")
    )


def _wanted_version() -> int:
    """Loading Django's migrations is slow, so SQLite's header remembers which were applied."""
    return zlib.crc32(repr((_migration_names(), django.VERSION[:2])).encode()) >> 1


def _version() -> int:
    connection.ensure_connection()
    return int(connection.connection.execute("PRAGMA user_version").fetchone()[0])


def _migrate(file: Path | None) -> None:
    from django.core.management import call_command

    from memory.sync import new_database

    if file:
        if _version() == _wanted_version():
            return
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA journal_mode=WAL")
    if file and not connection.introspection.table_names():
        new_database.create()
    elif _lacks_migrations():
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    if file:
        with connection.cursor() as cursor:
            cursor.execute(f"PRAGMA user_version={_wanted_version()}")


def _lacks_migrations() -> bool:
    from django.db.migrations.executor import MigrationExecutor

    executor = MigrationExecutor(connection)
    applied = {
        f"{app}.{name}" for app, name in executor.loader.applied_migrations if app in ("memory", "integrity")
    }
    if applied - set(_migration_names()):
        raise SidegraphError(
            "The database was made by a newer release of Sidegraph.",
            fix="Upgrade, or give this release a SIDEGRAPH_HOME of its own. Nothing was changed.",
        )
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def _set_aside(file: Path, error: Exception) -> None:
    connection.close()
    with system.locked(settings.SIDEGRAPH_HOME):
        # Another process may have replaced it already.
        if _file_id() == _opened.file_id != -1:
            # It is kept, because it may hold accounts and pending changes that a person can still read.
            kept = file.with_name(f"{file.name}.damaged-{times.now():%Y%m%dT%H%M%S}")
            file.replace(kept)
            with suppress(FileNotFoundError):
                Path(f"{file}-wal").replace(f"{kept}-wal")
            print(
                f"The database was damaged ({error}) and is being rebuilt. It is kept as {kept}.",
                file=sys.stderr,
            )
            prepare()
            if saved := damage.save_pending_changes(kept):
                print(f"Pending changes that were saved from it: {saved}.", file=sys.stderr)


def _remove_side_files(file: Path) -> None:
    for suffix in _SIDE_FILES:
        Path(f"{file}{suffix}").unlink(missing_ok=True)
