"""What a record's events say of its anchors: the latest of each, and moves that branches disagree on."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from memory.store.encoding import Json
from memory.store.events import EventType, Happening, known_to_reviews

_ANCHORING = (
    EventType.CAPTURED,
    EventType.ANCHORED,
    EventType.CONFIRMED,
    EventType.PINNED,
    EventType.DETACHED,
)


def anchor_entries(events: Iterable[Happening]) -> dict[str, dict[str, Json]]:
    """The latest entry of each anchor, by entity and then by exact name. A detached one is absent.

    The peer folds case, so `Cart` and `cart` in one file are one entity but two anchors.
    """
    entries: dict[str, dict[str, Json]] = defaultdict(dict)
    gone: set[tuple[str, str]] = set()
    for event in events:
        if event.type in _ANCHORING:
            for key in event.details.get("detached", ()):
                entries[key["entity_id"]].pop(key["written"], None)
                gone.add((key["entity_id"], key["written"]))
            for entry in event.details.get("anchors", ()):
                if event.type in (EventType.CAPTURED, EventType.ANCHORED):
                    gone.discard((entry["entity_id"], entry["written"]))
                # A confirmation or a pin from a branch that still had the anchor does not bring it back.
                if not gone or (entry["entity_id"], entry["written"]) not in gone:
                    entries[entry["entity_id"]][entry["written"]] = entry
    return entries


def rival_moves(events: Sequence[Happening]) -> list[str]:
    """The events that moved one anchor to different code, until one is detached or a review keeps all."""
    return sorted({uid for moves in _rival_moves(events) for uid in moves.values()})


def rival_anchors(events: Sequence[Happening]) -> list[list[str]]:
    """For each anchor that was moved to different code, the anchors that it has become."""
    return sorted(map(list, {tuple(sorted(moves)) for moves in _rival_moves(events)}))


def _rival_moves(events: Sequence[Happening]) -> list[dict[str, str]]:
    # By each moved anchor: those that it took the place of, each with the event that did that.
    trails: dict[str, dict[str, str]] = {}
    for event in events:
        if event.type in (EventType.ANCHORED, EventType.DETACHED):
            left: dict[str, str] = {}
            for key in event.details.get("detached", ()):
                left |= trails.pop(key["written"], {}) | {key["written"]: event.id}
            for entry in event.details.get("anchors", ()):
                trails[entry["written"]] = trails.get(entry["written"], {}) | left
                for trail in trails.values():  # It is back, so its next move is no rival of its last.
                    trail.pop(entry["written"], None)
    moves: dict[str, dict[str, str]] = defaultdict(dict)
    for written, trail in trails.items():
        for source, uid in trail.items():
            moves[source][written] = uid
    return [
        ends
        for ends in moves.values()
        if len(uids := set(ends.values())) > 1 and not uids <= known_to_reviews(events)
    ]
