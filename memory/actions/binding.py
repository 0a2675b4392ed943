"""Tying a record to code: its entities, its bindings file, and the anchor entries of its events."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count

from memory import limits
from memory.actions.drafts import Scrubber, one_of
from memory.errors import InvalidInput
from memory.graph import edges
from memory.graph.places import Place, Target
from memory.models import Anchor, Domain, Entity, PackedCopy, Repository
from memory.models.repository import uid_of
from memory.recall import refs
from memory.recall.refs import Ref, Resolution
from memory.store import names, schema
from memory.store.encoding import Json
from memory.store.layout import Folder, Key
from memory.sync.code import Code
from memory.sync.writing import Change

# With more lookalikes than this, the list says "unknown": it would outweigh the record.
MOST_LOOKALIKES = 50
_TOO_MANY_FILES_TO_COMPARE = 200


@dataclass(frozen=True)
class Bound:
    """What became of one anchor that a caller gave."""

    resolution: Resolution
    entity_id: str = ""  # Empty if the anchor was not written.
    canonical_name: str = ""


def resolve_all(code: Code, anchors: Sequence[Ref], scrubber: Scrubber) -> list[Resolution]:
    """Each distinct place once. A name that matches no code is the caller's own text, so it is scrubbed."""
    found: dict[object, Resolution] = {}
    for anchor in anchors:
        anchor = anchor._replace(relation=one_of("relation", anchor.relation or "affects", schema.RELATIONS))
        resolution = refs.resolve(code, anchor)
        if resolution.problem:
            clean = Ref(scrubber.optional("anchors", anchor.path), scrubber.optional("anchors", anchor.name))
            if clean[:2] != (anchor.path.strip(), anchor.name.strip()):
                resolution = refs.resolve(code, clean)
        ref = resolution.ref._replace(relation=anchor.relation)
        resolution = Resolution(
            ref, resolution.target, resolution.place, resolution.problem, resolution.candidates
        )
        found.setdefault(resolution.place if resolution.is_usable else ref, resolution)
    return list(found.values())


class Binder:
    """Gathers one record's links during a change."""

    def __init__(self, change: Change, code: Code, record_id: str) -> None:
        self.change, self.code = change, code
        self.key = Key(Folder.BINDINGS, record_id)
        self.entries: list[Json] = []
        self.entities: dict[str, Json] = {}  # Those bound here, in the peer's shape, by id.
        self._existing = change.read(self.key)
        self._paths: set[str] = set()
        self._added: dict[str, Json] = {}

    def anchor(self, resolution: Resolution) -> Bound:
        """An anchor that matches nothing is written, since its code may come. An ambiguous one is not."""
        if not resolution.is_usable:
            return Bound(resolution)
        target, place, typed = resolution.target, resolution.place, resolution.ref.name.strip()
        # The peer keeps a name as it was typed; the entry keeps the exact one.
        name = typed if place.name.endswith(f".{typed}") else names.descriptor_name(target, place)
        entity_id, descriptor = entity_for(self.change, name, place.path)
        self._bind(entity_id, descriptor.name, schema.CODE_TIER, resolution.ref.relation)
        self._paths.add(place.path)
        identity = {"entity_id": entity_id, "written": str(place), "descriptor": str(descriptor)}
        self.entries.append(identity | snapshot(self.code, target, place, exists=not resolution.problem))
        return Bound(resolution, entity_id, descriptor.name)

    def carry(self, anchor: Anchor) -> Bound:
        """Take over another record's anchor, at today's place. A lost one keeps what is known of its code."""
        target = Target(anchor.target)
        ref = Ref(anchor.path, anchor.name, anchor.relation)
        if anchor.is_found:
            return self.anchor(Resolution(ref, target, anchor.place))
        name = names.descriptor_name(target, anchor.place)
        self._bind(uid_of(anchor.entity_id), name, schema.CODE_TIER, anchor.relation)
        self.entries.append(entry_of(anchor) | {"absent": True})
        problem = "name-not-in-file" if anchor.path in self.code.tree.files else "file-not-found"
        return Bound(Resolution(ref, target, anchor.place, problem), uid_of(anchor.entity_id), name)

    def label(self, name: str, tier: int = schema.TAG_TIER) -> None:
        self._bind(entity_for(self.change, name, None)[0], name, tier, "affects")

    def finish(self, staying: Iterable[Anchor] = ()) -> None:
        """Stage the bindings file, with the domains that the new anchors lie in.

        An anchor among `staying` gets its binding back, if a merge or a stopped writer left only its event.
        """
        for anchor in staying:
            self._add(uid_of(anchor.entity_id), schema.CODE_TIER, anchor.relation)
        for domain in Domain.objects.filter(repository=self.change.repository, status="accepted").order_by(
            "key"
        ):
            if any(map(domain.covers, self._paths)):
                self.label(f"domain:{domain.slug}", schema.DOMAIN_TIER)
        kept = [(schema.read_binding(written), written) for written in self._existing or []]
        known = {binding["entity_id"] for binding, _ in kept}
        added = [(binding, binding) for uid, binding in self._added.items() if uid not in known]
        if added:
            merged = sorted(kept + added, key=lambda pair: (pair[0]["tier"], pair[0]["entity_id"]))
            if sum(binding["tier"] == schema.CODE_TIER for binding, _ in merged) > limits.ANCHORS:
                raise InvalidInput(
                    f"A record can have at most {limits.ANCHORS} anchors.", fix="Anchor a directory."
                )
            self.change.replace(self.key, [written for _, written in merged])

    def _add(self, entity_id: str, tier: int, relation: str) -> None:
        self._added.setdefault(
            entity_id, {"entity_id": entity_id, "tier": tier, "relation": relation, "weight": 1.0}
        )

    def _bind(self, entity_id: str, name: str, tier: int, relation: str) -> None:
        self._add(entity_id, tier, relation)
        self.entities[entity_id] = {"entity_id": entity_id, "canonical_name": name, "tier": tier}


def entity_for(change: Change, name: str, path: str | None) -> tuple[str, Place]:
    """The id and descriptor of the entity with this identity, which is created if need be."""
    identity = names.entity_identity(name, path)
    twins = Entity.objects.filter(repository=change.repository, identity=identity)
    if known := sorted(twins.values_list("uid", "file_path", "name")):
        return known[0][0], Place(*known[0][1:])
    if identity not in change.new_entities:
        uid = _free_entity_id(change.repository, name, path)
        change.new_entities[identity] = uid, Place(path or "", name)
        descriptor = None if path is None else {"name": name, "file_path": path or None}
        kind = "abstract" if path is None else "concrete"
        entity = {"entity_id": uid, "canonical_name": name, "kind": kind, "descriptor": descriptor}
        change.create(Key(Folder.ENTITIES, uid), entity)
    return change.new_entities[identity]


def _free_entity_id(repository: Repository, name: str, path: str | None) -> str:
    """The id that another branch would give it too. One whose entity is pinned or damaged is passed over."""
    for attempt in count():
        key = Key(Folder.ENTITIES, names.entity_id(name, path, attempt))
        is_packed = PackedCopy.objects.filter(repository=repository, subject=key.path).exists()
        if not (is_packed or os.path.lexists(repository.store_path / key.path)):
            break
    return key.id


def snapshot(code: Code, target: Target, place: Place, *, exists: bool = True) -> Json:
    """What following needs to know about the code at a place, as it is now."""
    from memory.graph.follow import take_fingerprint

    return {
        "target": target.value,
        "file_path": place.path,
        "name": place.name,
        "commit": code.head,
        "fingerprint": take_fingerprint(code.tree, target, place) if exists else None,
        "lookalikes": _lookalikes(code, target, place) if exists else None,
    }


def entry_of(anchor: Anchor) -> Json:
    """The entry that gives an anchor the origin that it has now."""
    details = anchor.origin_details or {}
    origin = Place(anchor.origin_path, anchor.origin_name)
    return key_of(anchor) | {
        "descriptor": details.get(
            "descriptor", str(Place(origin.path, names.descriptor_name(anchor.target, origin)))
        ),
        "target": anchor.target,
        "file_path": origin.path,
        "name": origin.name,
        "commit": anchor.origin_commit,
        "fingerprint": details.get("fingerprint"),
        "lookalikes": details.get("lookalikes"),
        **({"absent": True} if details.get("absent") else {}),
    }


def key_of(anchor: Anchor) -> Json:
    return {"entity_id": uid_of(anchor.entity_id), "written": anchor.written}


def _lookalikes(code: Code, target: Target, place: Place) -> list[str] | None:
    """What could be taken for this code once it is gone. Without history, only this list rules them out."""
    others: Iterable[Place]
    if target is Target.FILE:
        others = map(Place, code.files_named(place.path.rpartition("/")[2]))
    elif target is Target.SYMBOL and (symbol := code.tree.outline(place.path).get(place.name)):
        text = b"\n".join(code.tree.read(place.path).split(b"\n")[symbol.line - 1 : symbol.spans[0][1]])
        words = {symbol.short_name.partition("(")[0], _telling_word(text, symbol.short_name)}
        paths = code.files_with({edges.defines_term(symbol.name), edges.body_term(symbol)}, words)
        if len(paths) > _TOO_MANY_FILES_TO_COMPARE:
            return None
        short = symbol.short_name.partition("(")[0]
        others = (
            Place(path, other.name)
            for path, outline in code.tree.outlines({*paths, place.path}).items()
            for other in outline.symbols
            if other.body == symbol.body or (short in other.name and other.short_name == symbol.short_name)
        )
    else:
        return None
    found = sorted(str(other) for other in others if other != place)
    return found if len(found) <= MOST_LOOKALIKES else None


def _telling_word(text: bytes, own_name: str) -> str:
    """A word that every copy of this code holds, and few other files do."""
    words = {word.decode() for word in re.findall(rb"[A-Za-z_]\w*", text)} - {own_name}
    return max(sorted(words), key=len, default="")
