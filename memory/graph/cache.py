"""Where results that depend only on their key are kept."""

import zlib
from collections.abc import Iterable, Mapping
from typing import Protocol


class Cache(Protocol):
    """Text by key. A key names content (a blob, a commit) and a version, so no entry goes stale."""

    def get_many(self, keys: Iterable[str]) -> dict[str, str]: ...

    def put_many(self, entries: Mapping[str, str]) -> None: ...


def sealed(text: str) -> str:
    """The text with a checksum, so that a damaged entry is never taken for a result."""
    return f"{zlib.crc32(text.encode(errors='replace')):08x}{text}"


def unsealed(stored: str) -> str:
    """The reverse of `sealed`. Empty if the entry is damaged."""
    text = stored[8:]
    return text if sealed(text) == stored else ""


class MemoryCache:
    """A cache that lasts as long as the object."""

    def __init__(self) -> None:
        self.entries: dict[str, str] = {}

    def get_many(self, keys: Iterable[str]) -> dict[str, str]:
        return {key: self.entries[key] for key in keys if key in self.entries}

    def put_many(self, entries: Mapping[str, str]) -> None:
        self.entries.update(entries)
