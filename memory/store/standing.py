"""A record's effective state: a pure function of the files, whatever order they arrived in."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from memory.store.encoding import Json
from memory.store.events import EventType

OPEN = ("proposed", "accepted")


class Trust(StrEnum):
    REVIEWED = "reviewed"
    DERIVED = "derived"
    UNREVIEWED = "unreviewed"
    EXTERNAL = "external"


TRUST_WEIGHTS = {"reviewed": 1.0, "derived": 0.9, "unreviewed": 0.7, "external": 0.5}


class Happening(NamedTuple):
    """An event, reduced to what decides state."""

    id: str
    type: str
    by_person: bool
    details: Json


@dataclass
class Standing:
    status: str
    trust: str = Trust.UNREVIEWED
    edited: bool = False
    contested: bool = False
    # A person gave its last verdict, so only a person may undo that. Editing the text does not lift this.
    guarded: bool = False


def last_reviews(events: Sequence[Happening]) -> list[Happening]:
    """The reviews that no later one knew of. There are several when branches were reviewed apart."""
    reviews = [event for event in events if event.type == EventType.REVIEWED]
    known = {earlier for review in reviews for earlier in review.details.get("after", ())}
    return [review for review in reviews if review.id not in known]


def own_standing(file_status: str, digest: str, source: str, events: Sequence[Happening]) -> Standing:
    """The state that a record has before its successors are considered."""
    standing = Standing(file_status)
    # An agent can name any source, but what it writes through us has a capture event.
    if source == "doc-import" and not any(event.type == EventType.CAPTURED for event in events):
        standing.trust = Trust.DERIVED
    if not events:
        return standing
    reviews = last_reviews(events)
    accepts = [review for review in reviews if review.details["verdict"] == "accept"]
    of_this_text = [review for review in accepts if review.details.get("digest") == digest]
    rejected = len(accepts) < len(reviews)
    standing.guarded = any(review.by_person for review in reviews)
    standing.edited = bool(accepts) and not of_this_text
    if standing.edited:
        standing.trust = Trust.UNREVIEWED
    elif any(review.by_person for review in of_this_text):
        standing.trust = Trust.REVIEWED

    # An event lands before the record's file changes, and can arrive without it, so it decides too.
    if file_status in OPEN and any(event.type == EventType.RETIRED for event in events):
        standing.status = "deprecated"
    elif accepts and rejected and file_status in (*OPEN, "rejected"):
        standing.status, standing.contested = "accepted", True
    elif rejected and file_status in OPEN:
        standing.status = "rejected" if file_status == "proposed" else "deprecated"
    elif of_this_text and file_status == "proposed":
        standing.status = "accepted"
    return standing


def settle_successions(standings: Mapping[str, Standing], supersedes: Mapping[str, str]) -> None:
    """Close the records that an accepted one replaces, and mark rival successors as contested.

    `standings` holds whole families: each record's predecessors and successors.
    """
    links = {new: old for new, old in supersedes.items() if old in standings and old != new}
    in_force = [new for new in links if standings[new].status in ("accepted", "deprecated")]
    ancestors = {new: ancestors_of(new, links) for new in in_force}
    for new, chain in ancestors.items():
        # A loop of supersessions says nothing about which record is the current one.
        if chain and links.get(chain[-1]) != new:
            for old in chain:
                if standings[old].status in OPEN:
                    standings[old].status, standings[old].contested = "superseded", False
    rivals = defaultdict(list)
    for new, chain in ancestors.items():
        if standings[new].status == "accepted":
            rivals[min([new, *chain]) if links.get(chain[-1]) == new else chain[-1]].append(new)
    for family in rivals.values():
        if len(family) > 1:
            for new in family:
                standings[new].contested = True


def ancestors_of(record_id: str, links: Mapping[str, str]) -> list[str]:
    """Nearest first. A loop ends where it would repeat."""
    chain = {record_id: None}
    while (record_id := links.get(record_id, "")) and record_id not in chain:
        chain[record_id] = None
    return list(chain)[1:]


def open_requests(events: Iterable[Happening]) -> set[str]:
    """The agents' requests that no person has answered."""
    asked, answered = set(), set()
    for event in events:
        if event.type == EventType.REQUESTED:
            asked.add(event.id)
        answered.add(event.details.get("request"))
    return asked - answered


def anchor_entries(events: Iterable[Happening]) -> dict[str, dict[str, Json]]:
    """The latest entry of each anchor, by entity and then by exact name. A detached one is absent.

    The peer folds case, so `Cart` and `cart` in one file are one entity but two anchors.
    """
    entries: dict[str, dict[str, Json]] = defaultdict(dict)
    for event in events:
        if event.type in _ANCHORING:
            for key in event.details.get("detached", ()):
                entries[key["entity_id"]].pop(key["written"], None)
            for entry in event.details.get("anchors", ()):
                entries[entry["entity_id"]][entry["written"]] = entry
    return entries


_ANCHORING = (
    EventType.CAPTURED,
    EventType.ANCHORED,
    EventType.CONFIRMED,
    EventType.PINNED,
    EventType.DETACHED,
)
