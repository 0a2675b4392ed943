"""A person's answer to what an agent asks of a reviewed record."""

from memory.actions import amendments, review_events
from memory.actions.binding import key_of, resolve_all
from memory.actions.drafts import Scrubber
from memory.errors import Conflict, NotAllowed
from memory.models import Event
from memory.recall.refs import Ref
from memory.store.events import EventType
from memory.sync import anchors as anchoring
from memory.sync.writing import Change


def answer(change: Change, request: Event, granted: bool, reason: str) -> str:
    """Carry it out or decline it, and return the new event's id. Empty if it has this answer already."""
    if not request.awaiting:
        events = review_events.events_of(change, request.record_id)
        answers = [event for event in events if event.details.get("request") == request.uid]
        if answers and (answers[-1].type != EventType.DECLINED) == granted:
            return ""
        raise Conflict(f"The request {request.uid} is no longer open.")
    if not change.by.is_person:
        raise NotAllowed(
            "Only a person can answer a request.", fix="Ask one to use the admin or `sidegraph ratify`."
        )
    if not granted:
        return change.append(EventType.DECLINED, request.record_id, request=request.uid, reason=reason)
    return _grant(change, request, reason or request.reason).event_id


def _grant(change: Change, request: Event, reason: str) -> amendments.Outcome:
    code = anchoring.located(change.repository, everything=True)
    record, details = amendments.open_record(change.repository, request.record_id), request.details
    if details.get("action") == "confirm":
        return amendments.confirm_in(change, code, record, reason, details.get("referent"), request.uid)
    if details.get("action") == "retire":
        return amendments.retire_in(change, record, reason, request.uid)
    if details.get("action") in ("reanchor", "detach"):
        leaving = [
            each for each in amendments.anchors_of(record) if key_of(each) in details.get("detached", ())
        ]
        wanted = [Ref(entry["file_path"], entry["name"]) for entry in details.get("anchors", ())]
        arriving = resolve_all(code, wanted, Scrubber())
        return amendments.move_in(change, code, record, leaving, arriving, reason, request.uid)
    raise Conflict(f"{request.uid} asks for something that this release cannot do.", fix="Upgrade Sidegraph.")
