"""Ending a record in the only ways that the peer's `verify --against` allows."""

from collections.abc import Iterator

from memory.models import Domain, Record
from memory.models.records import Ratifiable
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


def predecessor_of(item: Ratifiable) -> Ratifiable | None:
    rows = Domain.objects.all() if isinstance(item, Domain) else Record.objects.filter(type=item.type_name)
    return rows.filter(pk=f"{item.repository_id}.{item.supersedes}").first() if item.supersedes else None


def lineage(item: Ratifiable | None) -> Iterator[Ratifiable]:
    """A record and those before it, back to the first that had been replaced already."""
    seen = set()
    while item and item.uid not in seen and item.file_status != "superseded":
        seen.add(item.uid)
        yield item
        item = predecessor_of(item)


def guard_of(old: Ratifiable | None) -> Ratifiable | None:
    """The person's verdict, if any, that an accepted successor of `old` would undo."""
    return next((item for item in lineage(old) if item.guarded), None)


def close(change: Change, old: Ratifiable | None) -> None:
    """A successor takes force. Proposals between it and the record in force end along with that record."""
    for item in lineage(old):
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


def accept(change: Change, item: Ratifiable) -> None:
    # The peer allows a ratifier only on leaving `proposed`. For an accepted record, the event is all.
    if item.file_status == "proposed":
        ratifier = {"ratified_by": change.by.name or change.by.via, "ratified_at": times.write(change.now)}
        change.amend(file_of(item), status="accepted", **ratifier)
    close(change, predecessor_of(item))


def finish(change: Change, item: Ratifiable) -> None:
    """On a retry, write what a stopped writer left out. We go by events, but the peer reads only these."""
    if item.file_status not in OPEN or item.contested:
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
