"""Keeping a record true to its code: confirm, retire, and change its anchors.

What an agent asks of a record that a person reviewed becomes a request, which waits for a person.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from memory import limits
from memory.actions import succession
from memory.actions.binding import Binder, Bound, entry_of, key_of, resolve_all, snapshot
from memory.actions.contents import referent_of
from memory.actions.drafts import Scrubber
from memory.actions.provenance import observed
from memory.errors import Conflict, InvalidInput, NotFound
from memory.graph.places import Place, Target
from memory.models import Anchor, Entity, Event, Record, Repository
from memory.models.records import Ratifiable
from memory.recall import records, refs
from memory.recall.refs import Ref, Resolution
from memory.recall.text import echo
from memory.store import digests, standing
from memory.store.encoding import Json
from memory.store.events import Actor, EventType
from memory.store.standing import Contest, Happening, Trust
from memory.sync import anchors as anchoring
from memory.sync import derive
from memory.sync.code import Code
from memory.sync.writing import Change, writing


@dataclass
class Outcome:
    record_id: str
    status: str  # done, unchanged, or proposed: it waits for a person as the request `event_id`
    event_id: str = ""
    anchors: list[Bound] = field(default_factory=list)
    redactions: int = 0
    notes: list[str] = field(default_factory=list)


def confirm(
    repository: Repository, uid: str, *, by: Actor, reason: str = "", url_digest: str = ""
) -> Outcome:
    """Say that a record is still true of its code as it is now. This clears its drift."""
    scrubber = Scrubber()
    reason = scrubber.optional("reason", reason)
    with writing(repository, by, f"Confirm {echo(uid)}", about=[uid]) as change:
        code = anchoring.located(repository, everything=True)
        record = open_record(repository, uid)
        check_confirmable(record)
        referent = None
        if record.referent:
            referent = referent_of(record.referent["url"], url_digest or record.referent["digest"], scrubber)
        if _must_ask(change, record):
            outcome = _request(change, record, "confirm", reason, referent=referent)
        else:
            outcome = confirm_in(change, code, record, reason, referent)
    outcome.redactions = scrubber.redactions
    return outcome


def retire(repository: Repository, uid: str, *, by: Actor, reason: str = "") -> Outcome:
    """End a record that no longer holds and has no successor."""
    scrubber = Scrubber()
    reason = scrubber.optional("reason", reason)
    with writing(repository, by, f"Retire {echo(uid)}", about=[uid]) as change:
        record = records.get(repository, uid)
        if record.status == "deprecated":
            succession.finish(change, record)
            return Outcome(record.uid, "unchanged")
        check_retirable(record)
        record = open_record(repository, uid)
        must_ask = _must_ask(change, record)
        outcome = (
            _request(change, record, "retire", reason) if must_ask else retire_in(change, record, reason)
        )
    outcome.redactions = scrubber.redactions
    return outcome


def add_anchors(repository: Repository, uid: str, anchors: Sequence[Ref], *, by: Actor) -> Outcome:
    """Tie a record to more code. A review does not cover anchors that an agent adds afterwards."""
    refs.check(list(anchors), "anchors", limits.ANCHORS)
    with writing(
        repository, by, f"Anchor {echo(uid)} to {echo(', '.join(map(str, anchors)))}", about=[uid]
    ) as change:
        code = anchoring.located(repository, paths=refs.paths_of(repository.root, list(anchors)))
        record = records.get(repository, uid)
        arriving = resolve_all(code, anchors, Scrubber())
        if by.proposes_only and record.status != "proposed":
            return _request_move(change, code, open_record(repository, uid), [], arriving, "")
        return move_in(change, code, record, [], arriving, "")


def move_anchor(
    repository: Repository, uid: str, old: Ref, new: Ref | None, *, by: Actor, reason: str = ""
) -> Outcome:
    """Put one anchor on other code; or, with no `new`, detach it. `old` is its place then or now."""
    given = [old, new] if new else [old]
    refs.check(given, "anchor", len(given))
    scrubber = Scrubber()
    reason = scrubber.optional("reason", reason)
    with writing(repository, by, f"Move the anchor {echo(old)} of {echo(uid)}", about=[uid]) as change:
        code = anchoring.located(repository, everything=True, paths=refs.paths_of(repository.root, given))
        record = open_record(repository, uid)
        arriving = [new_anchor(code, new, scrubber)] if new else []
        move = _request_move if _must_ask(change, record) else move_in
        return move(change, code, record, anchors_named(code, record, old), arriving, reason)


def check_confirmable(record: Record) -> None:
    if record.orphaned and not record.referent:
        raise Conflict(f"None of the code of {record.uid} can be found.", fix="Re-anchor it, or retire it.")


def check_retirable(record: Record) -> None:
    if record.status == "proposed":
        raise Conflict(f"{record.uid} is only proposed.", fix="Reject it instead.")


def new_anchor(code: Code, ref: Ref, scrubber: Scrubber) -> Resolution:
    """An anchor is moved only to code that is there."""
    (resolution,) = resolve_all(code, [ref], scrubber)
    if resolution.problem:
        raise InvalidInput(f"{echo(ref)} cannot be the new anchor: {resolution.explain()}.")
    return resolution


def append_review(
    change: Change,
    item: Ratifiable,
    verdict: str,
    reason: str,
    digest: str = "",
    *,
    staged: Sequence[str] = (),
    replaced: str = "",
    action: str = "",
) -> str:
    """It takes the place of the earlier verdicts, and of those `staged` in this change."""
    has_overruled_end = isinstance(item, Record) and item.file_valid_to and not item.valid_to
    reinstates = verdict == "accept" and (item.file_status not in standing.OPEN or has_overruled_end)
    return change.append(
        EventType.REVIEWED,
        item.uid,
        verdict=verdict,
        digest=digest or item.digest,
        reason=reason,
        after=[*standing.settled_by_review(events_of(change, item.uid)), *staged],
        action=standing.REINSTATE if reinstates else action,
        replaced=replaced,
    )


def events_of(change: Change, uid: str) -> list[Happening]:
    return derive.events_of(change.repository, [uid]).get(uid, [])


def anchors_of(record: Record) -> list[Anchor]:
    return records.anchors_by_record([record.key], with_twins=True)[record.key]


def open_record(repository: Repository, uid: str) -> Record:
    record = records.get(repository, uid)
    if not record.is_open:
        raise Conflict(f"{record.uid} is no longer in force.", fix=succession.point_to_successor(record))
    return record


def _must_ask(change: Change, record: Record) -> bool:
    if change.by.proposes_only and record.status == "accepted":
        return True
    needs_person = record.guarded or (change.config.review_required and record.status == "accepted")
    return needs_person and not change.by.is_person


def _request(change: Change, record: Record, action: str, reason: str, **details: Any) -> Outcome:
    waiting = Event.objects.filter(repository=change.repository, record_id=record.uid, awaiting=True)
    wish = _wish({"action": action, **details})
    uid = next((event.uid for event in waiting if _wish(event.details) == wish), None)
    uid = uid or change.append(EventType.REQUESTED, record.uid, action=action, reason=reason, **details)
    note = (
        f"Only a person may {action} {record.uid}, so this is a proposal: request {uid} waits for a verdict."
    )
    return Outcome(record.uid, "proposed", uid, notes=[note])


def _request_move(
    change: Change, code: Code, record: Record, leaving: list[Anchor], arriving: list[Resolution], reason: str
) -> Outcome:
    if unusable := next((found for found in arriving if not found.is_usable), None):
        raise InvalidInput(f"{echo(unusable.ref)} cannot be an anchor: {unusable.explain()}.")
    # An entry needs an entity, and the real one is made only if the request is granted.
    entity_id = key_of(leaving[0])["entity_id"] if leaving else record.uid
    entries = [
        {"entity_id": entity_id, "written": str(found.place)}
        | snapshot(code, found.target, found.place, exists=False)
        for found in arriving
    ]
    action = "reanchor" if arriving else "detach"
    return _request(change, record, action, reason, detached=list(map(key_of, leaving)), anchors=entries)


def _wish(details: Json) -> tuple[object, ...]:
    places = [[entry["written"] for entry in details.get(name) or ()] for name in ("detached", "anchors")]
    return details.get("action"), details.get("referent"), *places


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


def retire_in(change: Change, record: Record, reason: str, request: str = "") -> Outcome:
    uid = change.append(EventType.RETIRED, record.uid, reason=reason, request=request)
    if record.file_status == "accepted":
        succession.end(change, record, "deprecated")
    return Outcome(record.uid, "done", uid)


def anchors_named(code: Code, record: Record, ref: Ref) -> list[Anchor]:
    anchors, typed = anchors_of(record), str(ref).strip()
    matches = [anchor for anchor in anchors if typed in (anchor.written, str(anchor.place))]
    if not matches:
        place = refs.resolve(code, ref).place
        matches = [
            anchor
            for anchor in anchors
            if anchor.place == place
            or (
                place.path in ("", anchor.path)
                and f".{anchor.name}".endswith(f".{place.name}")
                and place.name
            )
        ]
    if len({anchor.place for anchor in matches}) != 1:
        listed = ", ".join(dict.fromkeys(str(anchor.place) for anchor in anchors)) or "none"
        raise NotFound(
            f"{echo(typed)} does not name one anchor of {record.uid}.", fix=f"Its anchors: {listed}."
        )
    return matches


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
        elif record.contest in ("", Contest.RIVALS):  # A review would settle any other contest in passing.
            append_review(change, record, "accept", "", digest, action=standing.CARRY)
    return outcome
