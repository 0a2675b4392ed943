"""What happened to a record, in words."""

from dataclasses import dataclass, field
from datetime import datetime

from memory.models import Event, Record
from memory.models.records import Ratifiable
from memory.store import standing
from memory.store.encoding import Json
from memory.store.events import EventType

MOST_ENTRIES = 60

# By type, or by verdict or action for a review: what to say, and its tone.
_WORDS: dict[str, tuple[str, str]] = {
    EventType.CAPTURED: ("Written", "info"),
    "accept": ("Accepted", "good"),
    "reject": ("Rejected", "bad"),
    standing.CARRY: ("Review carried over", ""),
    standing.REVISE: ("Edited and accepted", "good"),
    standing.REINSTATE: ("Reinstated", "good"),
    EventType.CONFIRMED: ("Confirmed as still true", "good"),
    EventType.VERIFIED: ("Confirmed as still true", "good"),
    EventType.RETIRED: ("Retired", "bad"),
    EventType.ANCHORED: ("Anchored", ""),
    EventType.DETACHED: ("Anchor removed", ""),
    EventType.PINNED: ("Anchors pinned", ""),
    EventType.DECLINED: ("Request declined", ""),
    EventType.REVERSED: ("Verdict taken back", "warn"),
    EventType.IMPORTED: ("Imported from elsewhere", "info"),
    EventType.DISMISSED: ("Let stand", "good"),
    EventType.REDACTED: ("Secret blanked", "warn"),
}
_THROUGH = {"admin": "in the browser", "terminal": "at a terminal", "mcp": "over MCP", "api": "over the API"}


@dataclass
class Entry:
    at: datetime
    what: str
    tone: str = ""
    by: str = ""
    through: str = ""
    reason: str = ""
    git: Json = field(default_factory=dict)
    added: list[str] = field(default_factory=list)  # Anchors.
    removed: list[str] = field(default_factory=list)


def entries(item: Ratifiable, events: list[Event]) -> list[Entry]:
    """Oldest first. What the peer does leaves no event, so that is read from the record's own fields."""
    found = [entry_of(event) for event in events]
    told = {event.details.get("verdict") or event.type for event in events}
    unrecorded = []
    if item.ratified_at and "accept" not in told:
        unrecorded.append(Entry(item.ratified_at, "Accepted", "good", item.ratified_by))
    if isinstance(item, Record):
        if EventType.CAPTURED not in told:
            found.insert(0, Entry(item.valid_from, "Written", "info", item.author))
        if item.valid_to and not item.is_open and not told & {"reject", EventType.RETIRED}:
            ending = {"superseded": "Superseded", "rejected": "Rejected"}.get(item.status, "Ended")
            unrecorded.append(Entry(item.valid_to, ending, "special"))
    for entry in unrecorded:
        found.insert(sum(other.at <= entry.at for other in found), entry)
    return found


def entry_of(event: Event) -> Entry:
    details = event.details
    action = details.get("action", "")
    if event.type == EventType.REQUESTED:
        what, tone = f"Asked to {action}", "warn"
    elif event.type == EventType.FLAGGED:
        what, tone = f"Flagged as {'contradicting another' if 'other' in details else 'wrong'}", "warn"
    elif event.type == EventType.REMINDER:
        what, tone = f"To be looked at on {details['due']}" if "due" in details else "Reminder cleared", ""
    elif event.type == EventType.AUDIENCE:
        what, tone = f"Audience set to {details['audience']}", ""
    elif event.type == EventType.REVIEWED:
        is_special = action in (standing.CARRY, standing.REINSTATE, standing.REVISE)
        what, tone = _WORDS[action if is_special else details["verdict"]]
    else:
        what, tone = _WORDS.get(event.type, (event.type.capitalize(), ""))
    through = _THROUGH.get(event.via, f"through {event.via}" if event.via else "")
    entry = Entry(event.at, what, tone, event.by, through, event.reason, details.get("git", {}))
    if event.type in (EventType.ANCHORED, EventType.DETACHED, EventType.REQUESTED):
        entry.added = [anchor["written"] for anchor in details.get("anchors", ())]
        entry.removed = [anchor["written"] for anchor in details.get("detached", ())]
    return entry
