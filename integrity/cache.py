"""What the checks remember about one checkout. It is in files, so that it needs no database and no lock."""

import hashlib
import json
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from memory import system
from memory.store.discovery import private_folder

# Raise it when the form of a kept value changes.
VERSION = 1


class Cache:
    def __init__(self, root: Path, store: Path) -> None:
        self.folder = Path(private_folder(str(root), str(store)), "health")

    def load(self, name: str, key: object = None) -> Any:
        """What was saved under this name with an equal key, or None."""
        try:
            kept_key, value = json.loads((self.folder / f"{name}.json").read_bytes())
        except (OSError, ValueError, TypeError):
            return None
        return value if kept_key == _digest(key) else None

    def save(self, name: str, value: object, key: object = None) -> None:
        """Where nothing can be written, the work is simply done again."""
        with suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
            system.replace_file(self.folder / f"{name}.json", json.dumps([_digest(key), value]).encode())

    def computed(
        self, name: str, compute: Callable[[], Any], *, files: Iterable[Path] = (), key: object = None
    ) -> Any:
        """The JSON that `compute` gives. It is called again once the key or any of the files has changed."""
        began = time.time_ns()
        stamps = {str(file): system.settled(system.stamp(file), began) for file in files}
        if system.UNSETTLED in stamps.values():
            return compute()
        if (value := self.load(name, [key, stamps])) is None:
            value = compute()
            self.save(name, value, [key, stamps])
        return value


def _digest(key: object) -> str:
    return hashlib.sha256(json.dumps([VERSION, key]).encode()).hexdigest()
