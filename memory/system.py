"""What differs between operating systems: folders, locks, processes, and how a changed file is noticed.

The tool hook imports this before every tool call, so it avoids `pathlib`, `typing` and `threading`.
"""

from __future__ import annotations

import os
import sys
import time
from _thread import get_ident
from contextlib import ExitStack, contextmanager, suppress

from memory.errors import LockHeld

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from pathlib import Path
    from subprocess import Popen
    from typing import Any

# How long this process waits for a lock. A hook, which must not keep its host waiting, lowers it.
LOCK_PATIENCE_SECONDS = 120.0
MISSING = "missing"
# Never equal to a real stamp, so the file is read again next time.
UNSETTLED = ""
# Elsewhere there is no fork, or the system's own libraries do not survive one.
FORKS_SAFELY = sys.platform == "linux"
# For `os.open`: a named pipe must not hang the reader, and Windows must not change line ends.
READ_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
NO_FOLLOW: int = getattr(os, "O_NOFOLLOW", 0)

_SET_PARENT_DEATH_SIGNAL = 1
_SECOND = 1_000_000_000
_held: set[tuple[int, str]] = set()  # Each folder with the thread that holds it.

if sys.platform == "win32":
    import hashlib
    import msvcrt
    import tempfile

    OWN_GROUP: dict[str, Any] = {"creationflags": 0x200}  # CREATE_NEW_PROCESS_GROUP
    STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGBREAK")

    def kill_group(child: Popen[bytes]) -> None:
        child.kill()

    def leave_group() -> None:
        """Windows gives a process its group when it starts, for good."""

    def unprivileged_user() -> tuple[int, int] | None:
        return None

    def _open_lock(folder: str) -> int:
        name = hashlib.sha256(os.fsencode(folder)).hexdigest()[:32]
        return os.open(f"{tempfile.gettempdir()}/sidegraph-{name}.lock", os.O_CREAT | os.O_RDWR)

    def _take(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

    def flush_folder(folder: Path) -> None:
        """Windows cannot open a folder; NTFS journals its renames."""

    def changed_at(status: os.stat_result) -> int:
        return max(status.st_mtime_ns, status.st_ctime_ns)

    def seal(folder: Path) -> str:
        """Here the time of modification is all that tells of a change, so it is left alone."""
        return UNSETTLED

else:
    import fcntl

    # For `Popen`: no terminal to prompt on, out of reach of Ctrl-C, and one group for `kill_group` to end.
    OWN_GROUP: dict[str, Any] = {"start_new_session": True}
    STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP")

    def kill_group(child: Popen[bytes]) -> None:
        """End a child that was started with OWN_GROUP, and whatever it started. Raises OSError."""
        import signal

        os.killpg(child.pid, signal.SIGKILL)

    def leave_group() -> None:
        with suppress(OSError):
            os.setsid()

    def unprivileged_user() -> tuple[int, int] | None:
        """For root, the user and group under which to run a server that refuses root. Else None."""
        if os.geteuid() != 0:
            return None
        import pwd

        user = pwd.getpwnam("nobody")
        return user.pw_uid, user.pw_gid

    def _open_lock(folder: str) -> int:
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

    def changed_at(status: os.stat_result) -> int:
        """Unlike the time of modification, no program can set this."""
        return status.st_ctime_ns

    def seal(folder: Path) -> str:
        """A stamp that any later change alters, even in this tick of the clock; else UNSETTLED.

        The folder is given a time just past, which no change could give it.
        """
        moment = time.time_ns() - _SECOND - int.from_bytes(os.urandom(3))
        with suppress(OSError):
            os.utime(folder, ns=(moment, moment))
            if (status := os.stat(folder)).st_mtime_ns == moment:
                return stamp_of(status)
        return UNSETTLED


def ending_with_parent(stop_signal: int) -> Callable[[], object] | None:
    """A `preexec_fn` with which, on Linux, even a parent that is killed leaves no child behind."""
    if sys.platform != "linux":
        return None
    import ctypes

    prctl = ctypes.CDLL(None).prctl
    return lambda: prctl(_SET_PARENT_DEATH_SIGNAL, int(stop_signal))


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def has_desktop() -> bool:
    return sys.platform in ("darwin", "win32") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def descriptors_folder() -> str | None:
    """Where another process can open this one's files by number, if the system has such a place."""
    folder = f"/proc/{os.getpid()}/fd"
    return folder if os.path.isdir(folder) else None


def home_folder() -> str:
    """The folder for what is private to this machine. It may not exist yet."""
    if chosen := os.environ.get("SIDEGRAPH_HOME"):
        return os.path.abspath(os.path.expanduser(chosen))
    import platformdirs

    return platformdirs.user_data_dir("sidegraph-site", appauthor=False)


@contextmanager
def locked(folder: Path | str, *, patience: float | None = None) -> Iterator[None]:
    """Hold a folder against other threads and processes. Re-entrant, and released if the process dies."""
    hold = get_ident(), os.path.realpath(folder)
    if hold in _held:
        yield
        return
    patience = LOCK_PATIENCE_SECONDS if patience is None else patience
    descriptor = _open_lock(hold[1])
    try:
        deadline = time.monotonic() + patience
        while True:
            try:
                _take(descriptor)
                break
            except (BlockingIOError, PermissionError):
                if time.monotonic() > deadline:
                    raise LockHeld(
                        f"Another Sidegraph process has held {hold[1]} for {patience:g} seconds.",
                        fix="Let it finish, or end it, and try again.",
                    ) from None
                time.sleep(0.005)
        _held.add(hold)
        yield
    finally:
        _held.discard(hold)
        os.close(descriptor)


def stamp_of(status: os.stat_result) -> str:
    # Twice as fast as an f-string, and a sync makes one for each file.
    return "%x.%x.%x.%x" % (status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino)  # noqa: UP031


def replace_file(path: str | Path, content: bytes, *, mode: int | None = None, durable: bool = False) -> None:
    """By renaming, so that a reader sees the old content or the new, even on a full disk. Raises OSError."""
    folder, name = os.path.split(path)
    temporary = os.path.join(folder, f".{name}.{os.urandom(8).hex()}.tmp")
    try:
        with open(temporary, "xb") as stream:
            if mode is not None:
                os.chmod(temporary, mode)
            stream.write(content)
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        os.replace(temporary, path)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(temporary)


def stamp(path: str | Path) -> str:
    """A value that changes when the file, or a folder's list of names, does."""
    try:
        return stamp_of(os.stat(path))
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
    modified, changed, _ = stamp.split(".", 2)
    is_recent = _is_since(int(modified, 16), seen_at) or _is_since(int(changed, 16), seen_at)
    return UNSETTLED if is_recent else stamp


def changed_since(path: str, moment: int) -> bool:
    """Whether a file, or a folder's list of names, may have changed since `moment`. False if it is absent."""
    try:
        return _is_since(changed_at(os.stat(path)), moment)
    except (OSError, ValueError):
        return False


def any_changed_in(folder: str, moment: int) -> bool:
    """`changed_since` for all of a folder's files, at the cost of little more than a `stat` of each."""
    # A listing by descriptor is twice as fast, since the folder's path is not walked for each file.
    with ExitStack() as opened:
        source: str | int = folder
        if os.scandir in os.supports_fd:
            source = os.open(folder, os.O_RDONLY)
            opened.callback(os.close, source)
        earliest = moment - 2 * _SECOND
        times = (changed_at(entry.stat()) for entry in opened.enter_context(os.scandir(source)))
        return any(_is_since(changed, moment) for changed in times if changed > earliest)


def _is_since(changed: int, moment: int) -> bool:
    tick = 2 * _SECOND if changed % _SECOND == 0 else _SECOND // 50
    return moment - tick < changed < time.time_ns() + tick
