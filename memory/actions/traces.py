"""Removing a secret from what this machine derived from the store, once the files no longer hold it."""

import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from django.db import connection

from memory import system
from memory.models import Embedding, PendingChange, Record, Repository, SearchBacklog
from memory.store import blanking
from memory.store.discovery import SHELF, private_folder
from memory.store.secrets import BLANK
from memory.sync import full_text, search_index


def erase(repository: Repository, secrets: Collection[str]) -> list[str]:
    """Returns the files that still hold one, and that are not ours to change."""
    escaped = {json.dumps(text, ensure_ascii=ascii)[1:-1] for text in secrets for ascii in (True, False)}
    spellings = {*secrets, *escaped}
    needles = [text.encode("utf-8", "backslashreplace") for text in sorted(spellings, key=len, reverse=True)]
    _erase_private(Path(private_folder(repository.root, repository.store)), needles)
    _erase_pending(repository, spellings)
    _erase_from_search()
    database = _erase_freed_pages()
    set_aside = database.parent.glob(f"{database.name}*") if database else ()
    files = (*_files_under(repository.store_path), *set_aside) if needles else ()
    return sorted(str(file) for file in files if any(map(_content(file).__contains__, needles)))


def _files_under(folder: Path) -> Iterator[Path]:
    return (
        file for file in folder.rglob("*") if ".git" not in file.relative_to(folder).parts and file.is_file()
    )


def _content(file: Path) -> bytes:
    with suppress(OSError):
        return file.read_bytes()
    return b""


def _erase_private(folder: Path, needles: list[bytes]) -> None:
    # A text in the hooks' answers may be cut in the middle of a secret, so searching them is not enough.
    if (cache := folder / SHELF).is_dir():
        with system.locked(cache):
            for file in list(_files_under(cache)):
                file.unlink(missing_ok=True)
    for file in _files_under(folder):
        blanked = content = _content(file)
        for needle in needles:
            blanked = blanked.replace(needle, BLANK.encode())
        if blanked != content:
            file.write_bytes(blanked)


def _erase_pending(repository: Repository, spellings: Collection[str]) -> None:
    for pending in repository.pending_changes.values("pk", "summary", "files", "saved"):
        blanked = blanking.with_texts(pending, lambda text: blanking.blank(text, spellings))
        if blanked != pending:
            PendingChange.objects.filter(pk=blanked.pop("pk")).update(**blanked)


def _erase_from_search() -> None:
    """An index keeps a record's old words until the next search, and other checkouts' indexes too."""
    behind = SearchBacklog.objects.values("repository")
    for repository in Repository.objects.filter(searchindex__isnull=False, pk__in=behind):
        search_index.of_records(repository)
    Embedding.objects.exclude(text_digest__in=Record.objects.values("text_digest")).delete()
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            # FTS5 deletes a term by writing it once more, with a mark.
            full_text.refill_in_sqlite(cursor)


def _erase_freed_pages() -> Path | None:
    """SQLite keeps a deleted row's bytes until it writes the file anew. Returns that file."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return None
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    # Reading the file beside an open connection would drop that connection's locks.
    connection.close()
    return Path(connection.settings_dict["NAME"])
