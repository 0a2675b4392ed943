"""Whether a write says what a record says already, which is how a retry is known."""

from memory.actions import succession
from memory.actions.contents import Contents
from memory.actions.drafts import Draft
from memory.graph.places import Place
from memory.models import Event, Record, Repository
from memory.models.records import Ratifiable
from memory.recall import records, reversals
from memory.recall.refs import Resolution
from memory.recall.text import one_line
from memory.store.events import EventType
from memory.store.standing import OPEN


def saying_the_same(
    repository: Repository, draft: Draft, contents: Contents, resolutions: list[Resolution]
) -> list[tuple[Record, set[Place]]]:
    """Records with this advice, and their places. The same words about other code are another record."""
    rows = records.rows(repository).filter(repeat_key=contents.repeat_key, type=draft.TYPE)
    found = reversals.without_restored(repository, rows.order_by("key"))
    anchors = records.anchors_by_record(record.key for record in found)
    wanted = {resolution.place for resolution in resolutions if resolution.is_usable}
    places = [(record, {anchor.place for anchor in anchors[record.key]}) for record in found]
    return [
        (record, own) for record, own in places if not wanted or wanted & own or (not own and record.guarded)
    ]


def repeated(
    same: list[tuple[Record, set[Place]]],
    contents: Contents,
    resolutions: list[Resolution],
    old: Record | None,
    *,
    propose: bool,
) -> Record | None:
    """A proposal repeats any record with its advice. A direct write repeats only its own earlier try."""
    wanted = {resolution.place for resolution in resolutions if resolution.is_usable}
    for record, places in sorted(same, key=lambda pair: not pair[0].is_open):
        if (old and not _replaces(record, old)) or not contents.is_about_the_page_of(record):
            continue
        adds_nothing = wanted <= places and set(contents.fields.get("supports", ())) <= set(record.supports)
        if propose and (record.status == "rejected" or (record.is_open and adds_nothing)):
            return record
        # A direct write is not a retry of somebody's proposal, unless it was made one.
        was_direct = record.status == "accepted" or record.provenance["source"] != "agent" or old is not None
        if record.is_open and adds_nothing and was_direct and contents.is_all_in(record):
            return record
    return None


def _replaces(record: Record, old: Record) -> bool:
    """A proposal whose rejection was taken back stands one step further from what it would replace."""
    if record.supersedes == old.uid:
        return True
    elders = succession.lineage(succession.predecessor_of(record))
    return next((elder for elder in elders if elder.status != "rejected"), None) == old


def repeat_note(record: Ratifiable) -> str:
    if record.status in OPEN:
        return f"This is a duplicate of {record.uid}, which is {record.status}; nothing new was written."
    reviews = Event.objects.filter(
        repository=record.repository_id, record_id=record.uid, type=EventType.REVIEWED
    )
    reason = reviews.order_by("key").values_list("reason", flat=True).last()
    verb = "dropped" if record.status == "dropped" else "rejected"
    return f"This is a duplicate of {record.uid}, which was {verb}" + (
        f": {one_line(reason, 600)}" if reason else "."
    )
