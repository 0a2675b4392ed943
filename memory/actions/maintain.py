"""Keeping a record true to its code: confirm, retire, and change its anchors.

What an agent asks of a record that a person reviewed becomes a request, which waits for a person.
"""

from collections.abc import Sequence
from typing import Any

from memory import limits
from memory.actions import succession
from memory.actions.amendments import (
    Outcome,
    anchors_of,
    check_confirmable,
    check_retirable,
    confirm_in,
    move_in,
    new_anchor,
    open_record,
    retire_in,
)
from memory.actions.binding import key_of, resolve_all, snapshot
from memory.actions.contents import referent_of
from memory.actions.drafts import Scrubber
from memory.actions.review_events import events_of
from memory.errors import InvalidInput, NotFound
from memory.models import Anchor, Event, Record, Repository
from memory.recall import records, refs
from memory.recall.refs import Ref, Resolution
from memory.recall.text import echo
from memory.store.encoding import Json
from memory.store.events import Actor, EventType
from memory.sync import anchors as anchoring
from memory.sync.code import Code
from memory.sync.writing import Change, writing

_MOVES = (EventType.ANCHORED, EventType.DETACHED)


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
        try:
            leaving = _anchors_named(code, record, old)
        except NotFound:
            if _was_last_move(change, code, record, old, arriving):
                # The first try may have been stopped between its event and its bindings.
                return move_in(change, code, record, [], [], reason)
            raise
        move = _request_move if _must_ask(change, record) else move_in
        return move(change, code, record, leaving, arriving, reason)


def _was_last_move(change: Change, code: Code, record: Record, old: Ref, arriving: list[Resolution]) -> bool:
    """Whether this is a retry, whose anchor has gone because the first try moved it."""
    moves = [each for each in events_of(change, record.uid) if each.type in _MOVES]
    last = moves[-1].details if moves else {}
    left = {key["written"] for key in last.get("detached", ())}
    return not left.isdisjoint((str(old).strip(), str(refs.resolve(code, old).place))) and {
        found.place for found in arriving
    } <= {anchor.place for anchor in anchors_of(record)}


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


def _anchors_named(code: Code, record: Record, ref: Ref) -> list[Anchor]:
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
