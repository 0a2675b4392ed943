"""The files of a change that waits in the outbox, and what they say."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from memory.models import PendingChange, Repository
from memory.store import encoding
from memory.store.encoding import Damaged
from memory.store.layout import RECORD_FOLDERS, Folder, Key
from memory.sync.load import checksum, stored_value


def text_state(text: str) -> str:
    return checksum(text.encode())


ABSENT = text_state(encoding.serialise(None))


def state_of(repository: Repository, path: str) -> str:
    """A checksum of the object at a loose file's path, whether it is loose or packed."""
    try:
        return text_state(encoding.serialise(stored_value(repository, key_at(path))))
    except Damaged as damage:
        return str(damage)


def key_at(path: str) -> Key:
    folder, _, name = path.partition("/")
    return Key(Folder(folder), name.removesuffix(".json"))


class StagedFile(NamedTuple):
    path: str  # From the store.
    text: str
    before: str  # The state of the object that it replaces.

    @property
    def key(self) -> Key:
        return key_at(self.path)

    @property
    def value(self) -> Any:
        return json.loads(self.text)

    @property
    def is_new(self) -> bool:
        return self.before == ABSENT

    @property
    def is_event(self) -> bool:
        return self.key.folder is Folder.EVENTS

    @property
    def is_record(self) -> bool:
        """A decision, a fact or a domain."""
        return self.key.folder in RECORD_FOLDERS.values()

    @property
    def is_shared(self) -> bool:
        """An entity to create if it is absent. Its id follows from its name, so any change may bring it."""
        return self.is_new and self.key.folder is Folder.ENTITIES

    @property
    def record_id(self) -> str:
        """The record that it is about. An entity is about none."""
        if self.is_event:
            return str(self.value["record_id"])
        return "" if self.key.folder is Folder.ENTITIES else self.key.id

    @property
    def needs(self) -> list[Key]:
        """The records that a new one names."""
        if not (self.is_new and self.is_record):
            return []
        value = self.value
        kin = (Key(self.key.folder, value[name]) for name in ("supersedes", "parent_id") if value.get(name))
        return [*kin, *(Key(Folder.DECISIONS, uid) for uid in value.get("supports") or ())]


def files_of(change: PendingChange) -> list[StagedFile]:
    return [StagedFile(**file) for file in change.files or ()]


def record_ids(files: Iterable[StagedFile]) -> list[str]:
    return list(dict.fromkeys(filter(None, (file.record_id for file in files))))
