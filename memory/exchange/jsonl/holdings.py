"""What a store holds before an import, and whether the import's lines fit it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from memory.exchange.jsonl.bundles import Bundle
from memory.exchange.jsonl.reading import Line
from memory.models import Domain, Entity, Event, Initiative, Record, Repository, StoreProblem
from memory.store.encoding import Damaged, Json
from memory.store.events import EventType
from memory.store.fields import Fields
from memory.store.layout import Folder, Key
from memory.sync.load import stored_value


class Held(NamedTuple):
    type: str
    status: str
    supersedes: str
    slug: str = ""


class Holdings:
    """The caller holds the lock, and has caught up."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        rows = Record.objects.filter(repository=repository).values_list("uid", "type", "status", "supersedes")
        self.records = {row[0]: Held(*row[1:]) for row in rows}
        for domain in Domain.objects.filter(repository=repository):
            self.records[domain.uid] = Held("domain", domain.status, domain.supersedes, domain.slug)
        self.entities = set(Entity.objects.filter(repository=repository).values_list("uid", flat=True))
        self.initiatives = set(Initiative.objects.filter(repository=repository).values_list("uid", flat=True))
        self.damaged = set(
            StoreProblem.objects.filter(repository=repository).values_list("subject", flat=True)
        )
        events = Event.objects.filter(repository=repository)
        # The record of each event and verification.
        self.subjects = dict(events.values_list("uid", "record_id"))
        # By record, its `imported` events, each with the events that it lists.
        self.imports: dict[str, dict[str, set[str]]] = defaultdict(dict)
        for uid, record_id, details in events.filter(type=EventType.IMPORTED).values_list(
            "uid", "record_id", "details"
        ):
            self.imports[record_id][uid] = set(details.get("after", ()))
        by_people = events.filter(by_person=True).exclude(type=EventType.IMPORTED)
        adopted = {
            record_id
            for uid, record_id in by_people.values_list("uid", "record_id")
            if uid not in self.foreign_events(record_id)
        }
        # Written here, or acted on by a person here.
        self.own = {uid for uid in self.records if uid not in self.imports or uid in adopted}

    def foreign_events(self, record_id: str) -> set[str]:
        return set().union(*self.imports.get(record_id, {}).values())

    def set_aside(self, record_id: str) -> tuple[list[str], set[str]]:
        """The statuses, and the ids of the events, that came with a record and were given no effect."""
        statuses, events = [], set()
        for uid in self.imports.get(record_id, ()):
            with suppress(Damaged):
                aside = Fields(
                    Fields(stored_value(self._repository, Key(Folder.EVENTS, uid))).get("set_aside")
                )
                events |= {Fields(event).text("id") for event in aside.items("events")}
                statuses.append(Fields(aside.get("record")).text("status"))
        return statuses, events

    def has(self, key: Key) -> bool:
        if key.folder is Folder.ENTITIES:
            return key.id in self.entities
        if key.folder is Folder.INITIATIVES:
            return key.id in self.initiatives
        return key.id in (
            self.subjects if key.folder in (Folder.EVENTS, Folder.VERIFICATIONS) else self.records
        )


def misfits(lines: list[Line], store: Holdings) -> list[tuple[int, str]]:
    """The number and cause of each line that would leave the store unsound."""
    whole = _Whole([line.bundle for line in lines], store)
    return [(line.number, cause) for line in lines if (cause := next(whole.faults(line.bundle), ""))]


class _Whole:
    """The store and the file together."""

    def __init__(self, bundles: list[Bundle], store: Holdings) -> None:
        self.store = store
        arriving = [bundle for bundle in bundles if bundle.is_ratifiable]
        self.types = {each.id: each.type for each in arriving} | {
            uid: held.type for uid, held in store.records.items()
        }
        predecessors = {each.id: each.supersedes for each in arriving} | {
            uid: held.supersedes for uid, held in store.records.items()
        }
        parents = {each.id: each.record.get("parent_id") or "" for each in arriving if each.type == "domain"}
        self.followed = {*predecessors.values(), *(each.supersedes for each in arriving)}
        self.loops = {"supersedes": _in_loops(predecessors), "parent_id": _in_loops(parents)}
        self.entities = store.entities | {bundle.id for bundle in bundles if bundle.type == "entity"}
        self.entities.update(entity["entity_id"] for bundle in bundles for entity in bundle.entities)
        self.subjects = dict(store.subjects)
        self.seen: dict[Key, Json] = {}

    def faults(self, bundle: Bundle) -> Iterator[str]:
        for key, value in ((bundle.key, bundle.record), *bundle.parts()):
            if key.path in self.store.damaged:
                yield f"this store has a damaged {key.path}; repair it first"
            if self.seen.setdefault(key, value) != value:
                yield f"an earlier line has a different {key.path}"
        for event in (*bundle.events, *bundle.verifications):
            if self.subjects.setdefault(event["id"], bundle.id) != bundle.id:
                yield f"the event id {event['id']} belongs to another record"
        if {event["id"] for event in bundle.events} & {check["id"] for check in bundle.verifications}:
            yield "an event and a verification have the same id"
        if not bundle.is_ratifiable:
            return
        if (path := Key(Folder.BINDINGS, bundle.id).path) in self.store.damaged:
            yield f"this store has a damaged {path}; repair it first"
        if self.types[bundle.id] != bundle.type:
            yield f"a {self.types[bundle.id]} has the same id"
        yield from self._loose_ends(bundle)

    def _loose_ends(self, bundle: Bundle) -> Iterator[str]:
        links = [("supersedes", bundle.supersedes, bundle.type)]
        if bundle.type == "domain":
            links.append(("parent_id", bundle.record.get("parent_id") or "", "domain"))
        if bundle.type == "fact":
            links += [("supports", uid, "decision") for uid in bundle.record.get("supports", ())]
        for name, uid, type in links:
            if uid and self.types.get(uid) != type:
                yield f"`{name}` names {uid}, and neither the file nor this store has such a {type}"
            if bundle.id in self.loops.get(name, ()):
                yield f"following `{name}` leads back to this {type}"
        for binding in bundle.bindings or ():
            if (uid := binding["entity_id"]) not in self.entities:
                yield f"a binding names {uid}, an entity that neither the file nor this store has"
        if bundle.file_status == "superseded" and bundle.id not in self.followed:
            yield "it is superseded, and neither the file nor this store has its successor"


def _in_loops(links: Mapping[str, str]) -> set[str]:
    looped: set[str] = set()
    walk_of: dict[str, str] = {}
    for start in links:
        uid = start
        while uid in links and uid not in walk_of:
            walk_of[uid], uid = start, links[uid]
        while walk_of.get(uid) == start and uid not in looped:
            looped.add(uid)
            uid = links[uid]
    return looped
