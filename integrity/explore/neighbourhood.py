"""What is around one record, as a graph of bounded size."""

from dataclasses import dataclass

import networkx

from integrity.explore import addresses, parts
from memory.graph.places import FOUND, Place, State
from memory.models import Anchor, Binding, Domain, Record
from memory.models.records import unexpired
from memory.pages.labels import url_of
from memory.store import times
from memory.store.standing import OPEN
from memory.sync import tables

MOST_ANCHORS = 6
MOST_OF_A_KIND = 4  # Of evidence, successors and domains.
# Shared out among the anchors.
ROOM_FOR_RECORDS, ROOM_FOR_NEIGHBOURS = 8, 4
RECORDS_ON_A_NEIGHBOUR = 2

CENTRE = "centre"
_LONG_FIELDS = ("context", "choice", "rejected", "consequences", "source", "provenance")

Keys = dict[Place, list[str]]


@dataclass
class Node:
    kind: str  # "record", "place", "domain" or "more".
    relation: str  # How it stands to the node that leads to it.
    text: str = ""
    url: str = ""
    item: Record | Domain | None = None
    is_lost: bool = False


class Neighbourhood:
    """Each of `graph`'s nodes has its `node`. An edge leads away from the record."""

    def __init__(self, record: Record) -> None:
        self.record, self.repository = record, record.repository
        self.graph: networkx.DiGraph[str] = networkx.DiGraph()
        self.graph.add_node(CENTRE, node=Node("record", "this record", item=record))
        self._records = Record.objects.filter(repository=self.repository).defer(*_LONG_FIELDS)
        anchors = Anchor.objects.filter(record=record).order_by("written", "pk")
        self.anchors = list({_place_of(anchor): anchor for anchor in anchors}.values())
        self._add_story()
        self._add_code()

    def node(self, name: str) -> Node:
        node: Node = self.graph.nodes[name]["node"]
        return node

    def _add_story(self) -> None:
        record, records = self.record, self._records.order_by("-key")
        for relation, rows in (
            (
                "it would supersede" if record.status == "proposed" else "it supersedes",
                records.filter(pk=self.repository.key(record.supersedes)),
            ),
            ("successor", records.filter(supersedes=record.uid)),
            ("evidence", records.filter(supported__decision=record)),
            ("it supports", records.filter(evidence__fact=record)),
        ):
            first = list(rows[:MOST_OF_A_KIND])
            for other in first:
                self._add(CENTRE, other.pk, Node("record", relation, item=other))
            if len(first) == MOST_OF_A_KIND:
                self._count_rest(CENTRE, relation, rows.count() - MOST_OF_A_KIND)
        domains = self._domains()
        for domain in domains[:MOST_OF_A_KIND]:
            self._add(CENTRE, domain.pk, Node("domain", "domain", item=domain))
        self._count_rest(CENTRE, "domains", len(domains) - MOST_OF_A_KIND)

    def _domains(self) -> list[Domain]:
        labels = set(
            Binding.objects.filter(record=self.record).values_list("entity__canonical_name", flat=True)
        )
        paths = {anchor.path for anchor in self.anchors if anchor.is_found}
        known = Domain.objects.filter(repository=self.repository, status__in=OPEN).order_by("slug", "key")
        return [each for each in known if f"domain:{each.slug}" in labels or any(map(each.covers, paths))]

    def _add_code(self) -> None:
        shown = self.anchors[:MOST_ANCHORS]
        for anchor in shown:
            self._add_place(CENTRE, _place_of(anchor), _standing(anchor), is_lost=not anchor.is_found)
        self._count_rest(CENTRE, "anchors", len(self.anchors) - MOST_ANCHORS)
        if not (places := [anchor.place for anchor in shown if anchor.is_found]):
            return
        linked = self._neighbours(places)
        on = self._records_on({each.path for place in places for each in (place, *linked[place])})
        self._add_records(places, on, max(2, ROOM_FOR_RECORDS // len(places)), "on the same code")
        added, room = [], max(1, ROOM_FOR_NEIGHBOURS // len(places))
        for place in places:
            near = linked[place] | {
                each: "in the same file" for each in _siblings(on, place) if each not in linked[place]
            }
            others = [each for each in near if each in on and each not in places]
            added += [other for other in others[:room] if self._add_place(_name(place), other, near[other])]
            self._count_rest(_name(place), "adjacent code", len(others) - room, place)
        self._add_records(added, on, RECORDS_ON_A_NEIGHBOUR, "on that code")

    def _neighbours(self, places: list[Place]) -> dict[Place, dict[Place, str]]:
        """Calls and inheritance come before imports, which say less."""
        kept = parts.read(self.repository, {parts.neighbours(place.path) for place in places})
        found = {}
        for place in places:
            words = kept.get(parts.neighbours(place.path), {}).get(place.name, {})
            order = sorted(words, key=lambda text: ("import" in words[text], text))
            found[place] = {Place.read(text): words[text] for text in order}
        return found

    def _records_on(self, paths: set[str]) -> Keys:
        """The other open records on each place in these files: accepted first, and then newest first."""
        anchors = Anchor.objects.filter(
            unexpired(times.now(), "record__"),
            repository=self.repository,
            state__in=FOUND,
            record__status__in=OPEN,
        ).exclude(record=self.record)
        rows = anchors.order_by("record__status", "-record_id").values_list("path", "name", "record_id")
        found: Keys = {}
        for path, name, key in dict.fromkeys(tables.among(rows, "path", paths)):
            found.setdefault(Place(path, name), []).append(key)
        return found

    def _add_records(self, places: list[Place], on: Keys, room: int, relation: str) -> None:
        rows = self._records.in_bulk({key for place in places for key in on.get(place, [])[:room]})
        for place in filter(on.__contains__, places):
            for key in filter(rows.__contains__, on[place][:room]):
                self._add(_name(place), key, Node("record", relation, item=rows[key]))
            self._count_rest(_name(place), relation, len(on[place]) - room, place)

    def _add_place(self, parent: str, place: Place, relation: str, *, is_lost: bool = False) -> bool:
        url = "" if is_lost else addresses.of_code(self.repository.pk, *place)
        text = "the whole repository" if place.path == "." else str(place)
        return self._add(parent, _name(place), Node("place", relation, text, url, is_lost=is_lost))

    def _count_rest(self, parent: str, relation: str, count: int, place: Place | None = None) -> None:
        if count > 0:
            url = addresses.of_code(self.repository.pk, *place) if place else url_of(self.record)
            self._add(parent, f"more {relation} {parent}", Node("more", relation, f"{count:,} more", url))

    def _add(self, parent: str, name: str, node: Node) -> bool:
        """False if it was there already, and only gains an edge."""
        is_new = name not in self.graph
        if is_new:
            self.graph.add_node(name, node=node)
        self.graph.add_edge(parent, name, relation=node.relation, is_first=is_new)
        return is_new


def _name(place: Place) -> str:
    return f"code {place}"


def _place_of(anchor: Anchor) -> Place:
    return anchor.place if anchor.path or anchor.name else Place(anchor.origin_path, anchor.origin_name)


def _standing(anchor: Anchor) -> str:
    states = [anchor.state] * (anchor.state != State.LIVE) + ["drifted"] * bool(anchor.drifted)
    return ", ".join(["anchor", *states])


def _siblings(on: Keys, place: Place) -> list[Place]:
    """The file's other places with records. Those around or inside this one come first."""

    def is_apart(name: str) -> bool:
        return not (f"{place.name}.".startswith(f"{name}.") or name.startswith(f"{place.name}."))

    others = (each for each in on if each.path == place.path and each != place)
    return sorted(others, key=lambda each: (is_apart(each.name), each.name))
