"""Confirming, retiring and re-anchoring, as part of a larger change. The caller has decided who may."""

from dataclasses import dataclass, field

from memory.actions import succession
from memory.actions.binding import Binder, Bound, entry_of, key_of, resolve_all, snapshot
from memory.actions.drafts import Scrubber
from memory.actions.provenance import observed
from memory.actions.review_events import append_review, due_reminder, events_of
from memory.errors import Conflict, InvalidInput
from memory.graph.places import Place, Target
from memory.models import Anchor, Entity, Record, Repository
from memory.recall import records
from memory.recall.refs import Ref, Resolution
from memory.recall.text import echo
from memory.store import digests, standing
from memory.store.encoding import Json
from memory.store.events import EventType
from memory.store.standing import Contest, Trust
from memory.sync.code import Code
from memory.sync.writing import Change


@dataclass
class Outcome:
    record_id: str
    status: str  # done, unchanged, or proposed: it waits for a person as the request `event_id`
    event_id: str = ""
    anchors: list[Bound] = field(default_factory=list)
    redactions: int = 0
    notes: list[str] = field(default_factory=list)


def open_record(repository: Repository, uid: str) -> Record:
    record = records.get(repository, uid)
    if not record.is_open:
        raise Conflict(f"{record.uid} is no longer in force.", fix=succession.point_to_successor(record))
    return record


def anchors_of(record: Record) -> list[Anchor]:
    return records.anchors_by_record([record.key], with_twins=True)[record.key]


def check_confirmable(record: Record) -> None:
    if record.orphaned and not record.referent:
        raise Conflict(f"None of the code of {record.uid} can be found.", fix="Re-anchor it, or retire it.")


def confirm_in(
    change: Change, code: Code, record: Record, reason: str, referent: Json | None, request: str = ""
) -> Outcome:
    entries = [
        _vouched(code, anchor) if anchor.is_found else entry_of(anchor) | {"absent": True}
        for anchor in anchors_of(record)
    ]
    git = observed(change.repository)
    uid = change.append(
        EventType.CONFIRMED,
        record.uid,
        git=git,
        anchors=entries,
        referent=referent,
        reason=reason,
        request=request,
        after=due_reminder(events_of(change, record.uid)) if record.look_again else [],
    )
    return Outcome(record.uid, "done", uid)


def _vouched(code: Code, anchor: Anchor) -> Json:
    """An entry that starts again from the code as it is now."""
    is_folder = anchor.target == Target.FILE and anchor.path not in code.tree.files
    entry = entry_of(anchor) | snapshot(
        code, Target.DIRECTORY if is_folder else Target(anchor.target), anchor.place
    )
    entry.pop("absent", None)
    # An earlier pin is now older than this entry, and must not count as news.
    if entity := Entity.objects.filter(pk=anchor.entity_id).first():
        entry["descriptor"] = str(Place(entity.file_path, entity.name))
    return entry


def check_retirable(record: Record) -> None:
    if record.status == "proposed":
        raise Conflict(f"{record.uid} is only proposed.", fix="Reject it instead.")


def retire_in(change: Change, record: Record, reason: str, request: str = "") -> Outcome:
    uid = change.append(EventType.RETIRED, record.uid, reason=reason, request=request)
    if record.file_status == "accepted":
        succession.end(change, record, "deprecated")
    return Outcome(record.uid, "done", uid)


def new_anchor(code: Code, ref: Ref, scrubber: Scrubber) -> Resolution:
    """An anchor is moved only to code that is there."""
    (resolution,) = resolve_all(code, [ref], scrubber)
    if resolution.problem:
        raise InvalidInput(f"{echo(ref)} cannot be the new anchor: {resolution.explain()}.")
    return resolution


def move_in(
    change: Change,
    code: Code,
    record: Record,
    leaving: list[Anchor],
    arriving: list[Resolution],
    reason: str,
    request: str = "",
) -> Outcome:
    staying = [anchor for anchor in anchors_of(record) if anchor not in leaving]
    held = {
        anchor.place: anchor for anchor in staying if anchor.is_found or anchor.written == str(anchor.place)
    }
    binder = Binder(change, code, record.uid)
    outcome = Outcome(record.uid, "unchanged")
    for resolution in arriving:
        if (
            resolution.is_usable
            and (anchor := held.get(resolution.place))
            and anchor.is_found != bool(resolution.problem)
        ):
            outcome.anchors.append(
                Bound(resolution, key_of(anchor)["entity_id"], anchor.name or anchor.path.rpartition("/")[2])
            )
        else:
            outcome.anchors.append(binder.anchor(resolution))
    binder.finish(staying)
    if not (binder.entries or leaving or request):
        return outcome
    # An entity's first entry takes the place of an anchor that the peer wrote, so that one gets an entry too.
    shared = [
        entry_of(a) for a in staying if a.origin_details is None and key_of(a)["entity_id"] in binder.entities
    ]
    outcome.status, outcome.event_id = (
        "done",
        change.append(
            EventType.ANCHORED if binder.entries else EventType.DETACHED,
            record.uid,
            anchors=shared + binder.entries,
            detached=list(map(key_of, leaving)),
            reason=reason,
            request=request,
        ),
    )
    entity_ids = [entry["entity_id"] for entry in (*map(key_of, staying), *binder.entries)]
    digest = digests.with_anchors(record.text_digest, entity_ids)
    if record.trust == Trust.REVIEWED and record.status == "accepted" and digest != record.digest:
        if not change.by.is_person:
            outcome.notes.append(
                "A person reviewed this record with other anchors, so it now needs a new review."
            )
        elif record.contest in ("", Contest.RIVALS, Contest.DECLARED):  # A review would settle any other.
            append_review(change, record, "accept", "", digest, action=standing.CARRY)
    return outcome
