"""A change that git gave to the wrong record, having taken a packed file and a new one for a rename.

git can do that with no conflict. The change's event still names the right record, whose packed copy lacks it.
"""

from collections.abc import Iterator
from typing import NamedTuple

from integrity.checks.evidence import records
from integrity.checks.inspection import Inspection, Surface
from integrity.checks.registry import check
from integrity.checks.results import Finding, Problem, Severity
from memory.models import Binding, Domain, Event, PackedCopy, Record, Repository, StoreFile
from memory.models.records import Ratifiable
from memory.recall.text import counted, echo
from memory.store.events import EventType
from memory.store.layout import RECORD_FOLDERS, Folder, Key
from memory.store.standing import OPEN
from memory.sync.tables import among

ID = "mixed-by-merge"


class _Mix(NamedTuple):
    item: records.Item
    meant_for: str
    anchor: str = ""  # Empty for an acceptance.


@check(ID, database=True)
def mixed_by_merge(inspection: Inspection) -> Problem | None:
    repository = inspection.repository
    if not PackedCopy.objects.filter(repository=repository).exists():
        return None
    found = records.kept(inspection, ID, lambda: sorted({*_acceptances(repository), *_anchors(repository)}))
    mixes = [_Mix(records.Item(*item), meant_for, anchor) for item, meant_for, anchor in found]
    if not mixes:
        return None
    is_doctor = inspection.surface is Surface.DOCTOR  # A verdict is offered only beside its finding.
    return Problem(
        Severity.DEGRADED,
        f"A merge gave {counted(len({mix.item for mix in mixes}), 'record')} an acceptance or an anchor that "
        "was meant for a packed one.",
        _fix(inspection, mixes[0]) if is_doctor else inspection.sidegraph("doctor"),
        findings=lambda: (_finding(inspection, mix) for mix in mixes),
    )


def _fix(inspection: Inspection, mix: _Mix) -> str:
    if mix.anchor:
        return inspection.sidegraph("anchor", mix.item.uid, "--detach", mix.anchor)
    return inspection.sidegraph("ratify", "--accept", mix.item.uid)


def _finding(inspection: Inspection, mix: _Mix) -> Finding:
    if mix.anchor:
        detail = f"has the anchor {echo(mix.anchor)} of {mix.meant_for}: `{_fix(inspection, mix)}`."
    else:
        detail = (
            f"has the acceptance of {mix.meant_for}. If it is right, `{_fix(inspection, mix)}` at a "
            f"terminal; if not, `{records.ending(inspection, mix.item)}`."
        )
    return records.finding(inspection, ID, mix.item, detail)


def _item(row: Ratifiable) -> records.Item:
    return records.Item(row.uid, row.type if isinstance(row, Record) else "domain", row.title, row.status)


def _acceptances(repository: Repository) -> Iterator[_Mix]:
    """Records that nobody reviewed, and that were ratified in the very microsecond of another's review."""
    reviews = Event.objects.filter(repository=repository, type=EventType.REVIEWED)
    for model in (Record, Domain):
        rows = model.objects.filter(repository=repository)
        unsigned = rows.filter(file_status__in=("proposed", "rejected", "dropped")).values("uid")
        meant_for = dict(reviews.filter(record_id__in=unsigned).values_list("at", "record_id"))
        for row in among(rows.filter(status="accepted"), "ratified_at", meant_for):
            source = meant_for[row.ratified_at] if row.ratified_at else ""
            key = Key(RECORD_FOLDERS[_item(row).type], source)
            if _packed_line(repository, key) and not reviews.filter(record_id=row.uid).exists():
                yield _Mix(_item(row), source)


def _anchors(repository: Repository) -> Iterator[_Mix]:
    events = Event.objects.filter(repository=repository)
    for source, details in events.filter(type=EventType.ANCHORED).values_list("record_id", "details"):
        line = _packed_line(repository, Key(Folder.BINDINGS, source))
        for entry in details.get("anchors", ()) if line else ():
            if entry["entity_id"] in line:
                continue
            bound = Binding.objects.filter(entity_id=repository.key(entry["entity_id"])).values("record")
            for row in Record.objects.filter(pk__in=bound, status__in=OPEN):
                own = events.filter(record_id=row.uid).values_list("details", flat=True)
                lists = (each.get(name, ()) for each in own for name in ("anchors", "detached"))
                named = {anchor["entity_id"] for anchors in lists for anchor in anchors}
                if named and entry["entity_id"] not in named:  # The peer's records have no events.
                    yield _Mix(_item(row), source, entry["written"])


def _packed_line(repository: Repository, key: Key) -> str:
    """Empty if the object is not packed, or a loose file outranks that copy."""
    lines = PackedCopy.objects.filter(repository=repository, subject=key.path).values_list("line", flat=True)
    loose = StoreFile.objects.filter(repository=repository, folder=key.folder, name=f"{key.id}.json")
    return line if (line := "".join(lines)) and not loose.exists() else ""
