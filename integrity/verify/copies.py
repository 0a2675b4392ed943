"""Reading each copy of an object, from the disk or from a commit."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import cached_property
from typing import Any

from memory.store import encoding, packs
from memory.store.encoding import Damaged
from memory.store.fields import Fields
from memory.store.layout import SUFFIXES, Folder, Key, is_pack
from memory.store.packs import Copy

_ID_FIELDS = {Folder.DOMAINS: "domain_id", Folder.ENTITIES: "entity_id"}


def store_files(folder: str, names: Iterable[str]) -> list[str]:
    # Editors' locks and macOS's resource forks are nobody's records.
    suffix = SUFFIXES.get(folder, ())
    return [name for name in names if name.lower().endswith(suffix) and name[:2] not in (".#", "._")]


def is_store_file(path: str) -> bool:
    folder, _, name = path.rpartition("/")
    return bool(store_files(folder, [name]))


def declared_key(path: str, value: Any) -> Key | None:
    """The object that a loose file says it is, whatever its name."""
    folder = Folder(path.partition("/")[0])
    with suppress(Damaged):
        return Key(folder, Fields(value).id(_ID_FIELDS.get(folder, "id"), required=True))
    return None


class Files:
    """One version of a store. Paths are from the store, and `read` raises Damaged."""

    def __init__(self, paths: Collection[str], read: Callable[[str], bytes]) -> None:
        self.paths, self.read = paths, read
        self._lines: dict[str, list[str]] = {}

    def loose(self, path: str) -> Any:
        """Raises Damaged."""
        return encoding.parse(encoding.decode(self.read(path)))

    def lines(self, pack: str) -> list[str]:
        if pack not in self._lines:
            self._lines[pack] = []
            with suppress(Damaged):
                self._lines[pack] = list(map(str.strip, encoding.decode(self.read(pack)).split("\n")))
        return self._lines[pack]

    def opened(self, pack: str, lines: Iterable[str]) -> list[tuple[Key, Copy]]:
        copies = []
        for copy in (Copy(pack, line) for line in lines):
            with suppress(Damaged):
                copies.append((copy.open()[0], copy))
        return copies

    def packed(self, key: Key, where: Iterable[str] | None = None) -> list[Copy]:
        """An object's lines. Naming the packs that hold it saves opening the others."""
        if where is None:
            return self._index.get(key, [])
        mentions = {pack: [line for line in self.lines(pack) if key.id in line] for pack in where}
        return [
            copy for pack in mentions for found, copy in self.opened(pack, mentions[pack]) if found == key
        ]

    def effective(self, key: Key, where: Iterable[str] | None = None) -> tuple[str, Any] | None:
        """The path and value of the copy that counts. Raises Damaged."""
        if key.path in self.paths:
            return key.path, self.loose(key.path)
        copies = self.packed(key, where)
        return packs.choose(copies) if copies else None

    @cached_property
    def _index(self) -> dict[Key, list[Copy]]:
        index = defaultdict(list)
        for pack in filter(is_pack, self.paths):
            for key, copy in self.opened(pack, self.lines(pack)):
                index[key].append(copy)
        return index
