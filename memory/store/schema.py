"""The peer's record types: what is valid, and the plain values that a stored object means."""

import re
from collections.abc import Callable
from typing import Any

from memory import limits
from memory.store import digests, events
from memory.store.encoding import Damaged, Json
from memory.store.fields import Fields
from memory.store.layout import RECORD_FOLDERS, Folder, Key
from memory.store.names import entity_identity, normal_path
from memory.store.secrets import redacted
from memory.store.standing import Contest

KINDS = ("adr", "lesson", "constraint", "gotcha")
MISTAKES = ("lesson", "constraint", "gotcha")
SECTIONS = ("context", "choice", "rejected", "consequences")  # What a decision says, under its title.
TEXTS = ("title", *SECTIONS)
STATUSES = ("proposed", "accepted", "superseded", "rejected", "deprecated")
DOMAIN_STATUSES = ("proposed", "accepted", "superseded", "dropped")
RELATIONS = ("affects", "creates", "modifies", "deprecates", "considered")
LAYERS = ("business", "technical")
SCOPES = ("repo", "module", "global")
PROVENANCE = ("source", "ref", "author", "session_id", "graph_version", "commit")
SLUG = re.compile(r"[a-z0-9][a-z0-9-]*")
TAG_TIER, DOMAIN_TIER, CODE_TIER = 0, 1, 2
# How a text begins when a merge has put two versions of it side by side.
TORN = "[merge conflict] "


def read(key: Key, value: Any) -> Json:
    """Validate a stored object and return its values, with secrets blanked. Raises Damaged."""
    values = validate(key, value)
    return _finished(values) if key.folder in RECORD_FOLDERS.values() else values


def validate(key: Key, value: Any) -> Json:
    """Half the work of `read`, for a caller that shows no text: a record's may still hold a secret."""
    if key.folder is Folder.BINDINGS:
        return {"bindings": _bindings(value)}
    id_field, reader = _READERS[key.folder]
    fields = Fields(value)
    if (found := fields.id(id_field, required=True)) != key.id:
        raise Damaged(f"its `{id_field}` is {found}, which is not its file's name")
    return reader(fields)


def _signed(fields: Fields, statuses: tuple[str, ...]) -> Json:
    """What decisions, facts and domains share."""
    source = Fields(fields.get("provenance"), "`provenance`")
    provenance = {name: source.text(name, required=name == "source") for name in PROVENANCE}
    return {
        "file_status": fields.choice("status", statuses, "proposed"),
        "supersedes": fields.id("supersedes"),
        "ratified_by": fields.text("ratified_by"),
        "ratified_at": fields.time("ratified_at"),
        "provenance": provenance,
    }


def _finished(values: Json) -> Json:
    """With secrets blanked, and what follows from the texts."""
    provenance = {name: redacted(text) or None for name, text in values["provenance"].items()}
    values |= {"provenance": provenance, "author": provenance["author"] or ""}
    if not (texts := values.pop("texts", None)):
        return values
    values |= {name: redacted(text) for name, text in texts.items()}
    values["clash"] = _clash(*texts.values())
    # Of the text as it is in the file, so that a better secret filter never undoes a review.
    values["text_digest"] = digests.of([*texts.values(), values["supersedes"], *values.get("supports", ())])
    if values["type"] == "fact":
        return values | {"repeat_key": digests.repeat_key(values["title"])}
    document = provenance["ref"] if provenance["source"] == "doc-import" else None
    return values | {
        "source": document or provenance["source"] or "",
        "repeat_key": digests.repeat_key(values["title"], values["choice"]),
    }


def _record(fields: Fields, texts: dict[str, str]) -> Json:
    values = _signed(fields, STATUSES)
    valid_from, valid_to = fields.time("valid_from", required=True), fields.time("valid_to")
    if valid_from and valid_to and valid_to < valid_from:
        raise Damaged("`valid_to` is before `valid_from`")
    return values | {
        "texts": texts,
        "valid_from": valid_from,
        "valid_to": valid_to,
        "file_valid_to": valid_to,
    }


def _clash(*texts: str) -> str:
    return Contest.TEXT.value if f"\0{TORN}" in "\0".join(("", *texts)) else ""


def _decision(fields: Fields) -> Json:
    text = {
        "kind": fields.choice("kind", KINDS),
        **{name: fields.text(name, required=True) for name in ("title", "context", "choice")},
        **{name: fields.text(name) for name in ("rejected", "consequences")},
    }
    return _record(fields, text) | {
        "type": "decision",
        "scope": fields.choice("scope", SCOPES, "repo"),
        "layer": fields.choice("layer", LAYERS, ""),
    }


def _fact(fields: Fields) -> Json:
    supports = sorted(
        {Fields({"supports": item}).id("supports", required=True) for item in fields.items("supports")}
    )
    texts = {"title": fields.filled("statement"), "source": fields.filled("source")}
    return _record(fields, texts) | {"type": "fact", "supports": supports}


def _domain(fields: Fields) -> Json:
    slug = fields.filled("slug").strip().lower()
    if not SLUG.fullmatch(slug):
        raise Damaged("`slug` may hold only letters, digits and hyphens")
    title, summary = fields.filled("title"), fields.filled("summary")
    prefixes = [normal_path(prefix) for prefix in fields.texts("path_prefixes")]
    seeds = [_descriptor(seed) for seed in fields.items("seed_anchors")]
    return _signed(fields, DOMAIN_STATUSES) | {
        "slug": slug,
        "title": redacted(title),
        "summary": redacted(summary),
        "parent_id": fields.id("parent_id"),
        "path_prefixes": prefixes,
        "seed_anchors": seeds,
        "clash": _clash(title, summary),
        "digest": digests.of(
            [slug, title, summary, *prefixes, *(v for seed in seeds for v in seed.values())]
        ),
    }


def _descriptor(value: Any) -> dict[str, str]:
    fields = Fields(value, "a descriptor")
    return {"file_path": normal_path(fields.text("file_path")), "name": fields.text("name", required=True)}


def _entity(fields: Fields) -> Json:
    name = fields.text("canonical_name", required=True)
    kind = fields.choice("kind", ("concrete", "abstract"), "concrete")
    descriptor = fields.get("descriptor")
    place = _descriptor(descriptor) if descriptor else {"file_path": "", "name": name}
    if max(map(len, place.values())) > limits.NAME_CHARACTERS:
        raise Damaged(f"its name or path is longer than {limits.NAME_CHARACTERS} characters")
    identity = entity_identity(place["name"], place["file_path"] if kind == "concrete" else None)
    return {"canonical_name": name, "kind": kind, "identity": identity, **place}


def read_binding(value: Any) -> Json:
    fields = Fields(value, "a binding")
    entity_id, tier = fields.id("entity_id", required=True), fields.number("tier")
    weight = fields.number("weight", 1.0)
    if tier not in (TAG_TIER, DOMAIN_TIER, CODE_TIER) or not 0 <= weight <= 1:
        raise Damaged("a binding's `tier` is not 0, 1 or 2, or its `weight` is not from 0 to 1")
    relation = fields.choice("relation", RELATIONS, "affects")
    return {"entity_id": entity_id, "tier": int(tier), "relation": relation, "weight": weight}


def _bindings(value: Any) -> list[Json]:
    if not isinstance(value, list):
        raise Damaged("it is not a JSON list")
    bindings = {binding["entity_id"]: binding for binding in map(read_binding, value)}
    if sum(binding["tier"] == CODE_TIER for binding in bindings.values()) > limits.ANCHORS:
        raise Damaged(f"it has more than the limit of {limits.ANCHORS} anchors")
    return list(bindings.values())


def _initiative(fields: Fields) -> Json:
    return {
        "name": redacted(fields.text("name", required=True)),
        "description": redacted(fields.text("description")),
        "tags": [redacted(tag) for tag in fields.texts("tags")],
    }


_READERS: dict[Folder, tuple[str, Callable[[Fields], Json]]] = {
    Folder.DECISIONS: ("id", _decision),
    Folder.FACTS: ("id", _fact),
    Folder.DOMAINS: ("domain_id", _domain),
    Folder.ENTITIES: ("entity_id", _entity),
    Folder.INITIATIVES: ("id", _initiative),
    Folder.EVENTS: ("id", events.read),
    Folder.VERIFICATIONS: ("id", events.read_verification),
}
