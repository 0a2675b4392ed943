"""Reading a record's events, and adding a review that takes the place of the earlier ones."""

from collections.abc import Sequence

from memory.models import Record
from memory.models.records import Ratifiable
from memory.store import disputes, standing, times
from memory.store.events import EventType, Happening
from memory.sync import derive
from memory.sync.writing import Change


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
    events = events_of(change, item.uid)
    flags = [flag.id for flag in disputes.open_flags(events)]
    answered = [] if action == standing.CARRY else [*flags, *due_reminder(events)]
    return change.append(
        EventType.REVIEWED,
        item.uid,
        verdict=verdict,
        digest=digest or item.digest,
        reason=reason,
        after=[*standing.settled_by_review(events), *staged, *answered],
        action=standing.REINSTATE if reinstates else action,
        replaced=replaced,
    )


def due_reminder(events: Sequence[Happening]) -> list[str]:
    """Its id, if it has fallen due. A look before that day does not answer it."""
    reminder = disputes.reminder(events)
    return [reminder.id] if reminder and reminder.details["due"] <= times.now().date().isoformat() else []


def events_of(change: Change, uid: str) -> list[Happening]:
    return derive.events_of(change.repository, [uid]).get(uid, [])
