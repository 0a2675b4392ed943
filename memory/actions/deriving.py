"""Writing the decisions that documents state. Any clone writes the same record file for one document."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from memory.actions import succession
from memory.actions.binding import Binder
from memory.actions.contents import Contents
from memory.actions.review_events import events_of
from memory.models import Record
from memory.recall.refs import Resolution
from memory.store import schema, times
from memory.store.encoding import Json
from memory.store.events import EventType
from memory.store.layout import Folder, Key
from memory.store.standing import OPEN, SUPERSEDE
from memory.sync.code import Code
from memory.sync.writing import Change

# The peer's word for it. With it, both tools show `provenance.ref` as the source.
SOURCE = "doc-import"


@dataclass
class Derived:
    """A new record, with the status and the dates that its document gives it."""

    id: str
    path: str
    contents: Contents
    status: str
    valid_from: datetime
    document: Json  # What the next import compares the document with.
    valid_to: datetime | None = None
    supersedes: str = ""
    successor: str = ""
    is_external: bool = False
    anchors: Sequence[Resolution] = field(default_factory=list)


@dataclass
class Ending:
    """A record that its document no longer upholds."""

    record: Record
    status: str
    at: datetime
    reason: str
    document: Json
    successor: str = ""
    is_request: bool = False  # A person reviewed it, so a person must agree.


def derive(change: Change, code: Code, new: Derived, git: Json, *, is_named_by_successor: bool) -> None:
    binder = Binder(change, code, new.id)
    for resolution in new.anchors:
        binder.anchor(resolution)
    for label in new.contents.labels:
        binder.label(label)
    binder.finish()
    is_derived = new.status != "proposed" and not new.is_external
    # The id follows from the document, so the events of an import that was stopped are this record's.
    left = {event.type: event.details for event in events_of(change, new.id)}
    told = {"anchors": binder.entries, "derived": is_derived, "document": new.document}
    if _gist(left.get(EventType.CAPTURED, {})) != _gist(told):
        change.append(EventType.CAPTURED, new.id, by=None, git=git, **told)
    if new.is_external and EventType.IMPORTED not in left:
        change.append(EventType.IMPORTED, new.id)
    status = new.status
    if status == "superseded" and not is_named_by_successor:
        # The peer demands a successor of a superseded record, and a record names only one predecessor.
        status = "deprecated"
        if EventType.RETIRED not in left:
            change.append(EventType.RETIRED, new.id, action=SUPERSEDE, successor=new.successor)
    valid_to = new.valid_to if status in OPEN else new.valid_to or new.valid_from
    file = new.contents.fields | {
        "id": new.id,
        "status": status,
        "valid_from": times.write(new.valid_from),
        "valid_to": times.write(max(valid_to, new.valid_from)) if valid_to else None,
        "supersedes": new.supersedes or None,
        "ratified_by": None,
        "ratified_at": None,
        # Who imported it, and at which commit, is in the event.
        "provenance": dict.fromkeys(schema.PROVENANCE) | {"source": SOURCE, "ref": new.path},
    }
    change.create(Key(Folder.DECISIONS, new.id), file)


def _gist(captured: Json) -> tuple[object, ...]:
    anchors = [(entry["written"], entry.get("fingerprint")) for entry in captured.get("anchors", ())]
    return anchors, bool(captured.get("derived")), captured.get("document")


def finish(change: Change, record: Record, *, is_named_by_successor: bool) -> None:
    """Write into its file the ending that an import was stopped short of. The peer reads only that."""
    if record.file_status not in OPEN or record.contested or change.by.proposes_only:
        return
    if is_named_by_successor and (record.status == "superseded" or not record.is_open):
        succession.give_way(change, record)
    elif record.status not in OPEN:
        succession.end(change, record, "rejected" if record.file_status == "proposed" else "deprecated")


def end(change: Change, ending: Ending, *, is_named_by_successor: bool) -> None:
    record, told = ending.record, {"reason": ending.reason, "document": ending.document}
    if ending.is_request:
        change.append(EventType.REQUESTED, record.uid, by=None, action="retire", **told)
        return
    is_replaced = ending.status == "superseded"
    status = "superseded"
    if not (is_replaced and is_named_by_successor):
        status = "rejected" if record.file_status == "proposed" else "deprecated"
        action = SUPERSEDE if is_replaced else ""
        change.append(
            EventType.RETIRED, record.uid, by=None, action=action, successor=ending.successor, **told
        )
    if record.file_status in OPEN:
        valid_to = record.file_valid_to or max(ending.at, record.valid_from)
        dated = {} if record.file_valid_to else {"valid_to": times.write(valid_to)}
        change.amend(succession.file_of(record), status=status, **dated)
