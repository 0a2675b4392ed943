"""The records on the files and symbols that a person's prompt names."""

import re
from collections import defaultdict
from collections.abc import Sequence

from memory.graph.places import Place, Target
from memory.graph.tree import folders_of
from memory.models import Repository
from memory.models.repository import uid_of
from memory.recall import refs
from memory.recall.briefing.notes import Notes, found_anchors
from memory.recall.refs import Ref
from memory.store.encoding import Json
from memory.sync import freshness
from memory.sync.code import Code
from memory.sync.tables import among

_OWN, _ENCLOSING, _FILE, _DIRECTORY, _INSIDE = range(5)


def named(repository: Repository, names: Sequence[str]) -> Json:
    """`wanted` are on that code or on what encloses it; `nearby` are on its members."""
    typed = [Ref.read(name) for name in names]
    paths = refs.paths_of(repository.root, typed)
    code = freshness.fresh(repository, paths=paths)
    tiers = _by_nearness(code, typed)
    uids = {uid_of(key) for labelled in tiers.values() for key, _ in labelled}
    if freshness.catch_up(repository, records=uids):
        tiers = _by_nearness(freshness.fresh(repository, paths=paths), typed)
    notes = Notes(key for labelled in tiers.values() for key, _ in labelled)
    wanted = [note for tier in range(_INSIDE) for note in notes.on(tiers[tier])]
    return {"wanted": wanted, "nearby": notes.on(tiers[_INSIDE])}


def _by_nearness(code: Code, typed: list[Ref]) -> dict[int, set[tuple[str, str]]]:
    places = {place for ref in typed if (place := _exactly(code, ref))}
    paths = {path for place in places for path in (place.path, *folders_of(place.path))}
    anchors = list(
        among(found_anchors(code.repository).values_list("record_id", "path", "name"), "path", paths)
    )
    tiers = defaultdict(set)
    for place in places:
        around = code.tree.outline(place.path).enclosing(place.name) if place.name else []
        for key, path, name in anchors:
            if (tier := _tier(place, around, Place(path, name))) is not None:
                tiers[tier].add((key, str(Place(path, name))))
    return tiers


def _exactly(code: Code, ref: Ref) -> Place | None:
    """The one thing that has this very name. Another letter case is another word."""
    resolution = refs.resolve(code, ref)
    if resolution.problem or resolution.target is Target.REPOSITORY:
        return None
    place, words = resolution.place, re.findall(r"\w+", str(ref))
    if resolution.target is Target.DIRECTORY:
        return place if "/" in ref.path else None
    is_at_line = words[-1].lstrip("L").isdecimal()
    is_spelled = not place.name or words[-1] == re.findall(r"\w+", f"_ {place.name.partition('(')[0]}")[-1]
    return place if is_at_line or is_spelled else None


def _tier(place: Place, around: list[str], anchor: Place) -> int | None:
    if anchor.path != place.path:
        return _DIRECTORY if place.path.startswith(f"{anchor.path}/") else None
    if not place.name or anchor.name == place.name or anchor.name.startswith(f"{place.name}("):
        return _OWN
    if anchor.name in around:
        return _ENCLOSING
    if not anchor.name:
        return _FILE
    return _INSIDE if anchor.name.startswith(f"{place.name}.") else None
