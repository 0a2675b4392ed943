"""Where results that depend only on their key are kept."""

from collections.abc import Iterable, Mapping
from typing import Protocol


class Cache(Protocol):
    """Text by key. A key names content (a blob, a commit) and a version, so no entry goes stale."""

    def get_many(self, keys: Iterable[str]) -> dict[str, str]: ...

    def put_many(self, entries: Mapping[str, str]) -> None: ...


class MemoryCache:
    """A cache that lasts as long as the object."""

    def __init__(self) -> None:
        self.entries: dict[str, str] = {}

    def get_many(self, keys: Iterable[str]) -> dict[str, str]:
        return {key: self.entries[key] for key in keys if key in self.entries}

    def put_many(self, entries: Mapping[str, str]) -> None:
        self.entries.update(entries)
