"""Listing and looking up records and entities, in the shapes that the peer's tools return."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Q

from memory import limits
from memory.errors import NotFound
from memory.graph.places import FOUND, Place, State, Target
from memory.models import Anchor, Binding, Entity, Record, Repository
from memory.models.repository import uid_of
from memory.recall import records, refs
from memory.recall.paging import Page
from memory.recall.refs import Ref
from memory.recall.text import echo
from memory.store import config, names, schema
from memory.store.encoding import Json, storable
from memory.sync import freshness
from memory.sync.code import Code

_NEWEST = 10
_MOST_UNRESOLVED = 20
_SEARCHED = ("title", "context", "choice", "rejected", "consequences", "source")


@dataclass(frozen=True)
class Filters:
    include_superseded: bool = False
    status: Collection[str] = ()
    kind: Collection[str] = ()
    files: Sequence[str] = ()
    query: str = ""
    ids: Collection[str] = ()

    @property
    def narrows(self) -> bool:
        return bool(self.status or self.kind or self.files or self.query.strip() or self.ids)


def decisions(repository: Repository, filters: Filters, page: Page) -> Json:
    """With no filter, an overview in place of the records."""
    matching, notes = _matching(repository, "decision", filters)
    if filters.narrows:
        return {"overview": False, **_page("decisions", matching, page), **notes}
    every = records.rows(repository).filter(type="decision")
    newest = [
        {"id": row.uid, "kind": row.kind, "status": row.status, "title": row.title}
        | {"valid_from": records.written_time(row.valid_from)}
        for row in matching[:_NEWEST]
    ]
    return {
        "overview": True,
        "total": every.count(),
        "counts": {name: _counts(every, name) for name in ("status", "kind")},
        "newest": newest,
        "hint": "For whole records, filter by files, query, kind, status or ids.",
        **notes,
    }


def facts(repository: Repository, filters: Filters, page: Page) -> Json:
    matching, notes = _matching(repository, "fact", filters)
    counts = _counts(records.rows(repository).filter(type="fact"), "status")
    return {**_page("facts", matching, page), "counts": {"status": counts}, **notes}


def _counts(rows: Any, field: str) -> dict[str, int]:
    return dict(rows.values_list(field).annotate(count=Count("*")).order_by(field))


def _page(name: str, matching: Any, page: Page) -> Json:
    return page.cut(name, records.record_objects(matching[: page.rows]), matching.count())


def _matching(repository: Repository, record_type: str, filters: Filters) -> tuple[Any, Json]:
    wanted = [Ref.read(path) for path in filters.files]
    refs.check(wanted, "files", limits.SEEDS)
    code = freshness.fresh(repository, everything=True, paths=refs.paths_of(repository.root, wanted))
    rows = records.rows(repository).filter(type=record_type).order_by("-valid_from", "-key")
    if filters.status:
        rows = rows.filter(status__in=filters.status)
    elif not (filters.include_superseded or filters.ids):
        rows = rows.open() if config.serves_proposals() else rows.in_force()
    if filters.kind:
        rows = rows.filter(kind__in=filters.kind)
    if filters.ids:
        rows = rows.filter(key__in=[repository.key(storable(uid.strip())) for uid in filters.ids])
    for word in storable(filters.query).split()[:50]:
        rows = rows.filter(Q(*((f"{field}__mentions", word) for field in _SEARCHED), _connector=Q.OR))
    notes: Json = {"problems": found} if (found := records.problems(repository)[:20]) else {}
    if wanted:
        resolutions = [refs.resolve(code, ref) for ref in wanted]
        rows = rows.filter(key__in=_anchors_in(repository, resolutions).values("record_id"))
        if unresolved := [resolution for resolution in resolutions if resolution.problem]:
            notes["unresolved_files"] = list(map(_unresolved, unresolved[:_MOST_UNRESOLVED]))
            notes["unresolved_omitted"] = len(unresolved[_MOST_UNRESOLVED:])
    return rows, notes


def _unresolved(resolution: refs.Resolution) -> Json:
    return {
        "path": echo(resolution.ref),
        "reason": resolution.problem,
        "candidates": resolution.shown_candidates,
    }


def _anchors_in(repository: Repository, resolutions: list[refs.Resolution]) -> Any:
    within = Q(pk=None)
    for resolution in resolutions:
        path, name = resolution.place
        if resolution.target is Target.REPOSITORY:
            return Anchor.objects.filter(repository=repository)
        if path:
            within |= Q(path=path, name=name) if name else Q(path=path) | Q(path__under=path)
    return Anchor.objects.filter(within, repository=repository)


def find_entity(repository: Repository, ref: Ref) -> Json:
    """By the name that it was stored under, or by where its code is today."""
    refs.check([ref], "name", 1)
    code = freshness.fresh(repository, everything=True)
    entities = _entities_for(code, ref)
    if not entities:
        return {"found": False}
    anchors = list(Anchor.objects.filter(entity__in=entities).select_related("record"))
    today = {anchor.entity_id: anchor.place for anchor in anchors if anchor.is_found}
    # Twins, and two spellings of one symbol, are one answer.
    if len({today.get(entity.key, entity.identity) for entity in entities}) > 1:
        candidates = [{"entity_id": entity.uid, **_descriptor(entity)} for entity in entities]
        return {"found": False, "candidates": candidates}
    lost = {(anchor.record_id, anchor.entity_id): anchor.state for anchor in anchors if not anchor.is_found}
    # A record is listed once, though twins bind it twice, or a merge left it the anchor without the binding.
    rows = Binding.objects.filter(entity__in=entities).values_list(
        "record_id", "record__type", "entity_id", "tier"
    )
    tied = [*((row.record_id, row.record.type, row.entity_id, schema.CODE_TIER) for row in anchors), *rows]
    bindings = {row[0]: row for row in sorted(tied, key=lambda row: (row[0], row[2]))}
    entity = entities[0]
    return {
        "found": True,
        "entity_id": entity.uid,
        "canonical_name": entity.canonical_name,
        "descriptor": _descriptor(entity) if entity.kind == "concrete" else None,
        "last_seen_node_id": str(today[entity.key]) if entity.key in today else None,
        "bindings": [
            {
                "record_id": uid_of(record),
                "record_type": record_type,
                "tier": tier,
                "status": _BINDING_STATUS[lost.get((record, bound), State.LIVE)],
            }
            for record, record_type, bound, tier in bindings.values()
        ],
    }


_BINDING_STATUS: dict[str, str] = {
    State.LIVE: "live",
    State.AMBIGUOUS: "degraded",
    State.ORPHANED: "orphaned",
}


def _descriptor(entity: Entity) -> Json:
    return {"name": entity.name, "file_path": entity.file_path or None}


def _entities_for(code: Code, ref: Ref) -> list[Entity]:
    repository, name = code.repository, storable(ref.name.strip())
    entities = Entity.objects.filter(repository=repository)
    if ref.path:
        stored = Q(identity=names.entity_identity(name, refs.inside(repository.root, ref.path) or ""))
    else:
        stored = Q(canonical_name__iexact=name.lstrip(".").partition("(")[0]) | Q(canonical_name=name)
    resolution = refs.resolve(code, ref)
    there = _anchors_at(repository, [] if resolution.problem else [resolution.place])
    return sorted(
        entities.filter(stored | Q(key__in=there.values("entity_id"))), key=lambda entity: entity.uid
    )


def _anchors_at(repository: Repository, places: Collection[Place]) -> Any:
    at = Q(*(Q(path=path, name=name) for path, name in places), _connector=Q.OR) if places else Q(pk=None)
    return Anchor.objects.filter(at, repository=repository, state__in=FOUND)


def neighbours(repository: Repository, places: Collection[Place], *, besides: str = "") -> list[Json]:
    """The newest open decisions on the same code, which a new one may repeat or contradict."""
    rows = Record.objects.filter(key__in=_anchors_at(repository, places).values("record_id"), type="decision")
    found = rows.open().exclude(uid=besides).order_by("-key").values_list("uid", "kind", "title", "status")
    return [dict(zip(("id", "kind", "title", "status"), row, strict=True)) for row in found[:_NEWEST]]


def entity_history(repository: Repository, entity_id: str, statuses: Collection[str], page: Page) -> Json:
    """Every record, of any status, on an entity's code, newest first; and the moves that the code made."""
    freshness.fresh(repository, everything=True)
    entity = Entity.objects.filter(pk=repository.key(storable(entity_id.strip()))).first()
    if entity is None:
        raise NotFound(
            f"No entity has the id {echo(entity_id)}.", fix="`find_entity` gives the id for a name."
        )
    twins = Entity.objects.filter(repository=repository, identity=entity.identity)
    anchors = list(Anchor.objects.filter(entity__in=twins).order_by("record_id"))
    same_code = _anchors_at(repository, {anchor.place for anchor in anchors if anchor.is_found})
    bound = Binding.objects.filter(entity__in=twins)
    rows = Record.objects.filter(
        Q(key__in=bound.values("record_id")) | Q(key__in=same_code.values("record_id"))
    )
    rows = (rows.filter(status__in=statuses) if statuses else rows).order_by("-valid_from", "-key")
    found = [record | {"record_type": record["type"]} for record in records.record_objects(rows[: page.rows])]
    moves = {
        (move["from"], move["to"]): move
        for anchor in anchors
        for move in (anchor.trail or {}).get("moves", ())
    }
    return {
        "entity_id": entity.uid,
        **page.cut("records", found, rows.count()),
        "moves": list(moves.values()),
    }
