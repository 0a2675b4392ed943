"""Folding the log of what was delivered into rows."""

import json
import secrets
import time
from collections import Counter
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from django.db import connection, transaction

from memory import system
from memory.errors import StoreUnavailable
from memory.models import FoldedLog, Repository, Usage
from memory.models.usage import KEPT_DAYS
from memory.store import times, usage
from memory.store.encoding import Damaged, storable
from memory.store.fields import Fields
from memory.store.secrets import redacted

# A writer that opened the log before it was set aside may still add its line, so the file is kept this long.
LINGER_SECONDS = 60
_PATIENCE_SECONDS = 0.25
_LISTS = {"records": Usage.Kind.RECORD, "files": Usage.Kind.FILE, "bare": Usage.Kind.BARE}

_Tally = Counter[tuple[str, str, date, str, str]]  # By kind, subject, day, route and session.


def fold(repository: Repository) -> None:
    """Count each line of the log once. If another process is at it, or the log is out of reach, it waits."""
    log = Path(usage.log_file(repository.root, repository.store))
    with suppress(OSError, StoreUnavailable):
        if not (log.exists() or _set_aside(log)):
            return
        with system.locked(log.parent, patience=_PATIENCE_SECONDS):
            with suppress(FileNotFoundError, PermissionError):
                log.rename(log.with_name(f"{log.name}.{int(time.time())}.{secrets.token_hex(8)}"))
            for file in _set_aside(log):
                _fold_file(repository, file)


def _set_aside(log: Path) -> list[Path]:
    return sorted(log.parent.glob(f"{log.name}.[0-9]*.*"))


def _fold_file(repository: Repository, file: Path) -> None:
    is_complete = abs(time.time() - int(file.name.split(".")[-2])) > LINGER_SECONDS
    marks = FoldedLog.objects.filter(repository=repository, name=file.name)
    offset = marks.values_list("offset", flat=True).first() or 0
    with file.open("rb") as stream:
        stream.seek(offset)
        lines, newline, _ = stream.read().rpartition(b"\n")
    if newline:
        with transaction.atomic():
            _add(repository, _tally(lines.split(b"\n")))
            FoldedLog(name=file.name, repository=repository, offset=offset + len(lines) + 1).save()
    if is_complete:
        file.unlink()
        marks.delete()


def _tally(lines: list[bytes]) -> _Tally:
    tally: _Tally = Counter()
    for line in lines:
        # A writer that died left half a line, and the next one's entry follows it with no break.
        with suppress(Damaged, ValueError, OverflowError, OSError, RecursionError):
            entry = Fields(json.loads(line[max(0, line.rfind(b'{"at": ')) :]))
            day = datetime.fromtimestamp(entry.number("at"), UTC).date()
            occasion = (day, entry.filled("route")[:32], entry.text("session")[:64])
            subjects = {(kind, text) for name, kind in _LISTS.items() for text in entry.texts(name)}
            tally.update((kind.value, text, *occasion) for kind, text in {(Usage.Kind.CALL, ""), *subjects})
    return tally


def _add(repository: Repository, tally: _Tally) -> None:
    table, as_day = Usage._meta.db_table, connection.ops.adapt_datefield_value
    columns = "repository_id, kind, subject, day, route, session"
    rows = [
        (repository.pk, kind, storable(redacted(subject))[:500], as_day(day), route, session, count)
        for (kind, subject, day, route, session), count in tally.items()
    ]
    with connection.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {table} ({columns}, count) VALUES (%s, %s, %s, %s, %s, %s, %s) "
            f"ON CONFLICT ({columns}) DO UPDATE SET count = {table}.count + excluded.count",
            rows,
        )
    Usage.objects.filter(repository=repository, day__lte=times.now().date() - timedelta(KEPT_DAYS)).delete()
