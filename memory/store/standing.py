"""A record's effective state: a pure function of the files, whatever order they arrived in."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from memory.store.anchor_events import rival_moves
from memory.store.events import EventType, Happening, known_to_reviews

OPEN = ("proposed", "accepted")


class Trust(StrEnum):
    REVIEWED = "reviewed"
    DERIVED = "derived"
    UNREVIEWED = "unreviewed"
    EXTERNAL = "external"


TRUST_WEIGHTS = {"reviewed": 1.0, "derived": 0.9, "unreviewed": 0.7, "external": 0.5}


class Contest(StrEnum):
    """Why a record is contested. It has the first that applies."""

    TEXT = "text"  # Its file holds two versions of a text.
    VERDICTS = "verdicts"  # One branch accepted it, and another rejected it.
    ANCHORS = "anchors"  # Two branches moved one of its anchors to different code.
    RIVALS = "rivals"  # Another record replaces the same one, or another domain has its slug.
    DECLARED = "declared"  # Someone flagged it as wrong, or as contradicting another.


# The `action` of an acceptance that overrules an ending. The peer's rules keep that ending in the file.
REINSTATE = "reinstate"
# The `action` of an acceptance that is no new verdict: it takes a review along to a copy, or to new anchors.
CARRY = "carry"
# The `action` of an acceptance whose record the reviewer wrote in the same change, from its predecessor.
REVISE = "revise"
# The `action` of a retirement whose cause is a successor that `supersedes` cannot name.
SUPERSEDE = "supersede"


@dataclass
class Standing:
    status: str
    trust: str = Trust.UNREVIEWED
    edited: bool = False
    contest: str = ""
    # A person gave its last verdict, so only a person may undo that. Editing the text does not lift this.
    guarded: bool = False
    # It is in force against a verdict, so an end date in its file does not count.
    overrules_end: bool = False

    @property
    def contested(self) -> bool:
        return bool(self.contest)


def in_effect(events: list[Happening]) -> list[Happening]:
    """Without those that a person took back. Where a successor undoes them, they still end this record."""
    undone = {uid for event in _reversals(events) for uid in event.details.get("after", ())}
    return [event for event in events if event.id not in undone] if undone else events


def _reversals(events: Iterable[Happening]) -> list[Happening]:
    return [
        event
        for event in events
        if event.type == EventType.REVERSED and event.by_person and "successor" not in event.details
    ]


def last_reviews(events: Sequence[Happening]) -> list[Happening]:
    """The reviews that no later one knew of. There are several when branches were reviewed apart."""
    return _unanswered(events, EventType.REVIEWED)


def settled_by_review(events: Sequence[Happening]) -> list[str]:
    """The events that a review given now knows of, and so takes the place of."""
    verdicts = (*last_reviews(events), *_unanswered(events, EventType.RETIRED))
    # A release that does not know reversals would take a reversed verdict for one from another branch.
    undone = [uid for event in _reversals(events) for uid in event.details.get("after", ())]
    return [*(event.id for event in verdicts), *rival_moves(events), *undone]


def unrecorded_verdicts(events: Iterable[Happening]) -> list[str]:
    """Of `accept` and `reject`, those that no review gives. The peer's verdicts leave no event."""
    given = {event.details["verdict"] for event in events if event.type == EventType.REVIEWED}
    return [verdict for verdict in ("accept", "reject") if verdict not in given]


def _unanswered(events: Sequence[Happening], type: EventType) -> list[Happening]:
    found = [event for event in events if event.type == type]
    known = known_to_reviews(events) if found else ()
    return [event for event in found if event.id not in known]


def own_standing(
    file_status: str,
    digest: str,
    source: str,
    events: Sequence[Happening],
    *,
    clash: str = "",
    equal_digests: Collection[str] = (),
) -> Standing:
    """The state that a record has before its successors are considered.

    `clash` is what the sides of its file disagree on. `equal_digests` name the same anchors by twin entities.
    """
    standing = Standing(file_status, _trust_of_origin(source, events))
    if not (events or clash):
        return standing
    foreign = _foreign(events)
    reviews = last_reviews(events)
    current = [review for review in reviews if review.details.get("digest") in (digest, *equal_digests)]
    # A verdict on a branch's proposal arrives as an event alone, and the branch may have reworded it since.
    if file_status == "proposed" and not clash:
        reviews = current
    accepts = [review for review in reviews if review.details["verdict"] == "accept"]
    of_this_text = [review for review in accepts if review in current]
    standing.guarded = any(review.by_person and review.id not in foreign for review in reviews)
    standing.edited = bool(accepts) and not of_this_text
    if standing.edited and standing.trust != Trust.EXTERNAL:
        standing.trust = Trust.UNREVIEWED
    elif any(review.by_person and review.id not in foreign for review in of_this_text):
        standing.trust = Trust.REVIEWED

    if file_status != "superseded":
        opposed = clash == Contest.VERDICTS and bool(unrecorded_verdicts(events))
        _apply_verdicts(standing, events, accepts, rejected=len(accepts) < len(reviews), opposed=opposed)
    if of_this_text and standing.status == "proposed":
        standing.status = "accepted"
    if standing.status in OPEN:
        if clash == Contest.TEXT:
            standing.contest = Contest.TEXT
        elif not standing.contest and rival_moves(events):
            standing.contest = Contest.ANCHORS
    return standing


def _foreign(events: Sequence[Happening]) -> set[str]:
    """The events that came with the record from elsewhere."""
    imports = (event for event in events if event.type == EventType.IMPORTED)
    return {uid for event in imports for uid in event.details.get("after", ())}


def _trust_of_origin(source: str, events: Sequence[Happening]) -> str:
    if any(event.type == EventType.IMPORTED for event in events):
        return Trust.EXTERNAL
    captures = [event for event in events if event.type == EventType.CAPTURED]
    # An agent can name any source, but what it writes through us has a capture event.
    is_derived = (
        all(event.details.get("derived") for event in captures) if captures else source == "doc-import"
    )
    return Trust.DERIVED if is_derived else Trust.UNREVIEWED


def _apply_verdicts(
    standing: Standing,
    events: Sequence[Happening],
    accepts: list[Happening],
    *,
    rejected: bool,
    opposed: bool,
) -> None:
    """An event lands before the record's file changes, and can arrive without it, so it decides too."""
    retirements = _unanswered(events, EventType.RETIRED)
    # An agent cannot retire what a person has accepted, so it did that on a branch that did not know.
    # A person elsewhere binds only the agents there.
    vouching, foreign = {review.id for review in accepts if review.by_person}, _foreign(events)
    if any(
        event.by_person or not (vouching if event.id in foreign else vouching - foreign)
        for event in retirements
    ):
        is_replaced = any(event.details.get("action") == SUPERSEDE for event in retirements)
        standing.status = "superseded" if is_replaced else "deprecated"
    elif opposed or (accepts and (rejected or retirements)):
        standing.status, standing.contest, standing.overrules_end = "accepted", Contest.VERDICTS, True
    elif rejected and standing.status in OPEN:
        standing.status = "rejected" if standing.status == "proposed" else "deprecated"
    elif any(review.details.get("action") == REINSTATE for review in accepts):
        standing.status, standing.overrules_end = "accepted", True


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
                    standings[old].status, standings[old].contest = "superseded", ""
    mark_rivals(standings, {new: root_of(new, links) for new in in_force})


def mark_rivals(standings: Mapping[str, Standing], claims: Mapping[str, str]) -> None:
    """Accepted records that claim one thing, such as a predecessor or a slug, are contested."""
    rivals = defaultdict(list)
    for uid, claim in claims.items():
        if standings[uid].status == "accepted":
            rivals[claim].append(standings[uid])
    for family in rivals.values():
        if len(family) > 1:
            for standing in family:
                standing.contest = standing.contest or Contest.RIVALS


def root_of(record_id: str, links: Mapping[str, str]) -> str:
    """What all the successors of one record share, however many steps away they are."""
    line = [record_id, *ancestors_of(record_id, links)]
    return min(line) if links.get(line[-1]) == record_id else line[-1]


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
