"""Copies of a store's files, taken before a bulk change. They lie in the checkout's private folder."""

import os
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from memory import limits, system
from memory.errors import StoreUnavailable
from memory.store import config, encoding, marker, packs, times
from memory.store.discovery import private_folder
from memory.store.encoding import Damaged
from memory.store.layout import PACK_SUFFIXES, SUFFIXES, Key, Project
from memory.store.secrets import redacted

# So many automatic ones, and as many that a person asked for.
KEPT = 10
_ABOUT = "snapshot.json"
_FILES = "files"
_UNFINISHED = ".unfinished"
_TOP_FILES = ("format", ".gitignore", ".gitattributes", config.FILE, marker.STAMPING)
_REASON_CHARACTERS = 200


class Snapshot(NamedTuple):
    folder: Path
    taken_at: datetime
    reason: str
    is_manual: bool
    file_count: int
    unread: list[str]  # What the store held and could not be copied. A restore leaves these alone.

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def store(self) -> Path:
        return self.folder / _FILES


class Contents(NamedTuple):
    files: dict[str, bytes]  # By their paths from the store.
    unread: list[str]


def take(project: Project, reason: str, *, is_manual: bool = False) -> Snapshot:
    """Raises StoreUnavailable, so that no bulk change goes ahead unprotected.

    If the store is as the newest snapshot has it, that one serves, and no older one is pushed out.
    """
    try:
        with system.locked(project.store):
            now, earlier = contents_of(project.store), listed(project)
            last = contents_of(earlier[0].store).files if earlier else {}
            if earlier and not is_manual and now == (last, earlier[0].unread):
                return earlier[0]
            same = {path: earlier[0].store / path for path in last if now.files.get(path) == last[path]}
            taken = _write(
                _folder(project), now, same, reason, is_manual, next_moment(each.taken_at for each in earlier)
            )
            for old in [each for each in earlier if each.is_manual == is_manual][KEPT - 1 :]:
                shutil.rmtree(old.folder, ignore_errors=True)
            return taken
    except OSError as error:
        raise StoreUnavailable(
            f"No snapshot could be written in {_folder(project)}: {error.strerror}.",
            fix="The store is unchanged. Remove the cause, and try again.",
        ) from None


def next_moment(earlier: Iterable[datetime]) -> datetime:
    """Now, unless the clock has gone back: a new snapshot must not pass for the oldest, and be removed."""
    return max([times.now(), *(moment + timedelta(microseconds=1) for moment in earlier)])


def listed(project: Project) -> list[Snapshot]:
    """Newest first."""
    found = (_read(file) for file in _folder(project).glob(f"[0-9]*/{_ABOUT}"))
    return sorted(filter(None, found), key=lambda snapshot: snapshot.name, reverse=True)


def contents_of(store: Path) -> Contents:
    """A store's own files. The peer's cache, temporary files and strangers' folders are not among them."""
    contents = Contents({}, [])
    for path in _paths(store):
        try:
            contents.files[path] = encoding.read_bytes(f"{store}/{path}", limits.PACK_FILE_BYTES)
        except Damaged:
            contents.unread.append(path)
    return contents


def blank(project: Project, keys: Collection[Key], without: Callable[[Any], Any]) -> None:
    """Pass every kept copy of these objects through `without`, so that no restore brings a secret back."""
    for snapshot in listed(project):
        for file in (snapshot.store / key.path for key in keys):
            with suppress(Damaged):
                value = encoding.parse(encoding.read_text(file))
                if (blanked := without(value)) != value:
                    system.replace_file(file, encoding.serialise(blanked).encode())
        for folder in PACK_SUFFIXES:
            for file in (snapshot.store / folder).glob("*"):
                with suppress(Damaged):
                    _blank_pack(file, f"{folder}/{file.name}", keys, without)


def _blank_pack(file: Path, path: str, keys: Collection[Key], without: Callable[[Any], Any]) -> None:
    content = encoding.read_bytes(file, limits.PACK_FILE_BYTES)
    text = before = encoding.decode(content)
    if not any(key.id in text for key in keys):
        return
    for key, copy in packs.split(path, content)[0]:
        if key in keys and (blanked := without(value := encoding.parse(copy.line))) != value:
            text = text.replace(copy.line, packs.line_of(blanked, in_shard=copy.in_shard))
    if text != before:
        system.replace_file(file, text.encode())


def _folder(project: Project) -> Path:
    return Path(private_folder(str(project.root), str(project.store)), "snapshots")


def _paths(store: Path) -> Iterator[str]:
    yield from (name for name in _TOP_FILES if os.path.lexists(store / name))
    for folder in SUFFIXES:
        with suppress(FileNotFoundError, NotADirectoryError):
            names = sorted(entry.name for entry in os.scandir(store / folder))
            yield from (f"{folder}/{name}" for name in names if not name.endswith(".tmp"))


def _write(
    top: Path, contents: Contents, same: Mapping[str, Path], reason: str, is_manual: bool, now: datetime
) -> Snapshot:
    """It takes its name last, so a killed process leaves no half snapshot in the list."""
    unfinished = top / _UNFINISHED
    shutil.rmtree(unfinished, ignore_errors=True)
    top.mkdir(mode=0o700, parents=True, exist_ok=True)
    reason = redacted(encoding.storable(" ".join(reason.split())))[:_REASON_CHARACTERS]
    about = {"taken_at": times.write(now), "reason": reason, "manual": is_manual}
    about |= {"files": len(contents.files), "unread": contents.unread}
    try:
        for folder in {"", *(path.rpartition("/")[0] for path in contents.files)}:
            (unfinished / _FILES / folder).mkdir(parents=True, exist_ok=True)
        for path, content in contents.files.items():
            _copy(unfinished / _FILES / path, content, same.get(path))
        system.replace_file(unfinished / _ABOUT, encoding.serialise(about).encode(), durable=True)
        folder_taken = unfinished.rename(top / f"{now:%Y%m%dT%H%M%S.%f}")
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)
    return Snapshot(folder_taken, now, reason, is_manual, len(contents.files), contents.unread)


def _copy(file: Path, content: bytes, twin: Path | None) -> None:
    """Snapshots share the files that did not change. None is shared with the store, which people edit."""
    if twin:
        with suppress(OSError):
            file.hardlink_to(twin)
            return
    file.write_bytes(content)


def _read(file: Path) -> Snapshot | None:
    try:
        about = encoding.parse(encoding.read_text(file))
        facts = str(about["reason"]), bool(about["manual"]), int(about["files"]), list(about["unread"])
        return Snapshot(file.parent, times.read(about["taken_at"]), *facts)
    except (Damaged, KeyError, TypeError, ValueError):
        return None
