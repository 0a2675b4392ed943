"""Why the last refresh of the code graph failed. A git hook or a worker runs it, where nobody sees."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from memory.errors import LockHeld, SidegraphError
from memory.models import Repository
from memory.store.discovery import private_folder


@contextmanager
def remembering_failure(repository: Repository) -> Iterator[None]:
    file = _file(repository)
    try:
        yield
    except LockHeld:
        raise
    except Exception as error:
        cause = str(error) if isinstance(error, SidegraphError) else f"{type(error).__name__}: {error}."
        with suppress(OSError):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(cause, "utf-8", "replace")
        raise
    with suppress(OSError):
        file.unlink()


def last_failure(repository: Repository) -> str:
    """Empty if the last refresh succeeded, or none has run."""
    try:
        return _file(repository).read_text("utf-8", "replace")
    except OSError:
        return ""


def _file(repository: Repository) -> Path:
    # Not in the database, which may be the very thing that failed.
    return Path(private_folder(repository.root, repository.store), "refresh-failed")
