"""Writing followed positions into the store, so that the peer, which does not follow code, sees them."""

from collections import defaultdict
from typing import NamedTuple

from memory.actions.binding import entry_of
from memory.graph.places import Place, State
from memory.models import Anchor, Repository
from memory.store import names
from memory.store.encoding import Json
from memory.store.events import Actor, EventType
from memory.store.layout import Folder, Key
from memory.sync import anchors as anchoring
from memory.sync.tables import among
from memory.sync.writing import Change, writing


class Pin(NamedTuple):
    entity_id: str
    source: Place
    destination: Place


def pin(repository: Repository, *, by: Actor, dry_run: bool = False) -> list[Pin]:
    """Rewrite the descriptor of each entity whose code has moved. Drift and reviews stay as they are."""
    with writing(repository, by, "Pin followed anchors") as change:
        code = anchoring.located(repository, everything=True)
        anchors = Anchor.objects.filter(repository=repository)
        elsewhere = anchors.filter(state=State.MOVED.value) | anchors.filter(origin_details__isnull=False)
        groups: dict[str, list[Anchor]] = defaultdict(list)
        rows = Anchor.objects.select_related("entity", "record").order_by("record_id")
        for anchor in among(rows, "entity_id", set(elsewhere.values_list("entity_id", flat=True))):
            groups[anchor.entity_id].append(anchor)
        moved = {key: found for key, group in sorted(groups.items()) if (found := _pin_for(group))}
        if not dry_run:
            with anchoring.following(code) as follower:
                origins: dict[str, list[Json]] = defaultdict(list)
                for key, found in moved.items():
                    _rewrite(change, found)
                    # A record by the peer has only the descriptor to say where it began, so keep that.
                    for anchor in groups[key]:
                        if anchor.origin_details is None:
                            base = follower.base_commit(
                                anchoring.origin_of(repository, anchor, anchor.record.type)
                            )
                            origins[anchor.record.uid].append(entry_of(anchor) | {"commit": base})
            for uid, entries in origins.items():
                change.append(EventType.PINNED, uid, anchors=entries)
    return list(moved.values())


def _pin_for(anchors: list[Anchor]) -> Pin | None:
    """Only where all of an entity's open records agree, since they share its descriptor."""
    entity = anchors[0].entity
    deciding = [anchor for anchor in anchors if anchor.record.is_open] or anchors
    if len({anchor.place for anchor in deciding}) != 1 or not all(anchor.is_found for anchor in deciding):
        return None
    anchor = deciding[0]
    stored = names.described(entity.name, entity.file_path)[1]
    if stored.path == anchor.path and f".{anchor.name}".lower().endswith(f".{stored.name}".lower()):
        return None
    place = Place(anchor.path, names.descriptor_name(anchor.target, anchor.place))
    return Pin(entity.uid, Place(entity.file_path, entity.name), place)


def _rewrite(change: Change, found: Pin) -> None:
    key = Key(Folder.ENTITIES, found.entity_id)
    descriptor = change.read(key).get("descriptor") or {}
    change.amend(
        key, descriptor=descriptor | {"file_path": found.destination.path, "name": found.destination.name}
    )
