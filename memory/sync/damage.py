"""Telling that a SQLite database is damaged, and saving from it what the files cannot give back."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from django.db import DatabaseError, connection, transaction

from memory.sync import full_text

_SIGNS = (
    "malformed",
    "not a database",
    "no such table",
    "no such column",
    "has no column",
    "unsupported file format",
    "Could not decode",
)
# The fault lies outside the file, and a check of it would only wait or fail again.
_OTHER_CAUSES = {
    *(sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR),
    *(sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_NOMEM, sqlite3.SQLITE_PROTOCOL),
}
_OF_THE_DATABASE = (DatabaseError, sqlite3.DatabaseError)
_OF_A_GARBLED_ROW = (ValueError, TypeError, AttributeError, LookupError)
_CHECK_INDEX = "INSERT INTO memory_searchtext (memory_searchtext, rank) VALUES ('integrity-check', 1)"
_REPOSITORY = ("slug", "name", "root", "store")


def explains(error: Exception) -> bool:
    """Whether damage is behind an error. Where the error leaves that open, the file is checked.

    A refusal, of bad input or anything else, is a SidegraphError, and so never costs that check.
    """
    if isinstance(error, _OF_THE_DATABASE) and any(sign in str(error) for sign in _SIGNS):
        return True
    could_be = isinstance(error, _OF_THE_DATABASE + _OF_A_GARBLED_ROW) and not _has_other_cause(error)
    return could_be and not connection.in_atomic_block and bool(finding())


def finding() -> str:
    """What a reading of the whole file finds wrong, or "". SQLite notices little damage by itself."""
    return _complaint("PRAGMA integrity_check(1)") or _index_complaint()


def mend_search_index() -> bool:
    """True if it alone was damaged. Making it anew keeps the accounts, which a new database would not."""
    if not _index_complaint():
        return False
    try:
        with transaction.atomic(), connection.cursor() as cursor:
            full_text.remake_in_sqlite(cursor)
    except _OF_THE_DATABASE:
        return False
    return not finding()


def _index_complaint() -> str:
    complaint = _complaint(_CHECK_INDEX)
    # A database that is not migrated yet has no index, and is whole.
    return "" if complaint == "no such table: memory_searchtext" else complaint


def _complaint(check: str) -> str:
    try:
        with connection.cursor() as cursor:
            (result,) = cursor.execute(check).fetchone() or ("ok",)
    except _OF_THE_DATABASE as error:
        return "" if _has_other_cause(error) else str(error)
    return "" if result == "ok" else " ".join(result.split())


def _has_other_cause(error: Exception) -> bool:
    return getattr(error.__cause__ or error, "sqlite_errorcode", 0) & 0xFF in _OTHER_CAUSES


def save_pending_changes(damaged: Path) -> int:
    """Copy into the new database those of a checkout that can still be read. Returns how many."""
    from memory.models import PendingChange, Repository

    fields = PendingChange._meta.concrete_fields
    columns = [f'"{field.column}"' for field in fields if not field.primary_key]
    selected = [f"r.{name}" for name in _REPOSITORY] + [f"p.{name}" for name in columns]
    query = (
        f"SELECT {', '.join(selected)} "
        "FROM memory_pendingchange p JOIN memory_repository r ON r.slug = p.repository_id "
        "WHERE NOT r.is_hosted ORDER BY p.id"
    )
    insert = (
        f"INSERT INTO memory_pendingchange ({', '.join(columns)}) VALUES ({', '.join(['%s'] * len(columns))})"
    )
    saved = 0
    with suppress(sqlite3.Error), closing(sqlite3.connect(damaged)) as old:
        for row in old.execute(query):
            with suppress(DatabaseError), transaction.atomic(), connection.cursor() as cursor:
                Repository.objects.get_or_create(
                    slug=row[0], defaults=dict(zip(_REPOSITORY, row, strict=False))
                )
                cursor.execute(insert, row[len(_REPOSITORY) :])
                saved += 1
    return saved
