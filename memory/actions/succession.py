"""Ending a record in the only ways that the peer's `verify --against` allows."""

from memory.models import Domain, Record
from memory.models.records import Ratifiable
from memory.recall.lineage import lineage as lineage
from memory.recall.lineage import predecessor_of as predecessor_of
from memory.store import times
from memory.store.layout import RECORD_FOLDERS, Key
from memory.store.standing import OPEN
from memory.sync.writing import Change

_ENDINGS = {
    ("proposed", "rejected"),
    ("accepted", "deprecated"),
    ("proposed", "dropped"),
    ("accepted", "dropped"),
}


def file_of(item: Ratifiable) -> Key:
    return Key(RECORD_FOLDERS[item.type_name], item.uid)


def guard_of(old: Ratifiable | None) -> Ratifiable | None:
    """The person's verdict, if any, that an accepted successor of `old` would undo."""
    return next((item for item in lineage(old) if item.guarded), None)


def in_force_among(old: Ratifiable | None) -> str:
    """The id of the record in force, if any, that an accepted successor of `old` would end."""
    return next((item.uid for item in lineage(old) if item.status == "accepted" and item.is_open), "")


def close(change: Change, old: Ratifiable | None) -> None:
    """A successor takes force. Proposals between it and the record in force end along with that record."""
    for item in lineage(old):
        give_way(change, item)


def give_way(change: Change, item: Ratifiable) -> None:
    if item.file_status in OPEN:
        end(change, item, "superseded")


def end(change: Change, item: Ratifiable, status: str) -> None:
    fields: dict[str, str] = {}
    # The peer has no deprecated fact: there, the end date alone retires it.
    if not (status == "deprecated" and item.type_name == "fact"):
        fields["status"] = status
    if isinstance(item, Record) and item.file_valid_to is None:
        fields["valid_to"] = times.write(max(change.now, item.valid_from))
    if fields:
        change.amend(file_of(item), **fields)


def ratifier(change: Change) -> dict[str, str]:
    return {"ratified_by": change.by.name or change.by.via, "ratified_at": times.write(change.now)}


def accept(change: Change, item: Ratifiable) -> None:
    # The peer allows a ratifier only on leaving `proposed`. For an accepted record, the event is all.
    if item.file_status == "proposed":
        change.amend(file_of(item), status="accepted", **ratifier(change))
    close(change, predecessor_of(item))


def finish(change: Change, item: Ratifiable) -> None:
    """On a retry, write what a stopped writer left out. We go by events, but the peer reads only these."""
    if item.file_status not in OPEN or item.contested or change.by.proposes_only:
        return
    if item.status == "accepted":
        accept(change, item)
    elif (item.file_status, item.status) in _ENDINGS:
        end(change, item, item.status)


def point_to_successor(old: Ratifiable) -> str:
    model = Domain if isinstance(old, Domain) else Record
    successors = model.objects.filter(repository=old.repository_id, supersedes=old.uid).exclude(
        status="rejected"
    )
    uids = sorted(successors.values_list("uid", flat=True))
    return f"Work from its successor, {' or '.join(uids)}." if uids else "Add a new record."
