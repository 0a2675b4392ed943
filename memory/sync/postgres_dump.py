"""Our tables on PostgreSQL as a zip of COPY output, which needs no `pg_dump` of the server's version."""

import json
import os
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from django.apps import apps
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder

from memory.errors import SidegraphError

_ABOUT = "snapshot.json"
_CHUNK_BYTES = 1 << 20


def write(file: Path) -> None:
    """All tables as of one moment, while the site goes on working."""
    about: dict[str, Any] = {"tables": {}, "sequences": {}}
    is_outermost = not connection.in_atomic_block
    with file.open("wb") as stream:
        with transaction.atomic(), connection.cursor() as cursor, ZipFile(stream, "w") as archive:
            if is_outermost:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            about["migrations"] = sorted(MigrationRecorder(connection).applied_migrations())
            for table in _our_tables():
                columns = about["tables"][table] = _stored_columns(cursor, table)
                with (
                    connection.wrap_database_errors,
                    cursor.copy(f"COPY {_listed(table, columns)} TO STDOUT") as rows,
                    archive.open(f"{table}.tsv", "w", force_zip64=True) as member,
                ):
                    member.writelines(rows)
                about["sequences"][table] = _sequences(cursor, table)
            archive.writestr(_ABOUT, json.dumps(about))
        stream.flush()
        os.fsync(stream.fileno())


def load(file: Path) -> None:
    """In one transaction: the tables as that release's migrations make them, and then their rows."""
    with ZipFile(file) as archive, transaction.atomic(), connection.cursor() as cursor:
        if _ABOUT not in archive.namelist():
            raise BadZipFile(f"{file} is not a snapshot")
        about = json.loads(archive.read(_ABOUT))
        if tables := _our_tables():
            cursor.execute(f"DROP TABLE {', '.join(map(_quoted, tables))}")
        _migrate_to({(app, name) for app, name in about["migrations"]})
        cursor.execute("SET CONSTRAINTS ALL IMMEDIATE")  # TRUNCATE refuses while checks are pending.
        cursor.execute(f"TRUNCATE {', '.join(map(_quoted, about['tables']))}")
        cursor.execute("SET CONSTRAINTS ALL DEFERRED")
        for table, columns in about["tables"].items():
            with (
                connection.wrap_database_errors,
                archive.open(f"{table}.tsv") as member,
                cursor.copy(f"COPY {_listed(table, columns)} FROM STDIN") as rows,
            ):
                while chunk := member.read(_CHUNK_BYTES):
                    rows.write(chunk)
            for column, value in about["sequences"][table].items():
                sql = "SELECT setval(pg_get_serial_sequence(%s, %s), %s)"
                cursor.execute(sql, [_quoted(table), column, value])


def _migrate_to(applied: set[tuple[str, str]]) -> None:
    executor = MigrationExecutor(connection)
    if unknown := sorted(applied - executor.loader.graph.nodes.keys()):
        raise SidegraphError(
            f"The snapshot is of a newer release, which has the migration {'.'.join(unknown[0])}.",
            fix="Restore it with that release. Nothing was changed.",
        )
    everything = executor.migration_plan(executor.loader.graph.leaf_nodes(), clean_start=True)
    plan = [step for step in everything if (step[0].app_label, step[0].name) in applied]
    executor.migrate(sorted(applied), plan=plan)


def _our_tables() -> list[str]:
    """By their prefixes, since an earlier release had other models. A stranger's tables are left alone."""
    prefixes = ("django_", *(f"{app.label}_" for app in apps.get_app_configs()))
    return [table for table in connection.introspection.table_names() if table.startswith(prefixes)]


def _stored_columns(cursor: Any, table: str) -> list[str]:
    """COPY refuses a generated column, which the server fills again."""
    cursor.execute(
        "SELECT attname FROM pg_attribute WHERE attrelid = %s::regclass "
        "AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum",
        [_quoted(table)],
    )
    return [name for (name,) in cursor.fetchall()]


def _sequences(cursor: Any, table: str) -> dict[str, int]:
    last = {}
    for sequence in connection.introspection.get_sequences(cursor, table):
        cursor.execute(f"SELECT last_value FROM {_quoted(sequence['name'])}")
        last[sequence["column"]] = cursor.fetchone()[0]
    return last


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _listed(table: str, columns: list[str]) -> str:
    return f"{_quoted(table)} ({', '.join(map(_quoted, columns))})"
