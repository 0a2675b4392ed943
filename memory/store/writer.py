"""Writing several files as one durable step. The caller holds the store's lock."""

import errno
import os
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from memory import progress, system
from memory.store.layout import Folder

_PREFIX = ".writing-"
_MOST_SEALED = 50

# By name, the folders that nobody else touched meanwhile: the stamp before, and a trusted one after.
Sealed = dict[str, tuple[str, str]]

_thread = threading.local()


def changes_made() -> int:
    """A count that grows whenever this thread changes a store."""
    return int(getattr(_thread, "changes", 0))


def write(store: Path, files: Mapping[str, str]) -> Sealed:
    """Write {path in the store: text}, landing the files in the order given. Raises OSError.

    Every file is on disk before the first takes its name, so a full disk changes nothing, and no file is
    ever seen half written. Callers put a record's own file last: a process that dies on the way leaves
    only files that nothing refers to.
    """
    return write_steps(store, list(files.items()))


def write_steps(store: Path, files: Sequence[tuple[str, str]]) -> Sealed:
    """The same, where a path may come twice."""
    if not files:
        return {}
    staged: dict[Path, Path] = {}  # By temporary name.
    try:
        _sweep(store)
        with progress.step("Writing the store") as report:
            for number, (path, text) in enumerate(files):
                report(number, len(files))
                # `*.tmp` is in the store's .gitignore.
                temporary = store / f"{_PREFIX}{number}.tmp"
                staged[temporary] = store / path
                with temporary.open("xb") as stream:
                    stream.write(text.encode())
                    stream.flush()
                    os.fsync(stream.fileno())
        for folder in {file.parent for file in staged.values()}:
            _prepare(folder)
        _thread.changes = changes_made() + 1
        return _land(staged)
    finally:
        for temporary in staged:
            with suppress(OSError):
                temporary.unlink()


def remove(store: Path, files: Mapping[str, bytes]) -> list[str]:
    """Remove {path in the store: content}, and return those that stay because they hold something else.

    An editor or git takes no lock of ours. Raises OSError.
    """
    changed = []
    for path, content in files.items():
        with suppress(FileNotFoundError):
            if (store / path).read_bytes() == content:
                (store / path).unlink()
                _thread.changes = changes_made() + 1
            else:
                changed.append(path)
    for folder in {(store / path).parent for path in files}:
        system.flush_folder(folder)
    return changed


def _sweep(store: Path) -> None:
    """Remove what a killed writer left. No other writer is running."""
    for leftover in store.glob(f"{_PREFIX}*.tmp"):
        leftover.unlink()


def _prepare(folder: Path) -> None:
    if not folder.is_dir():
        folder.mkdir()
        system.flush_folder(folder.parent)
    _check_access(folder)


def check_writable(store: Path) -> None:
    """Raises OSError unless every folder that we write to can be written."""
    for folder in (store, *(store / name for name in Folder)):
        if folder.exists():
            _check_access(folder)


def _check_access(folder: Path) -> None:
    if not os.access(folder, os.W_OK | os.X_OK):
        raise PermissionError(errno.EACCES, "it is read-only", str(folder))


def _land(staged: Mapping[Path, Path]) -> Sealed:
    unflushed: Path | None = None
    sealed: Sealed = {}
    for temporary, file in staged.items():
        # Flushing each folder before the next keeps the order through a power cut.
        if unflushed and unflushed != file.parent:
            system.flush_folder(unflushed)
        before = system.stamp(file.parent)
        temporary.replace(file)
        if len(staged) <= _MOST_SEALED:
            first, last = sealed.get(file.parent.name, (before, before))
            sealed[file.parent.name] = first, system.seal(file.parent) if last == before else system.UNSETTLED
        unflushed = file.parent
    if unflushed:
        system.flush_folder(unflushed)
    return {folder: stamps for folder, stamps in sealed.items() if stamps[1] != system.UNSETTLED}
