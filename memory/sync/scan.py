"""Which of the store's files differ from what the mirror last saw. Reads no file, and writes nothing."""

import os
import time
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from memory import system
from memory.errors import StoreUnavailable
from memory.models import Repository, StoreFile
from memory.store.encoding import storable
from memory.store.layout import PACK_SUFFIXES, SUFFIXES
from memory.sync.tables import select

# Marks a folder's stamp that our own write made, too recently to rule out another write in the same tick.
OURS = "ours:"


# What another process saw a moment ago, for the next scan: by folder, its stamp and those of its files.
_glimpses: dict[str, tuple[str, dict[str, str]]] = {}


@dataclass
class Scan:
    began: int = field(default_factory=time.time_ns)
    # By path from the store. A file that is gone has the stamp MISSING.
    stamps: dict[str, str] = field(default_factory=dict)
    folders: dict[str, str] = field(default_factory=dict)


def scan(repository: Repository, *, everything: bool = False, paths: Collection[str] = ()) -> Scan:
    """Look into the folders that were touched, and at `paths`; or at every file.

    Git and our writer replace files, which touches their folder. An editor that saves in place does not.
    """
    found, listed = Scan(), set()
    for folder in SUFFIXES:
        stamp = system.stamp(f"{repository.store}/{folder}")
        remembered = repository.store_marks.get(folder, system.MISSING)
        trusted = stamp == remembered or (remembered == OURS + stamp and _counts_agree(repository, folder))
        # Packs are few, and any of them can hold a record of the answer.
        if not trusted or (stamp != system.MISSING and (everything or folder in PACK_SUFFIXES)):
            listed.add(folder)
            _compare(found, folder, _stamps_in(repository, folder), dict(_known(repository, folder)))
        mark = system.settled(stamp, found.began)
        if mark != remembered and (mark != system.UNSETTLED or folder in listed):
            found.folders[folder] = mark
    _compare_paths(repository, found, (path for path in paths if path.partition("/")[0] not in listed))
    return found


def take_glimpse(folders: dict[str, tuple[str, dict[str, str]]]) -> None:
    """Spare the next scan most of its time. A folder that has been touched since is looked at again."""
    _glimpses.update(folders)


def _known(repository: Repository, folder: str) -> Iterable[tuple[str, str]]:
    return select(StoreFile, ("name", "stamp"), "folder", [folder], repository=repository.pk)


def _compare(found: Scan, folder: str, on_disk: dict[str, str], known: dict[str, str]) -> None:
    for name, _ in on_disk.items() ^ known.items():
        stamp = on_disk.get(name, system.MISSING)
        if stamp != known.get(name, system.MISSING):
            found.stamps[f"{folder}/{name}"] = stamp


def _compare_paths(repository: Repository, found: Scan, paths: Iterable[str]) -> None:
    names = defaultdict(set)
    for path in paths:
        folder, _, name = path.partition("/")
        if folder in SUFFIXES:
            names[folder].add(name)
    for folder, wanted in names.items():
        known = select(StoreFile, ("name", "stamp"), "name", wanted, repository=repository.pk, folder=folder)
        on_disk = {name: system.stamp(f"{repository.store}/{folder}/{name}") for name in wanted}
        _compare(found, folder, on_disk, dict(known))


def _names(repository: Repository, folder: str) -> list[str]:
    try:
        names = os.listdir(f"{repository.store}/{folder}")  # noqa: PTH208  Paths cost too much by the thousand.
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        # Reading this as "empty" would drop every record in it.
        raise StoreUnavailable(
            f"{repository.store}/{folder} cannot be read: {error.strerror}.",
            fix="Give yourself access to it.",
        ) from None
    return _store_files(names, folder)


def _store_files(names: list[str], folder: str) -> list[str]:
    suffix, joined = SUFFIXES[folder], "/".join(("", *names, ""))
    if joined.isascii() and "/." not in joined and joined.count(f"{suffix}/") == len(names):
        return names
    # Names with a leading dot are editors' locks and macOS's resource forks.
    return [
        name for name in names if name.lower().endswith(suffix) and name[0] != "." and storable(name) == name
    ]


def _stamps_in(repository: Repository, folder: str) -> dict[str, str]:
    path = f"{repository.store}/{folder}"
    stamp, glimpsed = _glimpses.pop(path, (system.UNSETTLED, {}))
    if stamp == system.stamp(path):
        wanted = _store_files(list(glimpsed), folder)
        return glimpsed if len(wanted) == len(glimpsed) else {name: glimpsed[name] for name in wanted}
    return system.stamps_in(path, _names(repository, folder))


def _counts_agree(repository: Repository, folder: str) -> bool:
    return (
        len(_names(repository, folder))
        == StoreFile.objects.filter(repository=repository, folder=folder).count()
    )
