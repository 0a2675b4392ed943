"""Saying that a record is wrong, or that two contradict. Nothing ends until a person decides."""

from memory.actions import review, review_events
from memory.actions.amendments import Outcome, open_record
from memory.actions.drafts import Scrubber
from memory.errors import Conflict, InvalidInput
from memory.models import Record, Repository
from memory.recall import conflicts
from memory.recall.text import echo
from memory.store import disputes
from memory.store.events import Actor, EventType
from memory.sync.writing import Change, writing

_QUEUED = "It is served as contested, and waits in the review queue until a person decides."


def flag(repository: Repository, uid: str, *, by: Actor, reason: str, contradicts: str = "") -> Outcome:
    """The same again writes nothing."""
    scrubber = Scrubber()
    reason = scrubber.required("reason", reason)
    uids = [uid, contradicts] if contradicts.strip() else [uid]
    with writing(repository, by, f"Flag {' against '.join(map(echo, uids))}", about=uids) as change:
        sides = _sides(repository, uids)
        for side in sides:
            if side.valid_to:
                raise Conflict(f"{side.uid} has an end date already.", fix="Retire it to end it now.")
            if len(sides) > 1 and side.status != "accepted":
                raise Conflict(f"{side.uid} is only proposed.", fix="Flag it alone, or reject it.")
        outcome = Outcome(sides[0].uid, "unchanged", redactions=scrubber.redactions, notes=[_QUEUED])
        for side, other in _each_with_other(sides):
            standing = conflicts.flags_of(side)
            if not any(
                each.details.get("other", "") == other and (other or each.reason == reason)
                for each in standing
            ):
                event_id = change.append(EventType.FLAGGED, side.uid, reason=reason, other=other)
                outcome.status, outcome.event_id = "done", outcome.event_id or event_id
    return outcome


def dismiss(repository: Repository, uid: str, *, by: Actor, other: str = "", reason: str = "") -> Outcome:
    """A person's word that the flags on a record are mistaken; with `other`, that the two can both stand.

    Such a pair is not suggested again.
    """
    review.check_is_reviewer(by)
    reason = Scrubber().optional("reason", reason)
    uids = [uid, other] if other.strip() else [uid]
    summary = f"Dismiss the flags on {' and '.join(map(echo, uids))}"
    with writing(repository, by, summary, about=uids) as change:
        sides = _sides(repository, uids)
        event_id = dismiss_in(change, sides[0], reason, sides[1].uid if sides[1:] else "")
    return Outcome(sides[0].uid, "done" if event_id else "unchanged", event_id)


def dismiss_in(change: Change, record: Record, reason: str, other: str = "") -> str:
    """The new event's id; empty if there was nothing to dismiss. One side's answer settles both."""
    events = review_events.events_of(change, record.uid)
    flags = [each.id for each in disputes.open_flags(events) if other in ("", each.details.get("other"))]
    said = {event.details.get("other") for event in events if event.type == EventType.DISMISSED}
    if not flags and (not other or other in said):
        return ""
    return change.append(EventType.DISMISSED, record.uid, after=flags, other=other, reason=reason)


def _sides(repository: Repository, uids: list[str]) -> list[Record]:
    sides = [open_record(repository, uid) for uid in uids]
    if len(set(sides)) < len(sides):
        raise InvalidInput("The two ids are one record.", fix="Give two records, or one id alone.")
    return sides


def _each_with_other(sides: list[Record]) -> list[tuple[Record, str]]:
    return [(sides[0], sides[1].uid), (sides[1], sides[0].uid)] if sides[1:] else [(sides[0], "")]
