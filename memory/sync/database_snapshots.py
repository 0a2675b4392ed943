"""Copies of the database, taken before it is migrated: accounts and pending changes live nowhere else."""

import mmap
import re
import sqlite3
import sys
import zipfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.db import DatabaseError, InterfaceError, connection

from memory import switches, system
from memory.errors import SidegraphError
from memory.store import names, snapshots

# So many from before migrations, and as many others.
KEPT = 3
_STAMP = "%Y%m%dT%H%M%S.%f"
_NAME = re.compile(r"database-(\d{8}T\d{6}\.\d{6})-(.*)")
_MIGRATING = "before-migration-"
_SLUG_CHARACTERS = 80


class DatabaseSnapshot(NamedTuple):
    file: Path
    taken_at: datetime
    reason: str

    @property
    def name(self) -> str:
        return f"database-{self.taken_at:{_STAMP}}"


def before_migrating(migrations: Sequence[str]) -> None:
    """A database that is being made has nothing to lose. If this fails, nothing is migrated."""
    if not migrations or switches.is_off("DATABASE_SNAPSHOTS") or not _holds_tables():
        return
    try:
        # Named after the last one, so that a migration that keeps failing does not push older ones out.
        taken = take(_MIGRATING + migrations[-1])
    except SidegraphError as error:
        raise SidegraphError(
            f"The database was not migrated. {error.cause}",
            fix=f"{error.fix} If you back it up yourself, set SIDEGRAPH_DATABASE_SNAPSHOTS=off.",
        ) from None
    print(f"Migrating the database. Snapshot {taken.name} has it as it was.", file=sys.stderr)


def take(reason: str) -> DatabaseSnapshot:
    if not _holds_tables():
        raise SidegraphError("There is no database yet.", fix="`sidegraph init` makes it.")
    with _reporting("No snapshot of the database could be written"):
        taken = _write(reason)
        _prune(taken)
    return taken


def listed() -> list[DatabaseSnapshot]:
    """Of the database that is set now, newest first."""
    found = ((file, _NAME.fullmatch(file.stem)) for file in sorted(location().glob("*"), reverse=True))
    return [
        DatabaseSnapshot(file, datetime.strptime(name[1], _STAMP).replace(tzinfo=UTC), name[2])
        for file, name in found
        if name
    ]


def restore(snapshot: DatabaseSnapshot) -> DatabaseSnapshot | None:
    """All or nothing, and not migrated afterwards. Returns a snapshot of what it replaced."""
    with _reporting("The database was not restored"), system.locked(settings.SIDEGRAPH_HOME):
        undo = _write("before restoring") if _holds_tables() else None
        try:
            if connection.vendor == "sqlite":
                _restore_sqlite(snapshot.file)
            else:
                from memory.sync import postgres_dump

                postgres_dump.load(snapshot.file)
        except Exception:
            if undo:
                undo.file.unlink()
            raise
        if undo:
            _prune(undo)
    return undo


def holding(texts: Collection[str]) -> list[str]:
    """The files that hold one of these texts. None is compressed, so they can be searched."""
    found = []
    for snapshot in listed():
        with (
            suppress(OSError, ValueError),
            snapshot.file.open("rb") as stream,
            mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content,
        ):
            if any(content.find(text.encode("utf-8", "backslashreplace")) >= 0 for text in texts):
                found.append(str(snapshot.file))
    return found


def location() -> Path:
    name = names.slug_of(Path(connection.settings_dict["NAME"]).stem)
    return Path(settings.SIDEGRAPH_HOME, "snapshots", f"{connection.vendor}-{name}")


def _holds_tables() -> bool:
    if connection.vendor == "sqlite" and not Path(connection.settings_dict["NAME"]).is_file():
        return False
    with _reporting("The database cannot be read"):
        return "django_migrations" in connection.introspection.table_names()


@contextmanager
def _reporting(failure: str) -> Iterator[None]:
    try:
        yield
    except (OSError, DatabaseError, InterfaceError, sqlite3.Error, zipfile.BadZipFile) as error:
        cause = str(error).strip().partition("\n")[0]
        fix = f"Check the database, and that {location()} can be written and has room."
        raise SidegraphError(f"{failure}: {cause}.", fix=fix) from None


def _write(reason: str) -> DatabaseSnapshot:
    folder, slug = location(), names.slug_of(reason)[:_SLUG_CHARACTERS]
    now = snapshots.next_moment(each.taken_at for each in listed())
    Path(settings.SIDEGRAPH_HOME).mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    suffix = "sqlite3" if connection.vendor == "sqlite" else "zip"
    file, unfinished = folder / f"database-{now:{_STAMP}}-{slug}.{suffix}", folder / ".unfinished"
    with system.locked(folder):
        for leftover in folder.glob(f"{unfinished.name}*"):  # SQLite's journal too, if a copy was killed.
            leftover.unlink()
        try:
            unfinished.touch(mode=0o600)  # It holds password hashes and sessions.
            if connection.vendor == "sqlite":
                _copy_sqlite(unfinished)
            else:
                from memory.sync import postgres_dump

                postgres_dump.write(unfinished)
            unfinished.replace(file)
            system.flush_folder(folder)
        finally:
            unfinished.unlink(missing_ok=True)
    return DatabaseSnapshot(file, now, slug)


def _prune(newest: DatabaseSnapshot) -> None:
    is_automatic = newest.reason.startswith(_MIGRATING)
    alike = [each for each in listed() if each.reason.startswith(_MIGRATING) == is_automatic]
    # Of the tries at one migration, the first is from before any step, and the last has the latest data.
    retries = [each for each in alike if is_automatic and each.reason == newest.reason][1:-1]
    for old in retries + [each for each in alike if each not in retries][KEPT:]:
        old.file.unlink(missing_ok=True)


def _copy_sqlite(file: Path) -> None:
    with closing(sqlite3.connect(file)) as copy:
        connection.ensure_connection()
        connection.connection.backup(copy)
        copy.execute("PRAGMA journal_mode=DELETE")  # So that it is one file, whoever opens it.


def _restore_sqlite(file: Path) -> None:
    with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as copy:
        is_whole = copy.execute("PRAGMA quick_check").fetchall() == [("ok",)]
        if not (is_whole and copy.execute("SELECT count(*) FROM django_migrations").fetchone()[0]):
            raise sqlite3.DatabaseError(f"{file} is damaged")
        connection.ensure_connection()
        copy.backup(connection.connection)
    # The next command then looks at which migrations it has.
    connection.connection.execute("PRAGMA user_version=0")
    connection.close()
