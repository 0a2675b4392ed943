"""Validating a stored object, and spelling it strictly: the peer does not read loose cases or dates."""

import re
from collections.abc import Collection
from typing import Any

from memory.store import schema, times
from memory.store.encoding import Json
from memory.store.fields import Fields
from memory.store.layout import Folder, Key

_STRICT_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,6})?(Z|[+-]\d\d:\d\d)")
_TIMES = {"valid_from", "valid_to", "ratified_at", "at", "checked_at"}
_CHOICES = {"kind", "status", "scope", "layer", "slug", "type", "verdict", "audience"}
_IDS = {"id", "domain_id", "entity_id", "record_id", "decision_id", "supersedes", "parent_id"}
_SIGNED = {"status", "supersedes", "ratified_by", "ratified_at", "provenance"}
_DATED = {"id", "valid_from", "valid_to"} | _SIGNED
VERIFICATION_FIELDS = {
    "schema_version",
    "id",
    "decision_id",
    "checked_at",
    "checked_commit",
    "provenance",
} | {*("rationale", "required_files", "checked_files", "subject_digest")}
_FIELDS = {
    Folder.DECISIONS: {"title", "context", "choice", "kind", "rejected", "consequences", "scope", "layer"}
    | _DATED,
    Folder.FACTS: {"statement", "source", "supports"} | _DATED,
    Folder.DOMAINS: {"domain_id", "slug", "title", "summary", "parent_id", "path_prefixes", "seed_anchors"}
    | _SIGNED,
    Folder.ENTITIES: {"entity_id", "canonical_name", "kind", "descriptor"},
    Folder.INITIATIVES: {"id", "name", "description", "tags"},
    Folder.EVENTS: {"version", "id", "type", "record_id", "at", "by", "reason", "digest", "after"}
    | {"verdict", "audience", "action", "replaced", "successor"},
    Folder.VERIFICATIONS: VERIFICATION_FIELDS,
}
_INNER_FIELDS: dict[str, Collection[str]] = {
    "provenance": schema.PROVENANCE,
    "descriptor": ("name", "file_path"),
    "by": ("name", "via", "person"),
}
_BINDING_FIELDS = ("entity_id", "tier", "relation", "weight")
# The peer has a default for each of these, and refuses null.
_NEVER_NULL = {"kind", "status", "scope", "supports", "path_prefixes", "seed_anchors", "tags"}


def tidy(key: Key, value: Any) -> Any:
    """What was strict already comes back equal. Raises Damaged."""
    read = schema.read(key, value)
    if key.folder is Folder.BINDINGS:
        return list(map(_binding, value))
    known = _FIELDS[key.folder]
    tidied = _with_plain_keys(value, known)
    for name in tidied.keys() & known:
        tidied[name] = _spelled(name, tidied[name])
        if tidied[name] is None and name in _NEVER_NULL:
            del tidied[name]
    if key.folder is Folder.FACTS and tidied.get("supports"):
        tidied["supports"] = [uid.strip() for uid in tidied["supports"]]
    if key.folder is Folder.DOMAINS and read["seed_anchors"]:
        tidied["seed_anchors"] = [_spelled("descriptor", seed) for seed in tidied["seed_anchors"]]
    return tidied


def _with_plain_keys(value: Json, known: Collection[str]) -> Json:
    plain = {name: item for name, item in value.items() if name in known or name.strip().lower() not in known}
    return {name.strip().lower(): value[name] for name in sorted(value.keys() - plain.keys())} | plain


def _spelled(name: str, value: Any) -> Any:
    if isinstance(value, dict) and name in _INNER_FIELDS:
        return _with_plain_keys(value, _INNER_FIELDS[name])
    if not isinstance(value, str):
        return value
    if name in _TIMES and not _STRICT_TIME.fullmatch(value):
        moment = Fields({name: value}).time(name)
        return times.write(moment) if moment else None
    if name in _CHOICES:
        return value.strip().lower() or None
    return (value.strip() or None) if name in _IDS else value


def _binding(value: Json) -> Json:
    tidied = _with_plain_keys(value, _BINDING_FIELDS)
    return tidied | {name: item for name, item in schema.read_binding(value).items() if name in tidied}
