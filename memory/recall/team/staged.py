"""The records and events that wait in the outbox, read from the files that they will become."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from memory.graph.places import Place
from memory.models import PendingChange, Repository
from memory.recall import outbox
from memory.store import schema
from memory.store.encoding import Damaged, Json
from memory.store.events import EventType
from memory.store.layout import Folder, Key
from memory.sync.staged import files_of

_MOST_CHANGES = 200
_READ = (Folder.DECISIONS, Folder.FACTS, Folder.EVENTS)


class Staged(NamedTuple):
    records: dict[str, Json]  # By id, with the fields of a `Record`, as the last change leaves each.
    events: list[Json]  # With the fields of an `Event`, oldest first.

    def places(self) -> dict[str, list[Place]]:
        """The anchors of the records that are new."""
        places: dict[str, list[Place]] = defaultdict(list)
        for event in self.events:
            if event["type"] == EventType.CAPTURED and event["record_id"] in self.records:
                anchors = event["details"].get("anchors", ())
                places[event["record_id"]] += [Place(each["file_path"], each["name"]) for each in anchors]
        return dict(places)


def staged(repository: Repository) -> Staged:
    changes = {change.pk for change in outbox.in_flight([repository]).values()}
    newest = PendingChange.objects.filter(pk__in=sorted(changes)[-_MOST_CHANGES:], is_withdrawn=False)
    found = Staged({}, [])
    for change in newest.order_by("pk").only("files"):
        for key, values in _objects(change):
            if key.folder is Folder.EVENTS:
                found.events.append(values | {"uid": key.id})
            else:
                found.records[key.id] = values | {"uid": key.id, "status": values["file_status"]}
    return found


def _objects(change: PendingChange) -> Iterator[tuple[Key, Json]]:
    for file in files_of(change):
        if file.key.folder in _READ:
            with suppress(Damaged):
                yield file.key, schema.read(file.key, file.value)
