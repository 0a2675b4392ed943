"""The store as one commit has it."""

from collections import defaultdict
from contextlib import suppress
from functools import cached_property

from memory import limits
from memory.git.objects import Objects
from memory.store import encoding, packs, schema
from memory.store.encoding import Damaged, Json
from memory.store.layout import PACK_SUFFIXES, Folder, Key, id_of
from memory.store.packs import Copy


class StoreAt:
    def __init__(self, objects: Objects, commit: str, store: str) -> None:
        self._objects, self._commit, self._store = objects, commit, store

    @property
    def exists(self) -> bool:
        return bool(self._store and self._objects.children(self._commit, self._store))

    def loose(self, folder: Folder) -> dict[str, str]:
        """The blob of each loose file, by its id."""
        entries = self._objects.children(self._commit, f"{self._store}/{folder}")
        return {uid: entry.id for name, entry in entries.items() if (uid := id_of(name))}

    def ids(self, *folders: Folder) -> set[str]:
        packed = {key.id for key in self._packed if key.folder in folders}
        return packed.union(*map(self.loose, folders))

    def changed_by(self, commit: str) -> set[str]:
        """The ids of the decisions and facts that another commit has otherwise."""
        other = StoreAt(self._objects, commit, self._store)
        folders = (Folder.DECISIONS, Folder.FACTS)
        loose = {uid for each in folders for uid, _ in self.loose(each).items() ^ other.loose(each).items()}
        return loose | {key.id for key, copies in other._packed.items() if copies != self._packed.get(key)}

    def has(self, key: Key) -> bool:
        return bool(self._objects.entry(self._commit, f"{self._store}/{key.path}"))

    def read(self, key: Key) -> Json | None:
        """None if it is not there, or is damaged."""
        with suppress(Damaged):
            if (entry := self._objects.entry(self._commit, f"{self._store}/{key.path}")) and entry.is_file:
                content = self._objects.blob(entry.id, limits.RECORD_FILE_BYTES)
                return schema.read(key, encoding.parse(encoding.decode(content)))
            if key in self._packed:
                return schema.read(key, packs.choose(self._packed[key])[1])
        return None

    @cached_property
    def _packed(self) -> dict[Key, list[Copy]]:
        copies = defaultdict(list)
        for folder, suffix in PACK_SUFFIXES.items():
            for name, entry in self._objects.children(self._commit, f"{self._store}/{folder}").items():
                if name.endswith(suffix) and entry.is_file:
                    content = self._objects.blob(entry.id, limits.PACK_FILE_BYTES)
                    for key, copy in packs.split(f"{folder}/{name}", content)[0]:
                        copies[key].append(copy)
        return dict(copies)
