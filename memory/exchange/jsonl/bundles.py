"""One line of a JSONL export: a stored object, with everything that it needs."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from memory.store import anchor_events, blanking, digests, encoding, schema, secrets, standing
from memory.store.encoding import Json
from memory.store.events import EventType, Happening
from memory.store.layout import RECORD_FOLDERS, Folder, Key

FORMAT = "sidegraph-jsonl"
VERSION = 1
FOLDERS = RECORD_FOLDERS | {"initiative": Folder.INITIATIVES, "entity": Folder.ENTITIES}
# The lists of a line whose members are files of their own, each with its folder and the field of its id.
PARTS = {
    "entities": (Folder.ENTITIES, "entity_id"),
    "events": (Folder.EVENTS, "id"),
    "verifications": (Folder.VERIFICATIONS, "id"),
}
VERDICTS = (EventType.REVIEWED, EventType.RETIRED, EventType.REVERSED)
# Other readers end a line at some of these, and a terminal obeys the rest.
_UNSAFE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass(frozen=True)
class Bundle:
    """The objects are as their files have them, with the fields that we do not know."""

    type: str
    id: str
    record: Json
    bindings: list[Json] | None = None
    entities: list[Json] = field(default_factory=list)
    events: list[Json] = field(default_factory=list)
    verifications: list[Json] = field(default_factory=list)

    @property
    def key(self) -> Key:
        return Key(FOLDERS[self.type], self.id)

    @property
    def is_ratifiable(self) -> bool:
        return self.type in RECORD_FOLDERS

    @property
    def file_status(self) -> str:
        return str(self.record.get("status") or "proposed")

    @property
    def supersedes(self) -> str:
        return str(self.record.get("supersedes") or "") if self.is_ratifiable else ""

    def parts(self) -> Iterator[tuple[Key, Json]]:
        for name, (folder, id_field) in PARTS.items():
            for part in getattr(self, name):
                yield Key(folder, part[id_field]), part

    def contents(self) -> Json:
        lists = {name: getattr(self, name) for name in PARTS if getattr(self, name)}
        return {"record": self.record, **lists} | (
            {} if self.bindings is None else {"bindings": self.bindings}
        )

    def line(self) -> str:
        return line_of({"type": self.type, "id": self.id, **self.contents()})

    def digest(self) -> str:
        """What a review of it names."""
        values = schema.read(self.key, self.record)
        if self.type == "domain":
            return str(values["digest"])
        events = self._happenings()
        entries = anchor_events.anchor_entries(events)
        tied = {tie["entity_id"] for tie in self.bindings or () if tie["tier"] == schema.CODE_TIER}
        for event in events:
            if event.type == EventType.ANCHORED:
                tied.update(entry["entity_id"] for entry in event.details.get("anchors", ()))
        return digests.with_anchors(values["text_digest"], (uid for uid in tied if entries.get(uid) != {}))

    def own_status(self) -> str:
        """Its status by its file and its events, whatever successors it has."""
        status = "rejected" if self.file_status == "dropped" else self.file_status
        if not any(event["type"] in VERDICTS for event in self.events):
            return status
        return standing.own_standing(status, self.digest(), "", self._happenings()).status

    def revised(self, **changes: Any) -> "Bundle":
        """With other contents. Its reviews move to the new digest, or it would seem edited since them."""
        new = replace(self, **changes)
        if new == self or not any("digest" in event for event in new.events):
            return new
        before, after = self.digest(), new.digest()
        events = [
            event | {"digest": after} if event.get("digest") == before else event for event in new.events
        ]
        return replace(new, events=events)

    def mapped(self, change: Callable[[Any], Any]) -> "Bundle":
        return self.revised(**{name: change(value) for name, value in self.contents().items()})

    def without_secrets(self) -> "Bundle":
        if not secrets.may_hold(json.dumps(self.contents(), ensure_ascii=False).encode(errors="replace")):
            return self
        return self.mapped(lambda value: blanking.with_texts(value, secrets.redacted))

    def _happenings(self) -> list[Happening]:
        read = ((event["id"], schema.read(Key(Folder.EVENTS, event["id"]), event)) for event in self.events)
        return standing.in_effect(
            [Happening(uid, each["type"], each["by_person"], each["details"]) for uid, each in read]
        )


def line_of(value: Json) -> str:
    try:
        text = json.dumps(value, sort_keys=True, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    except ValueError:
        return line_of(encoding.storable_json(value))
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text) + "\n"
