"""Each record's standing at a past moment: the same function as today's, of what was known then."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from typing import NamedTuple

from memory.git.objects import Objects
from memory.models import Event, Record, Repository
from memory.recall.past.files import StoreAt
from memory.recall.past.moments import Moment, moment_of
from memory.store import disputes, standing
from memory.store.events import EventType, Happening
from memory.store.layout import RECORD_FOLDERS, Folder, Key
from memory.store.schema import TEXTS
from memory.store.standing import Standing
from memory.sync.tables import among


class State(NamedTuple):
    status: str
    trust: str
    contested: bool
    valid_to: datetime | None


class Past:
    """At a commit that has the store, its files decide. Otherwise the dates in today's files do."""

    def __init__(self, repository: Repository, moment: Moment, files: StoreAt | None) -> None:
        self.repository, self.moment, self.files = repository, moment, files
        self._states: dict[str, State | None] = {}

    @property
    def note(self) -> str:
        by_date = (
            " That commit has no store, so its date is used." if self.moment.commit and not self.files else ""
        )
        return f"As of {self.moment}: this may have changed since. Places in the code are today's.{by_date}"

    def states(self, keys: Collection[str]) -> dict[str, State]:
        """By key, of the records that existed."""
        if missing := set(keys) - self._states.keys():
            self._states |= dict.fromkeys(missing) | self._work_out(missing)
        return {key: state for key in keys if (state := self._states[key])}

    def records(self, records: Iterable[Record]) -> list[Record]:
        """Those that existed, changed in place to how they stood. Drift is today's, so it is left out."""
        records = list(records)
        states = self.states([record.key for record in records])
        for record in records:
            if state := states.get(record.key):
                record.status, record.trust, record.contested, record.valid_to = state
                record.drifted = record.edited = False
                record.disputes = []
        return [record for record in records if record.key in states]

    def knows(self, event: Event) -> bool:
        if not self.files:
            return event.at <= self.moment.time
        folder = Folder.VERIFICATIONS if event.type == EventType.VERIFIED else Folder.EVENTS
        return self.files.has(Key(folder, event.uid))

    def _work_out(self, keys: set[str]) -> dict[str, State | None]:
        family, events = self._family(keys)
        known = {
            uid: standing.in_effect([_happening(event) for event in own if self.knows(event)])
            for uid, own in events.items()
        }
        standings: dict[str, Standing] = {}
        ends = {}
        for uid, record in family.items():
            if filed := self._filed(record, family, events):
                own = known.get(uid, [])
                # Anchors that were added since have changed the digest that a review of that time names.
                seen = [] if record.edited else [event.details.get("digest", "") for event in own]
                state = standings[uid] = standing.own_standing(
                    filed[0], record.digest, record.provenance["source"], own, equal_digests=seen
                )
                ends[uid] = None if state.overrules_end else filed[1]
        standing.settle_successions(standings, {uid: family[uid].supersedes for uid in standings})
        disputes.settle(standings, known, ending={uid for uid, end in ends.items() if end})
        return {
            family[uid].key: State(state.status, str(state.trust), state.contested, ends[uid])
            for uid, state in standings.items()
        }

    def _family(self, keys: set[str]) -> tuple[dict[str, Record], dict[str, list[Event]]]:
        """The records with their predecessors, their successors, and those said to contradict them."""
        rows, repository = Record.objects.defer(*TEXTS), self.repository
        family: dict[str, Record] = {}
        events = defaultdict(list)
        found = list(among(rows, "key", keys))
        while found:
            new = {record.uid: record for record in found}
            family |= new
            related = {record.supersedes for record in found}
            for event in among(Event.objects.filter(repository=repository), "record_id", new):
                events[event.record_id].append(event)
                related.add(event.details.get("other", ""))
            kin = (
                *among(rows, "key", map(repository.key, related - family.keys() - {""})),
                *among(rows.filter(repository=repository), "supersedes", new),
            )
            found = [record for record in kin if record.uid not in family]
        return family, {uid: sorted(own, key=lambda event: event.uid) for uid, own in events.items()}

    def _filed(
        self, record: Record, family: dict[str, Record], events: dict[str, list[Event]]
    ) -> tuple[str, datetime | None] | None:
        """The status and the end that its file had; None if there was no file yet."""
        if self.files:
            file = self.files.read(Key(RECORD_FOLDERS[record.type], record.uid))
            return (file["file_status"], file["file_valid_to"]) if file else None
        then, end, elder = self.moment.time, record.file_valid_to, family.get(record.supersedes)
        # Each wording of one document has that document's date, and begins when the one before it ends.
        is_rewording = elder and elder.valid_from == record.valid_from and elder.file_status == "superseded"
        if record.valid_from > then or (elder and is_rewording and (elder.file_valid_to or then) > then):
            return None
        if record.ratified_at and record.ratified_at > then:
            return "proposed", None
        if not end or end <= then or record.file_status == "proposed":
            return record.file_status, end
        return "accepted" if _was_accepted(record, family, events) else "proposed", None


def _was_accepted(record: Record, family: dict[str, Record], events: dict[str, list[Event]]) -> bool:
    """Of a record that has ended since. A proposal can be replaced without ever having been in force."""
    if record.file_status != "superseded" or record.ratified_at:
        return record.file_status != "rejected"
    for successor in (uid for uid, other in family.items() if other.supersedes == record.uid):
        for event in events.get(successor, ()):
            if event.details.get("verdict") == "accept" and event.details.get("action") != standing.CARRY:
                return bool(event.details.get("replaced") == record.uid)
    return bool(record.provenance["source"] != "agent")


def _happening(event: Event) -> Happening:
    return Happening(event.uid, event.type, event.by_person, event.details)


@contextmanager
def as_of(repository: Repository, typed: str | Moment, *, is_start: bool = False) -> Iterator[Past]:
    moment = typed if isinstance(typed, Moment) else moment_of(repository, typed, is_start=is_start)
    with closing(Objects(repository.root_path)) as objects:
        files = StoreAt(objects, moment.commit, repository.store_prefix) if moment.commit else None
        yield Past(repository, moment, files if files and files.exists else None)
