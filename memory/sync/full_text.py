"""The database's own full-text index over `SearchEntry.words`: FTS5 on SQLite, GIN on PostgreSQL.

Terms are made in Python, and neither database analyses them again, so both find the same. Migration 0006
runs these statements: a change to them, or one that makes SQLite rebuild the table, needs a new migration.
"""

import hashlib
from collections.abc import Sequence
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import OperationalError, connection
from django.db.models.expressions import RawSQL

from memory.errors import SidegraphError

# All of its groups must match, each by any one of its terms.
Query = Sequence[Sequence[str]]

_CREATE = {
    "sqlite": (
        "CREATE VIRTUAL TABLE memory_searchtext USING fts5(words, content='memory_searchentry', "
        "content_rowid='id', tokenize='ascii', detail=none, columnsize=0)",
        "CREATE TRIGGER memory_searchtext_added AFTER INSERT ON memory_searchentry BEGIN "
        "INSERT INTO memory_searchtext (rowid, words) VALUES (new.id, new.words); END",
        "CREATE TRIGGER memory_searchtext_removed AFTER DELETE ON memory_searchentry BEGIN INSERT INTO "
        "memory_searchtext (memory_searchtext, rowid, words) VALUES ('delete', old.id, old.words); END",
    ),
    "postgresql": (
        "ALTER TABLE memory_searchentry ADD COLUMN lexemes tsvector "
        "GENERATED ALWAYS AS (array_to_tsvector(string_to_array(words, ' '))) STORED",
        "CREATE INDEX memory_searchtext ON memory_searchentry USING gin (lexemes)",
    ),
}
_DROP = {
    "sqlite": (
        "DROP TRIGGER memory_searchtext_added",
        "DROP TRIGGER memory_searchtext_removed",
        "DROP TABLE memory_searchtext",
    ),
    "postgresql": ("ALTER TABLE memory_searchentry DROP COLUMN lexemes",),
}


def create(_apps: object, editor: Any) -> None:
    try:
        for statement in _CREATE[editor.connection.vendor]:
            editor.execute(statement)
    except OperationalError as error:
        if "no such module" not in str(error):
            raise
        raise SidegraphError(
            "This Python's SQLite was built without FTS5.",
            fix="Install Sidegraph with another Python, or name PostgreSQL in SIDEGRAPH_DATABASE_URL.",
        ) from None


def drop(_apps: object, editor: Any) -> None:
    for statement in _DROP[editor.connection.vendor]:
        editor.execute(statement)


def remake_in_sqlite(cursor: Any) -> None:
    """From the entries, which stay. A damaged FTS5 table can refuse to be dropped, so it is struck out."""
    cursor.execute("PRAGMA writable_schema=ON")
    try:
        cursor.execute("DELETE FROM sqlite_master WHERE name = 'memory_searchtext'")
    finally:
        cursor.execute("PRAGMA writable_schema=RESET")
    for part in ("data", "idx", "config"):
        cursor.execute(f"DROP TABLE IF EXISTS memory_searchtext_{part}")
    cursor.execute(_CREATE["sqlite"][0])
    refill_in_sqlite(cursor)


def refill_in_sqlite(cursor: Any) -> None:
    cursor.execute("INSERT INTO memory_searchtext (memory_searchtext) VALUES ('rebuild')")


def scope(slug: str, *, is_file: bool = False) -> str:
    """A term that all of a repository's records have, or all of its files, and that no text can hold."""
    return f"¤{'f' if is_file else 'r'}{hashlib.sha256(slug.encode()).hexdigest()[:12]}"


def in_title(term: str) -> str:
    return f"§{term}"


def matching(
    slug: str,
    query: Query,
    most: int,
    *,
    is_file: bool = False,
    within: Any,
) -> list[tuple[str, str]]:
    """The subject and content of the latest entries that match, `within` some records or files' entries."""
    groups = [[scope(slug, is_file=is_file)], *query]
    if connection.vendor == "sqlite":
        typed = " AND ".join("(" + " OR ".join(f'"{term}"' for term in group) + ")" for group in groups)
        # CROSS JOIN keeps the index as the outer loop, which ends at the limit however many entries match.
        source = "memory_searchtext CROSS JOIN memory_searchentry entry ON entry.id = memory_searchtext.rowid"
        condition, order = "memory_searchtext MATCH %s", "memory_searchtext.rowid"
    else:
        typed = " & ".join("(" + " | ".join(f"'{term}'" for term in group) + ")" for group in groups)
        source, condition, order = "memory_searchentry entry", "entry.lexemes @@ %s::tsquery", "entry.id"
    # Tied to the outer row, so that the filters are tried on the matches alone.
    tied = within.order_by().filter(pk=RawSQL("entry.id" if is_file else "entry.subject", ()))
    try:
        filters, parameters = tied.values("pk").query.sql_with_params()
    except EmptyResultSet:
        return []
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT entry.subject, entry.content FROM {source} WHERE {condition} AND EXISTS ({filters}) "
            f"ORDER BY {order} DESC LIMIT %s",
            [typed, *parameters, most],
        )
        return list(cursor.fetchall())
