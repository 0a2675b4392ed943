"""What differs between operating systems: locks, durable folders, and how a changed file is noticed."""

import hashlib
import os
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from memory.errors import StoreUnavailable

LOCK_PATIENCE_SECONDS = 120.0
MISSING = "missing"
# Never equal to a real stamp, so the file is read again next time.
UNSETTLED = ""

_SECOND = 1_000_000_000
_held = threading.local()

if sys.platform == "win32":
    import msvcrt

    def _open_lock(folder: Path) -> int:
        name = hashlib.sha256(os.fsencode(folder)).hexdigest()[:32]
        return os.open(Path(tempfile.gettempdir(), f"sidegraph-{name}.lock"), os.O_CREAT | os.O_RDWR)

    def _take(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

    def flush_folder(folder: Path) -> None:
        """Windows cannot open a folder; NTFS journals its renames."""

else:
    import fcntl

    def _open_lock(folder: Path) -> int:
        # Locking the folder itself leaves no file behind, and works where nothing can be written.
        return os.open(folder, os.O_RDONLY)

    def _take(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)

    def flush_folder(folder: Path) -> None:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def locked(folder: Path, *, patience: float = LOCK_PATIENCE_SECONDS) -> Iterator[None]:
    """Hold a folder against other threads and processes. Re-entrant, and released if the process dies."""
    folder = folder.resolve()
    mine: set[Path] = _held.__dict__.setdefault("folders", set())
    if folder in mine:
        yield
        return
    descriptor = _open_lock(folder)
    try:
        deadline = time.monotonic() + patience
        while True:
            try:
                _take(descriptor)
                break
            except (BlockingIOError, PermissionError):
                if time.monotonic() > deadline:
                    raise StoreUnavailable(
                        f"Another Sidegraph process has held {folder} for {patience:g} seconds.",
                        fix="Let it finish, or end it, and try again.",
                    ) from None
                time.sleep(0.005)
        mine.add(folder)
        yield
    finally:
        mine.discard(folder)
        os.close(descriptor)


def stamp_of(status: os.stat_result) -> str:
    # Twice as fast as an f-string, and a sync makes one for each file.
    return "%x.%x.%x.%x" % (status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino)  # noqa: UP031


def stamp(path: str | Path) -> str:
    """A value that changes when the file, or a folder's list of names, does."""
    try:
        return stamp_of(os.stat(path))  # noqa: PTH116  A Path costs more than the call, on a hot path.
    except (OSError, ValueError):
        return MISSING


def stamps_in(folder: str, names: list[str]) -> dict[str, str]:
    """The stamps of many files of one folder. With the folder open, its path is not walked for each."""
    if names and os.stat in os.supports_dir_fd:
        with suppress(OSError), ExitStack() as opened:
            descriptor = os.open(folder, os.O_RDONLY)
            opened.callback(os.close, descriptor)
            return {name: stamp_of(os.stat(name, dir_fd=descriptor)) for name in names}
    return {name: stamp(f"{folder}/{name}") for name in names}


def settled(stamp: str, seen_at: int) -> str:
    """The stamp to remember for a file that was looked at from `seen_at` (nanoseconds) on.

    A second write within one tick of the file system's clock can leave the stamp unchanged, so, as in
    git, a stamp that recent is not trusted.
    """
    if stamp in (MISSING, UNSETTLED):
        return stamp
    for field in stamp.split(".", 2)[:2]:
        moment = int(field, 16)
        tick = 2 * _SECOND if moment % _SECOND == 0 else _SECOND // 50
        if seen_at - tick < moment < time.time_ns() + tick:
            return UNSETTLED
    return stamp
