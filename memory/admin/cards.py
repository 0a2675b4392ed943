"""A decision, fact, domain or event as the pages show it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django.contrib.admin.utils import quote
from django.urls import reverse

from memory.actions import succession
from memory.graph.places import Place
from memory.models import Domain, Event, Record, Support
from memory.models.records import Ratifiable
from memory.recall import conflicts, records
from memory.recall.text import printable
from memory.store.encoding import Json
from memory.store.standing import Contest, Trust
from memory.sync import anchors as anchoring

Item = Ratifiable | Event


@dataclass
class Card:
    item: Item
    title: str
    url: str
    badges: list[str]
    texts: list[tuple[str, str]]
    anchors: list[Json] = field(default_factory=list)
    evidence: list["Card"] = field(default_factory=list)
    links: list[tuple[str, "Card"]] = field(default_factory=list)
    rivals: list["Card"] = field(default_factory=list)  # Accepting it ends these.
    contest: str = ""
    labels: list[str] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)

    @property
    def seen(self) -> str:
        """What the verdict's form sends back, to tie the verdict to this text."""
        return f"{self.item.uid}:{getattr(self.item, 'digest', '')}"

    @property
    def can_reject(self) -> bool:
        return self.item.awaiting if isinstance(self.item, Event) else self.item.is_open

    @property
    def can_accept(self) -> bool:
        item = self.item
        settled = isinstance(item, Ratifiable) and item.trust == Trust.REVIEWED and not item.contested
        return self.can_reject and not settled and getattr(item, "contest", "") != Contest.TEXT


def url_of(item: Item) -> str:
    model = "event" if isinstance(item, Event) else item.type_name
    return reverse(f"admin:memory_{model}_change", args=[quote(item.pk)])


def title_of(item: Item) -> str:
    if not isinstance(item, Event):
        return item.title
    action = item.details.get("action")
    return f"Request to {action} {item.record_id}" if action else f"{item.type.capitalize()} {item.record_id}"


def badges_of(item: Item) -> list[str]:
    if isinstance(item, Event):
        return [item.type, *(["proposed"] if item.awaiting else [])]
    flags = (
        item.flags
        if isinstance(item, Record)
        else [name for name in ("edited", "contested") if getattr(item, name)]
    )
    return [getattr(item, "kind", "") or item.type_name, item.status, item.trust, *flags]


def brief(items: Sequence[Item]) -> list[Card]:
    """All that a verdict covers: the text, the anchors, the evidence, and what it would replace."""
    keys = [item.pk for item in items if isinstance(item, Record)]
    evidence = defaultdict(list)
    for link in Support.objects.filter(decision__in=keys).select_related("fact").order_by("fact_id"):
        evidence[link.decision_id].append(link.fact)
    anchors = records.anchors_by_record([*keys, *(fact.pk for facts in evidence.values() for fact in facts)])

    def card(item: Item) -> Card:
        shown = [records.anchor_object(anchor) for anchor in anchors.get(item.pk, ())]
        return Card(item, printable(title_of(item)), url_of(item), badges_of(item), _texts(item), shown)

    result = [card(item) for item in items]
    for each in result:
        each.evidence = [card(fact) for fact in evidence[each.item.pk]]
        each.links = [(label, card(other)) for label, other in _earlier(each.item)]
        if isinstance(each.item, Ratifiable) and each.item.contested:
            rivals = conflicts.rivals_of(each.item)
            anchors |= records.anchors_by_record(rival.pk for rival in rivals)
            each.rivals, each.contest = list(map(card, rivals)), conflicts.cause_of(each.item, rivals)
    return result


def detailed(item: Item) -> Card:
    (card,) = brief([item])
    if isinstance(item, Event):
        return card
    family = Domain.objects if isinstance(item, Domain) else Record.objects
    later = [("Successor", other) for other in family.filter(repository=item.repository, supersedes=item.uid)]
    later += [("Supports", other) for other in Record.objects.filter(evidence__fact_id=item.pk)]
    card.links += zip((label for label, _ in later), brief([other for _, other in later]), strict=True)
    card.events = sorted(
        Event.objects.filter(repository=item.repository, record_id=item.uid), key=lambda row: row.uid
    )
    if isinstance(item, Record):
        full = records.in_full(anchoring.listed(item.repository), item)
        card.anchors, card.labels = full["anchors"], full["labels"]
    return card


def _earlier(item: Item) -> list[tuple[str, Ratifiable]]:
    if isinstance(item, Event):
        key = f"{item.repository_id}.{item.record_id}"
        subject = Record.objects.filter(pk=key).first() or Domain.objects.filter(pk=key).first()
        return [("About", subject)] if subject else []
    old = succession.predecessor_of(item)
    return [("Would replace" if item.status == "proposed" else "Replaces", old)] if old else []


def _texts(item: Any) -> list[tuple[str, str]]:
    if isinstance(item, Event):
        texts = {
            "Verdict": item.details.get("verdict", ""),
            "Reason": item.reason,
            "Detaches": "\n".join(key["written"] for key in item.details.get("detached", ())),
            "Anchors": "\n".join(
                str(Place(each["file_path"], each["name"])) for each in item.details.get("anchors", ())
            ),
        }
    elif isinstance(item, Domain):
        texts = {
            "Slug": item.slug,
            "Summary": item.summary,
            "Paths": "\n".join(item.path_prefixes),
            "Seed anchors": "\n".join(
                str(Place(seed["file_path"], seed["name"])) for seed in item.seed_anchors
            ),
        }
    else:
        texts = {
            "Context": item.context,
            "What to do": item.choice,
            "Rejected options": item.rejected,
            "Consequences": item.consequences,
            "Source": item.source if item.type == "fact" else "",
            "About": f"{item.referent['url']} (state {item.referent['state']})" if item.referent else "",
            "Drifts when": item.drift_when,
        }
    return [(label, printable(text)) for label, text in texts.items() if text.strip()]
