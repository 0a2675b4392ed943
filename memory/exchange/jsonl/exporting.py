"""The store as JSONL. It is read from the files, so that fields and events we do not know come along."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from memory import progress, system
from memory.errors import Conflict
from memory.exchange.exports.selection import DOMAIN_LABEL, hidden_labels
from memory.exchange.exports.withholding import Withheld
from memory.exchange.jsonl import filtering
from memory.exchange.jsonl.bundles import FOLDERS, FORMAT, VERSION, Bundle, line_of
from memory.exchange.jsonl.tidying import tidy
from memory.models import Binding, Domain, Entity, Event, Initiative, Record, Repository, StoreProblem
from memory.models.repository import uid_of
from memory.recall import audiences
from memory.store.encoding import Damaged, Json
from memory.store.events import EventType
from memory.store.layout import Folder, Key
from memory.sync import freshness
from memory.sync.load import stored_value


class Exported(NamedTuple):
    text: str
    withheld: int


def export(repository: Repository, audience: str = audiences.TEAM) -> Exported:
    audience = audiences.named(audience)
    with system.locked(repository.store_path):
        freshness.catch_up(repository, everything=True)
        hidden = audiences.withheld_from(repository, audience, audiences.reaches(repository))
        domains = list(Domain.objects.filter(repository=repository))
        states = {row.uid: filtering.State("domain", row.status, row.supersedes, None) for row in domains}
        rows = Record.objects.filter(repository=repository)
        for row in rows.values_list("uid", "type", "status", "supersedes", "valid_from"):
            states[row[0]] = filtering.State(*row[1:])
        shown = sorted(states.keys() - hidden)
        reader = _Reader(repository, hidden_labels(domains, hidden))
        bundles = []
        with progress.step("Reading records") as report:
            for done, uid in enumerate(shown):
                report(done, len(shown))
                bundles.append(reader.bundle(states[uid].type, uid))
        if audience != audiences.PUBLIC:
            bundles += reader.unattached()
        withheld = Withheld([*hidden, *(uid for each in hidden for uid, _ in reader.events.get(each, ()))])
    lines = [line_of({"format": FORMAT, "version": VERSION, "audience": audience, "lines": len(bundles)})]
    with progress.step("Writing lines") as report:
        for bundle in filtering.for_audience(bundles, states, withheld, audience):
            report(len(lines), len(bundles))
            lines.append(bundle.line())
    return Exported("".join(lines), len(states) - len(shown))


class _Reader:
    """Reads what the mirror says is there and sound. The caller holds the lock, and has caught up."""

    def __init__(self, repository: Repository, unnamed: set[str]) -> None:
        self.repository = repository
        self.events: dict[str, list[tuple[str, str]]] = defaultdict(list)
        events = Event.objects.filter(repository=repository).values_list("uid", "type", "record_id")
        for uid, type, record_id in sorted(events):
            self.events[record_id].append((uid, type))
        entities = Entity.objects.filter(repository=repository).values_list("uid", "canonical_name")
        self._names = {uid: name for uid, name in sorted(entities) if name not in unnamed}
        self._by_name = defaultdict(list)
        for uid, name in self._names.items():
            self._by_name[name].append(uid)
        self._damaged = set(
            StoreProblem.objects.filter(repository=repository).values_list("subject", flat=True)
        )
        self._used: set[str] = set()
        self._entity = cache(lambda uid: self._read(Key(Folder.ENTITIES, uid)))

    def bundle(self, type: str, uid: str) -> Bundle:
        record, events, verifications = self._read(Key(FOLDERS[type], uid)), [], []
        for event_id, event_type in self.events.get(uid, ()):
            if event_type != EventType.VERIFIED:
                events.append(self._read(Key(Folder.EVENTS, event_id)))
            elif verification := self._read(Key(Folder.VERIFICATIONS, event_id), required=False):
                verifications.append(verification)
        if type == "domain":
            bindings, wanted = None, set(self._by_name.get(DOMAIN_LABEL + record["slug"], ()))
        else:
            bindings = self._read(Key(Folder.BINDINGS, uid), required=False)
            wanted = {tie["entity_id"] for tie in bindings or ()} | set(_entities_in(events))
        wanted &= self._names.keys()
        self._used |= wanted
        entities = list(map(self._entity, sorted(wanted)))
        bundle = Bundle(type, uid, record, bindings, entities, events, verifications)
        return bundle.revised(bindings=bindings and [tie for tie in bindings if tie["entity_id"] in wanted])

    def unattached(self) -> Iterator[Bundle]:
        """Initiatives, and the entities to which no record is bound."""
        for uid in sorted(
            Initiative.objects.filter(repository=self.repository).values_list("uid", flat=True)
        ):
            yield Bundle("initiative", uid, self._read(Key(Folder.INITIATIVES, uid)))
        bound = Binding.objects.filter(repository=self.repository).values_list("entity_id", flat=True)
        for uid in sorted(self._names.keys() - self._used - set(map(uid_of, bound))):
            yield Bundle("entity", uid, self._entity(uid))

    def _read(self, key: Key, *, required: bool = True) -> Any:
        if not required and key.path in self._damaged:
            return None
        try:
            value = stored_value(self.repository, key)
            return None if value is None and not required else tidy(key, value)
        except Damaged:
            raise Conflict(f"{key.path} changed during the export.", fix="Export again.") from None


def _entities_in(events: list[Json]) -> Iterator[str]:
    """An anchor can be held by its event alone, if a merge lost its binding."""
    for event in events:
        if event["type"] == EventType.ANCHORED:
            yield from (entry.get("entity_id") for entry in event.get("anchors") or ())
