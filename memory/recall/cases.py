"""Everything that a verdict on one item touches. The mirror is taken as it is."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from django.db.models import Q

from memory.graph.places import Place
from memory.models import Anchor, Domain, Event, Record, Support
from memory.models.records import Ratifiable
from memory.recall import conflicts, lineage, records
from memory.recall.queues import Item
from memory.store import anchor_events, standing
from memory.store.events import Happening
from memory.store.standing import Contest


@dataclass
class Case:
    item: Item
    record: Ratifiable | None  # The item itself, or what a request is about, unless that is gone.
    evidence: list[Record] = field(default_factory=list)
    displaced: list[Ratifiable] = field(default_factory=list)  # Accepting it replaces these.
    rivals: list[Ratifiable] = field(default_factory=list)  # Accepting it ends these.
    ahead: list[Ratifiable] = field(default_factory=list)  # Accepting it makes it a rival of these.
    # By key, for each of the above. Events are in the order in which they apply.
    anchors: dict[str, list[Anchor]] = field(default_factory=dict)
    events: dict[str, list[Event]] = field(default_factory=dict)

    @property
    def request(self) -> Event | None:
        return self.item if isinstance(self.item, Event) else None

    @property
    def members(self) -> list[Ratifiable]:
        own = [self.record] if self.record else []
        return [*own, *self.evidence, *self.displaced, *self.rivals, *self.ahead]

    @property
    def own_anchors(self) -> list[Anchor]:
        return self.anchors.get(self.record.pk, []) if self.record else []

    @property
    def own_events(self) -> list[Event]:
        return self.events.get(self.record.pk, []) if self.record else []

    @property
    def happenings(self) -> list[Happening]:
        events = self.own_events
        return standing.in_effect(
            [Happening(each.uid, each.type, each.by_person, each.details) for each in events]
        )

    def supported(self) -> list[Record]:
        """The decisions that a fact is evidence for."""
        is_fact = isinstance(self.item, Record) and self.item.supports
        return list(Record.objects.filter(evidence__fact_id=self.item.pk).order_by("key")) if is_fact else []

    def rival_anchors(self) -> list[list[Anchor]]:
        """For each anchor that two branches moved apart, the places that it has now."""
        if not (self.record and self.record.contest == Contest.ANCHORS):
            return []
        groups = anchor_events.rival_anchors(self.happenings)
        return [[anchor for anchor in self.own_anchors if anchor.written in group] for group in groups]


def case_of(item: Item) -> Case:
    return cases_of([item])[0]


def cases_of(items: Sequence[Item]) -> list[Case]:
    about = requested_records(items)
    cases = [Case(item, about.get(item.pk) if isinstance(item, Event) else item) for item in items]
    evidence = defaultdict(list)
    links = Support.objects.filter(decision__in=[item.pk for item in items]).select_related("fact")
    for link in links.order_by("fact_id"):
        if link.fact.is_open:
            evidence[link.decision_id].append(link.fact)
    for case in cases:
        case.evidence = evidence[case.item.pk]
        if isinstance(case.item, Ratifiable):
            _add_family(case, case.item)
    members = [member for case in cases for member in case.members]
    anchors, events = records.anchors_by_record(member.pk for member in members), _events_of(members)
    for case in cases:
        case.anchors, case.events = anchors, events
    return cases


def requested_records(items: Sequence[Item]) -> dict[str, Record]:
    """By the key of each request among the items, the record that it is about."""
    keys = {item.pk: f"{item.repository_id}.{item.record_id}" for item in items if isinstance(item, Event)}
    found = Record.objects.in_bulk(list(keys.values()))
    return {request: found[key] for request, key in keys.items() if key in found}


def _add_family(case: Case, item: Ratifiable) -> None:
    case.rivals = conflicts.rivals_of(item)
    if item.status == "proposed" and (item.supersedes or isinstance(item, Domain)):
        case.displaced = lineage.displaced_by(item)
        case.ahead = [other for other in lineage.relatives_in_force(item) if other not in case.displaced]


def _events_of(members: Sequence[Ratifiable]) -> dict[str, list[Event]]:
    uids = defaultdict(set)
    for member in members:
        uids[member.repository_id].add(member.uid)
    wanted = Q(pk__in=())
    for slug, own in uids.items():
        wanted |= Q(repository=slug, record_id__in=own)
    events = defaultdict(list)
    for event in sorted(Event.objects.filter(wanted), key=lambda event: event.uid):
        events[f"{event.repository_id}.{event.record_id}"].append(event)
    return events


def texts_of(item: Item) -> dict[str, str]:
    """What an item says, by the names that its file uses, in reading order."""
    if isinstance(item, Event):
        return {
            "action": item.details.get("action", ""),
            "reason": item.reason,
            "from": "\n".join(key["written"] for key in item.details.get("detached", ())),
            "to": "\n".join(entry["written"] for entry in item.details.get("anchors", ())),
        }
    if isinstance(item, Domain):
        seeds = (str(Place(seed["file_path"], seed["name"])) for seed in item.seed_anchors)
        paths = {"path_prefixes": "\n".join(item.path_prefixes), "seed_anchors": "\n".join(seeds)}
        return {"title": item.title, "slug": item.slug, "summary": item.summary} | paths
    names = ("title", "kind", "context", "choice", "rejected", "consequences", "layer")
    return {
        name: getattr(item, name) for name in (("statement", "source") if item.type_name == "fact" else names)
    }


def changed_texts(old: Item, new: Item) -> list[tuple[str, str, str]]:
    """Each text that differs: its name, then both versions."""
    texts = texts_of(new)
    return [
        (name, text, texts[name]) for name, text in texts_of(old).items() if text != texts.get(name, text)
    ]
