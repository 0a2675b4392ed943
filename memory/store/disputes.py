"""Flags and reminders: what anyone may put before a person, and only a person can answer."""

from collections.abc import Collection, Mapping, Sequence

from memory.store.events import EventType, Happening
from memory.store.standing import OPEN, Contest, Standing

_ANSWERS = (EventType.REVIEWED, EventType.CONFIRMED, EventType.DISMISSED)


def _answered(events: Sequence[Happening]) -> set[str]:
    answers = (event for event in events if event.by_person and event.type in _ANSWERS)
    return {uid for event in answers for uid in event.details.get("after", ())}


def open_flags(events: Sequence[Happening]) -> list[Happening]:
    flags = [event for event in events if event.type == EventType.FLAGGED]
    answered = _answered(events) if flags else ()
    return [flag for flag in flags if flag.id not in answered]


def others_named(events: Sequence[Happening]) -> set[str]:
    """The records that a flag, answered or not, sets against this one."""
    return {
        uid for event in events if event.type == EventType.FLAGGED and (uid := event.details.get("other"))
    }


def settle(
    standings: Mapping[str, Standing], events: Mapping[str, Sequence[Happening]], *, ending: Collection[str]
) -> dict[str, list[str]]:
    """Mark the flagged records as contested, and return the flags that stand on each.

    A contradiction is a flag on each side, and stands while both sides do. A contested record is served
    past its end, so one that is `ending` is not marked.
    """
    flags = {
        uid: found
        for uid, own in events.items()
        if uid in standings
        and standings[uid].status in OPEN
        and uid not in ending
        and (found := open_flags(own))
    }

    def stands(uid: str, flag: Happening) -> bool:
        other = flag.details.get("other")
        return not other or any(each.details.get("other") == uid for each in flags.get(other, ()))

    kept = {uid: ids for uid, own in flags.items() if (ids := [flag.id for flag in own if stands(uid, flag)])}
    for uid in kept:
        standings[uid].contest = standings[uid].contest or Contest.DECLARED
    return kept


def reminder(events: Sequence[Happening]) -> Happening | None:
    """The last one set, unless it was cleared, or a person has looked at the record since it fell due."""
    last = next((event for event in reversed(events) if event.type == EventType.REMINDER), None)
    return last if last and "due" in last.details and last.id not in _answered(events) else None
