"""Where `doctor --fix` keeps each file as it was: outside the checkout's tracked files, for good."""

from collections.abc import Iterable
from pathlib import Path

from memory.models import Repository
from memory.store import times, writer
from memory.store.discovery import private_folder


class Keeper:
    """Paths are from the store. Every method raises OSError, so nothing is replaced without its copy."""

    def __init__(self, repository: Repository) -> None:
        self._store = repository.store_path
        self.folder = Path(
            private_folder(repository.root, repository.store), "kept", f"{times.now():%Y%m%dT%H%M%S.%f}"
        )

    def keep(self, path: str, content: bytes) -> None:
        """A file that several repairs change is kept as it was before the first."""
        file = self.folder / path
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)

    def keep_files(self, paths: Iterable[str]) -> dict[str, bytes]:
        contents = {
            path: (self._store / path).read_bytes() for path in paths if (self._store / path).is_file()
        }
        for path, content in contents.items():
            self.keep(path, content)
        return contents

    def remove(self, paths: Iterable[str]) -> None:
        writer.remove(self._store, self.keep_files(paths))
