"""Which verdict on a record can be taken back, and what would have to come back with it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple, TypeVar

from memory.models import Domain, Event, Record, Repository
from memory.models.records import Ratifiable
from memory.recall import conflicts
from memory.recall.lineage import kin_of, predecessor_of
from memory.store import standing
from memory.store.events import EventType
from memory.store.standing import OPEN, Trust
from memory.sync import derive

Row = TypeVar("Row", bound=Ratifiable)

# The reason in a rival's rejection. It is also what ties that rejection to the winner's acceptance.
LOST_TO = "{} was chosen instead."
# The id of a verdict that only the record's file holds, as the peer's are.
IN_FILE = "file"
_NOUNS = {
    "accept": "acceptance",
    "reject": "rejection",
    EventType.RETIRED: "retirement",
    EventType.CONFIRMED: "confirmation",
    EventType.DECLINED: "refusal",
}


@dataclass
class LastVerdict:
    item: Ratifiable
    noun: str
    event: Event | None = None
    carried: list[str] = field(default_factory=list)  # The events that took it along to new anchors.

    @property
    def id(self) -> str:
        return self.event.uid if self.event else IN_FILE

    @property
    def event_ids(self) -> list[str]:
        return [self.event.uid, *self.carried] if self.event else []

    @property
    def at(self) -> datetime | None:
        return self.event.at if self.event else self.item.ratified_at

    def detail(self, name: str) -> str:
        return str(self.event.details.get(name, "")) if self.event else ""


class Restored(NamedTuple):
    """A record that comes back as a copy, because its own file can never open again."""

    source: Ratifiable
    status: str
    is_reviewed: bool = False


class Step(NamedTuple):
    verdict: LastVerdict
    restored: list[Restored]  # Each supersedes the one before it, and the first the verdict's own record.


def last_verdict(item: Ratifiable) -> LastVerdict | None:
    """None if there is none, or if the record has moved on since."""
    if item.status == "superseded":
        return None
    if not item.is_open and kin_of(item).filter(supersedes=item.uid).exclude(status="rejected").exists():
        return None
    events = sorted(_events(item.repository_id, [item.uid]), key=lambda event: event.uid, reverse=True)
    reversals = [event for event in events if event.type == EventType.REVERSED and event.by_person]
    if any("successor" in event.details for event in reversals):
        return None
    undone = {uid for event in reversals for uid in event.details.get("after", ())}
    carried = []
    for event in (event for event in events if event.uid not in undone):
        noun = _NOUNS.get(event.details.get("verdict") or event.type)
        if event.details.get("action") == standing.CARRY:
            carried.append(event.uid)
        elif noun and (noun in ("rejection", "retirement")) != item.is_open:
            return LastVerdict(item, noun, event, carried if noun == "acceptance" else [])
    if item.status == "accepted" and item.is_open and item.ratified_at:
        return LastVerdict(item, "acceptance")
    noun = {"rejected": "rejection", "dropped": "rejection", "deprecated": "retirement"}.get(item.status)
    return LastVerdict(item, noun) if noun else None


def steps(verdict: LastVerdict) -> list[Step]:
    """The verdict, then those that went with it: on its rivals, and on its evidence."""
    return [Step(each, _restored(each)) for each in (verdict, *_companions(verdict))]


def without_restored(repository: Repository, rows: Iterable[Row]) -> list[Row]:
    """Leaves out those whose ending was taken back: a copy speaks for each."""
    rows = list(rows)
    ended = [row.uid for row in rows if not row.is_open]
    reversals = _events(repository.pk, ended, type=EventType.REVERSED) if ended else []
    restored = {event.record_id for event in reversals if "successor" in event.details}
    return [row for row in rows if row.uid not in restored]


def _events(slug: str, uids: list[str], **equal: object) -> list[Event]:
    return list(Event.objects.filter(repository=slug, record_id__in=uids, **equal))


def _companions(verdict: LastVerdict) -> list[LastVerdict]:
    item = verdict.item
    if verdict.event is None or verdict.event.type != EventType.REVIEWED:
        return []
    losses = Event.objects.filter(
        repository=item.repository_id, at=verdict.event.at, reason=LOST_TO.format(item.uid)
    )
    others = [
        *kin_of(item).filter(uid__in=losses.values("record_id")).order_by("key"),
        *Record.objects.filter(supported__decision_id=item.pk).order_by("key"),
    ]
    return [
        last for other in others if (last := last_verdict(other)) and last.event and last.at == verdict.at
    ]


def _restored(verdict: LastVerdict) -> list[Restored]:
    """Empty if the verdict changed no record's file, so that an event is enough to take it back."""
    item = verdict.item
    if verdict.noun in ("rejection", "retirement"):
        is_ended_in_file = item.file_status not in OPEN or getattr(item, "file_valid_to", None)
        return [_as_before_its_end(verdict)] if is_ended_in_file else []
    if verdict.detail("action") == standing.REVISE:
        return _displaced(verdict)
    if verdict.noun != "acceptance" or item.ratified_at != verdict.at:
        return []
    # While a rival replaces the predecessor too, that has no place to come back to.
    return [*([] if conflicts.rivals_of(item) else _displaced(verdict)), Restored(item, "proposed")]


def _as_before_its_end(verdict: LastVerdict) -> Restored:
    item = verdict.item
    was_proposed = (
        not item.ratified_at if isinstance(item, Domain) else item.file_status in ("rejected", "proposed")
    )
    events = derive.events_of(item.repository, [item.uid]).get(item.uid, [])
    earlier = [event for event in events if event.id not in verdict.event_ids]
    before = standing.own_standing("proposed" if was_proposed else "accepted", item.digest, "", earlier)
    # A copy has none of the events that made a contest, so it must not win that by coming back.
    if before.status != "accepted" or before.contested:
        return Restored(item, "proposed")
    return Restored(item, "accepted", before.trust == Trust.REVIEWED)


def _displaced(verdict: LastVerdict) -> list[Restored]:
    """The predecessors that an acceptance ended, oldest first."""
    found: list[Restored] = []
    # A copy has the ratifier of its source, whose acceptance is older than the copy and ended nothing for it.
    written = getattr(verdict.item, "valid_from", None)
    if verdict.event is None and written and verdict.at and written > verdict.at:
        return found
    is_source = verdict.detail("action") == standing.REVISE
    seen, elder = {verdict.item.uid}, predecessor_of(verdict.item)
    while elder and elder.uid not in seen:
        seen.add(elder.uid)
        was_in_force = elder.uid == verdict.detail("replaced")
        ended_at = getattr(elder, "file_valid_to", None)
        ended_then = bool(ended_at and verdict.at and ended_at >= verdict.at)
        if is_source or (elder.file_status == "superseded" and (was_in_force or ended_then)):
            is_accepted = was_in_force or bool(elder.ratified_at)
            is_reviewed = is_accepted and elder.trust == Trust.REVIEWED
            found.insert(0, Restored(elder, OPEN[is_accepted], is_reviewed))
        if was_in_force:
            break
        is_source, elder = False, predecessor_of(elder)
    return found
