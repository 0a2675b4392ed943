"""Events: everything that we keep beyond the peer's format. One file each, never changed."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from memory import limits
from memory.graph.places import Target
from memory.store.encoding import Damaged, Json, storable_json
from memory.store.fields import Fields
from memory.store.secrets import redacted

VERSION = 1
# From the narrowest to the widest.
AUDIENCES = ("private", "team", "public")


class EventType(StrEnum):
    CAPTURED = "captured"
    REVIEWED = "reviewed"
    CONFIRMED = "confirmed"
    RETIRED = "retired"
    ANCHORED = "anchored"
    DETACHED = "detached"
    PINNED = "pinned"
    REQUESTED = "requested"  # An agent wants to change what a person has reviewed.
    DECLINED = "declined"
    REVERSED = "reversed"  # A person took back the events that `after` lists.
    REDACTED = "redacted"  # A secret was blanked in the fields that `blanked` lists, as PATH#field.
    IMPORTED = "imported"  # The record came from elsewhere, with the events that `after` lists.
    AUDIENCE = "audience"
    FLAGGED = "flagged"  # It is said to be wrong, or to contradict the record `other`.
    DISMISSED = "dismissed"  # A person let it stand against the flags in `after`, or beside `other`.
    REMINDER = "reminder"  # It is to be looked at again on the day `due`; with none, not at all.
    VERIFIED = "verified"  # The peer's confirmation, from `verifications/`. We never write one.


@dataclass(frozen=True)
class Actor:
    """Who acts, and through what. Only an edge that has seen a person may set `is_person`."""

    name: str
    via: str  # admin, terminal, script, mcp, api
    is_person: bool = False
    email: str = ""  # For the commit that a team site makes. It is not written to an event.
    proposes_only: bool = False  # A contributor, or a token: all that it writes waits for a verdict.


def read(fields: Fields) -> Json:
    """Validate an event. One of a type that this release does not know is kept, and has no effect."""
    if fields.number("version") > VERSION:
        raise Damaged("it was written by a newer release; upgrade Sidegraph")
    by = Fields(fields.get("by"), "`by`")
    details: Json = {
        "digest": fields.text("digest"),
        "after": fields.texts("after"),
        "request": fields.id("request"),
        "action": fields.text("action"),
        "replaced": fields.id("replaced"),
        "successor": fields.id("successor"),
        "other": fields.id("other"),
        "submission": fields.text("submission"),
        "drift_when": fields.text("drift_when"),
        "blanked": fields.texts("blanked"),
        "derived": fields.get("derived") is True,
        "anchors": [_anchor(entry) for entry in fields.items("anchors")],
        "detached": [_anchor_key(Fields(entry, "an anchor")) for entry in fields.items("detached")],
    }
    event_type = fields.filled("type").strip().lower()[:40]
    if event_type == EventType.VERIFIED:
        raise Damaged("a drift check belongs in `verifications`")
    if event_type == EventType.REVIEWED:
        details["verdict"] = fields.choice("verdict", ("accept", "reject"))
    if event_type == EventType.AUDIENCE:
        details["audience"] = fields.choice("audience", AUDIENCES)
    if event_type == EventType.REMINDER and (due := fields.time("due")):
        details["due"] = due.date().isoformat()
    for name in ("git", "document"):
        if fields.get(name) is not None:
            details[name] = storable_json(Fields(fields.get(name), f"`{name}`").values)
    if fields.get("referent") is not None:
        referent = Fields(fields.get("referent"), "`referent`")
        details["referent"] = {"url": redacted(referent.filled("url")), "digest": referent.text("digest")}
    return {
        "type": event_type,
        "record_id": fields.id("record_id", required=True),
        "at": fields.time("at", required=True),
        "by": by.text("name"),
        "via": by.text("via"),
        "by_person": by.get("person") is True,
        "reason": redacted(fields.text("reason")),
        "details": {name: value for name, value in details.items() if value},
    }


def read_verification(fields: Fields) -> Json:
    return {
        "type": EventType.VERIFIED.value,
        "record_id": fields.id("decision_id", required=True),
        "at": fields.time("checked_at", required=True),
        "by": Fields(fields.get("provenance"), "`provenance`").text("author"),
        "by_person": False,
        "reason": redacted(fields.text("rationale")),
        "details": {"commit": fields.filled("checked_commit")},
    }


def _anchor_key(fields: Fields) -> Json:
    return {"entity_id": fields.id("entity_id", required=True), "written": fields.text("written")}


def _anchor(value: Any) -> Json:
    fields = Fields(value, "an anchor")
    path, name = fields.text("file_path"), fields.text("name")
    if max(len(path), len(name)) > limits.NAME_CHARACTERS:
        raise Damaged(f"an anchor's name or path is longer than {limits.NAME_CHARACTERS} characters")
    fingerprint = fields.get("fingerprint")
    return _anchor_key(fields) | {
        "target": fields.choice("target", tuple(Target)),
        "file_path": path,
        "name": name,
        "descriptor": fields.text("descriptor"),
        "commit": fields.text("commit"),
        "absent": fields.get("absent") is True,
        "fingerprint": storable_json(fingerprint) if isinstance(fingerprint, dict) else None,
        "lookalikes": None if fields.get("lookalikes") is None else fields.texts("lookalikes"),
    }


class Happening(NamedTuple):
    """An event, reduced to what decides state."""

    id: str
    type: str
    by_person: bool
    details: Json


def known_to_reviews(events: Iterable[Happening]) -> set[str]:
    return {
        uid for event in events if event.type == EventType.REVIEWED for uid in event.details.get("after", ())
    }
