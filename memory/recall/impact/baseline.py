"""What the store held at the base of a range. A change cannot hide a record by ending it or moving it."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cached_property
from typing import Any

from memory import limits
from memory.git.objects import Entry, Objects
from memory.models import Event, Record, Repository
from memory.store import encoding, packs, schema, standing, times
from memory.store.encoding import Damaged, Json
from memory.store.events import EventType, Happening
from memory.store.layout import RECORD_FOLDERS, Folder, Key
from memory.sync import derive


class Baseline:
    def __init__(self, repository: Repository, objects: Objects, commit: str) -> None:
        self._repository, self._objects, self._commit = repository, objects, commit
        self._events: dict[str, list[Happening]] = {}
        self._shards: dict[str, list[tuple[Key, packs.Copy]]] = {}

    def load(self, uids: Iterable[str]) -> None:
        missing = set(uids) - self._events.keys()
        self._events |= {uid: [] for uid in missing} | derive.events_of(self._repository, missing)

    def events(self, uid: str) -> list[Happening]:
        """All of a record's, oldest first."""
        self.load([uid])
        return self._events[uid]

    def is_new(self, event: Happening) -> bool:
        return f"{event.id}.json" not in self._folder(Folder.EVENTS)

    def earlier(self, uid: str) -> list[Happening]:
        return [event for event in self.events(uid) if not self.is_new(event)]

    def was_in_force(self, record: Record) -> bool:
        """One whose end date the base already had, and which has passed, was meant to end."""
        stored = self._values(Key(RECORD_FOLDERS[record.type], record.uid))
        if not stored or (stored["valid_to"] and stored["valid_to"] <= times.now()):
            return False
        then = standing.own_standing(stored["file_status"], record.digest, "", self.earlier(record.uid))
        return then.status == "accepted"

    @cached_property
    def reanchored(self) -> set[str]:
        """The ids of the records that have lost an anchor, or had one put on other code, since."""
        types = (EventType.ANCHORED, EventType.DETACHED, EventType.CONFIRMED)
        rows = Event.objects.filter(repository=self._repository, type__in=types).values_list(
            "uid", "record_id"
        )
        return {record for uid, record in rows if f"{uid}.json" not in self._folder(Folder.EVENTS)}

    def missing_from(self, uids: Collection[str]) -> list[str]:
        """The decisions that the base has as loose files, and that are not among these."""
        names = (name for name in self._folder(Folder.DECISIONS) if name.endswith(".json") and name[0] != ".")
        return sorted(uid for name in names if (uid := name.removesuffix(".json")) not in uids)

    def _folder(self, name: str) -> dict[str, Entry]:
        store = self._repository.store_prefix
        return self._objects.children(self._commit, f"{store}/{name}") if store else {}

    def _values(self, key: Key) -> Json:
        """Empty if the record had no file, or had ended and was in the archive."""
        with suppress(Damaged):
            if (value := self._stored(key)) is not None:
                return schema.read(key, value)
        return {}

    def _stored(self, key: Key) -> Any:
        folder, _, name = key.path.partition("/")
        if entry := self._folder(folder).get(name):
            return encoding.parse(encoding.decode(self._objects.blob(entry.id, limits.RECORD_FILE_BYTES + 1)))
        shards = {
            f"shards/{name}": entry
            for name, entry in self._folder("shards").items()
            if name.endswith(".shard")
        }
        if not shards or (path := packs.shard_of(key, len(shards))) not in shards:
            return None
        if path not in self._shards:
            self._shards[path] = packs.split(
                path, self._objects.blob(shards[path].id, limits.PACK_FILE_BYTES)
            )[0]
        return next((copy.open()[1] for found, copy in self._shards[path] if found == key), None)
