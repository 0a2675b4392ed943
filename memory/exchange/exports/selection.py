"""What one audience may see of the memory. No link, and no id in a text, leads to what was withheld."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property

from memory import progress, system
from memory.exchange.exports.withholding import Withheld
from memory.models import Anchor, Binding, Domain, Entity, Record, Repository
from memory.models.repository import uid_of
from memory.recall import audiences, records
from memory.store import schema
from memory.store.encoding import Json
from memory.sync import freshness
from memory.sync.tables import batches

DOMAIN_LABEL = "domain:"
# What an export takes from a record object. A field that is not listed cannot leak a link or a name.
_RECORD_FIELDS = (
    *("id", "type", "kind", "title", "status", "trust", "flags", "source", "valid_from", "valid_to"),
    *("statement", "supports", "referent", "context", "choice", "rejected", "consequences", "scope", "layer"),
    *("supersedes", "ratified_by", "ratified_at", "provenance", "drift_when"),
)
_ANCHOR_FIELDS = ("file_path", "name", "state", "target", "written", "drifted")


@dataclass(frozen=True)
class Selection:
    """Every link in it is the id of one of its own records or domains.

    `records` are the record objects of `list --json`, oldest first, of every status. Each also has
    `audience`; `superseded_by`, `evidence` and `domains` (lists of ids); `labels` (`tag:x`, `domain:x`,
    `initiative:x`); and `bindings`, each `{entity_id, tier, relation, weight, name, file_path}`. An anchor
    also has `place` (`PATH` or `PATH::Name`, today), `entity_id` and `relation`.

    `domains`, by slug, have `id`, `type`, `slug`, `title`, `summary`, `status`, `trust`, `audience`,
    `parent_id`, `supersedes`, `path_prefixes`, `ratified_at`, `provenance`, and `records` (a list of ids).
    """

    repository: Repository
    audience: str
    records: list[Json]
    domains: list[Json]
    withheld: int  # How many records and domains were left out.

    @cached_property
    def by_id(self) -> dict[str, Json]:
        return {item["id"]: item for item in (*self.records, *self.domains)}

    @property
    def decisions(self) -> list[Json]:
        return [record for record in self.records if record["type"] == "decision"]


def select(repository: Repository, audience: str = audiences.TEAM) -> Selection:
    audience = audiences.named(audience)
    with system.locked(repository.store_path):
        freshness.fresh(repository, everything=True)
        reaches = audiences.reaches(repository)
        hidden = audiences.withheld_from(repository, audience, reaches)
        all_domains = sorted(
            Domain.objects.filter(repository=repository), key=lambda row: (row.slug, row.uid)
        )
        all_rows = sorted(records.rows(repository), key=lambda row: (row.valid_from, row.uid))
        domains = [domain for domain in all_domains if domain.uid not in hidden]
        rows = [row for row in all_rows if row.uid not in hidden]
        shown = _record_objects(rows, _bindings(repository, hidden_labels(all_domains, hidden)))
    areas = list(map(_domain_object, domains))
    _link(shown, areas)
    _place_in_domains(shown, areas, domains)
    withheld = Withheld(hidden)
    for item in (*shown, *areas):
        item["audience"] = reaches[item["id"]].audience
        if audience == audiences.PUBLIC:
            item |= without_people(item)
        item |= withheld.from_value(item)
    left_out = len(all_rows) + len(all_domains) - len(shown) - len(areas)
    return Selection(repository, audience, shown, areas, left_out)


def hidden_labels(domains: list[Domain], hidden: set[str]) -> set[str]:
    """The labels that would give away a withheld domain."""
    shown = {domain.slug for domain in domains if domain.uid not in hidden}
    return {DOMAIN_LABEL + domain.slug for domain in domains if domain.slug not in shown}


def without_people(item: Json) -> Json:
    """The fields of a record or a domain that name someone, emptied."""
    return {"ratified_by": None, "provenance": item["provenance"] | {"author": None, "session_id": None}}


def _bindings(repository: Repository, unnamed: set[str]) -> dict[str, list[Json]]:
    named = Entity.objects.filter(repository=repository).values_list("key", "canonical_name", "file_path")
    entities = {key: (name, path) for key, name, path in named if name not in unnamed}
    rows = Binding.objects.filter(repository=repository)
    found = defaultdict(list)
    for record, tier, entity, relation, weight in sorted(
        rows.values_list("record_id", "tier", "entity_id", "relation", "weight")
    ):
        if entity in entities:
            name, path = entities[entity]
            tie = {"entity_id": uid_of(entity), "tier": tier, "relation": relation, "weight": weight}
            found[record].append(tie | {"name": name, "file_path": path or None})
    return found


def _record_objects(rows: list[Record], bindings: dict[str, list[Json]]) -> list[Json]:
    objects: list[Json] = []
    with progress.step("Selecting records") as report:
        for batch in batches(rows):
            report(len(objects), len(rows))
            anchors = records.anchors_by_record(row.key for row in batch)
            objects += (_record_object(row, anchors[row.key], bindings[row.key]) for row in batch)
    return objects


def _record_object(row: Record, anchors: list[Anchor], bindings: list[Json]) -> Json:
    whole = records.record_object(row, anchors)
    attached = {uid_of(anchor.entity_id) for anchor in anchors}
    return {name: whole[name] for name in _RECORD_FIELDS if name in whole} | {
        "anchors": [
            {name: shown[name] for name in _ANCHOR_FIELDS}
            | {"place": str(anchor.place), "entity_id": uid_of(anchor.entity_id), "relation": anchor.relation}
            for anchor, shown in zip(anchors, whole["anchors"], strict=True)
        ],
        "bindings": [
            tie for tie in bindings if tie["tier"] < schema.CODE_TIER or tie["entity_id"] in attached
        ],
        "labels": sorted({tie["name"] for tie in bindings if tie["tier"] < schema.CODE_TIER}),
    }


def _domain_object(domain: Domain) -> Json:
    return {
        **{"id": domain.uid, "type": "domain"},
        **{name: getattr(domain, name) for name in ("slug", "title", "summary", "status", "trust")},
        **{name: getattr(domain, name) or None for name in ("parent_id", "supersedes", "ratified_by")},
        "path_prefixes": domain.path_prefixes,
        "ratified_at": records.written_time(domain.ratified_at),
        "provenance": domain.provenance,
        "records": [],
    }


def _link(shown: list[Json], areas: list[Json]) -> None:
    """Cut the links that lead outside, and add the reverse of the others."""
    for items in (shown, areas):
        by_id = {item["id"]: item for item in items}
        for item in items:
            item["superseded_by"] = []
            for name in item.keys() & {"supersedes", "parent_id"}:
                item[name] = item[name] if item[name] in by_id else None
        for item in items:
            if item["supersedes"]:
                by_id[item["supersedes"]]["superseded_by"].append(item["id"])
    evidence: dict[str, list[str]] = {record["id"]: [] for record in shown}
    for record in shown:
        record["evidence"] = evidence[record["id"]]
        if "supports" in record:
            record["supports"] = [uid for uid in record["supports"] if uid in evidence]
            for uid in record["supports"]:
                evidence[uid].append(record["id"])


def _place_in_domains(shown: Iterable[Json], areas: list[Json], domains: list[Domain]) -> None:
    """A record is in the open domains that it is bound to, or that cover its code."""
    open_ones = [(domain, area) for domain, area in zip(domains, areas, strict=True) if domain.is_open]
    labelled = defaultdict(list)
    for index, (domain, _) in enumerate(open_ones):
        labelled[DOMAIN_LABEL + domain.slug].append(index)

    @cache
    def covering(path: str) -> list[int]:
        return [index for index, (domain, _) in enumerate(open_ones) if domain.covers(path)]

    for record in shown:
        paths = {anchor["file_path"] for anchor in record["anchors"] if anchor["file_path"]}
        found = {index for path in paths for index in covering(path)}
        found.update(index for label in record["labels"] for index in labelled.get(label, ()))
        own = [open_ones[index][1] for index in sorted(found)]
        record["domains"] = [area["id"] for area in own]
        for area in own:
            area["records"].append(record["id"])
