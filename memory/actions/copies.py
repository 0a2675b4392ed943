"""Writing a successor from a record that exists. The peer's rules let no file be edited or opened again."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from memory.actions import succession
from memory.actions.binding import Binder, entity_for, entry_of
from memory.models import Binding, Domain, Event, Record
from memory.models.records import Ratifiable
from memory.recall import records
from memory.recall.cases import texts_of
from memory.store import digests, schema, standing, times
from memory.store.encoding import Json
from memory.store.events import EventType
from memory.store.layout import RECORD_FOLDERS, Key
from memory.store.standing import Trust
from memory.sync.code import Code
from memory.sync.writing import Change


class Copy(NamedTuple):
    uid: str
    digest: str


def labelled_binder(change: Change, code: Code, uid: str, sources: Collection[Ratifiable]) -> Binder:
    """For a new record, with the tags and domains of its sources."""
    binder = Binder(change, code, uid)
    labels = Binding.objects.filter(record__in=[each.pk for each in sources], tier__lt=schema.CODE_TIER)
    for name, tier in sorted(labels.values_list("entity__canonical_name", "tier")):
        binder.label(name, tier)
    return binder


def copy(change: Change, code: Code, source: Ratifiable, status: str, **fields: object) -> Copy:
    """The same text, and anchors that remember the same code: what had drifted still has."""
    uid, entries = change.new_id(), []
    if isinstance(source, Record):
        anchors = records.anchors_by_record([source.key])[source.key]
        labelled_binder(change, code, uid, [source]).finish(anchors)
        entries = [entry_of(anchor) for anchor in anchors]
        captures = Event.objects.filter(
            repository=change.repository, record_id=source.uid, type=EventType.CAPTURED
        )
        git = (captures.values_list("details", flat=True).first() or {}).get("git")
        append_capture(change, uid, source, entries, git, source.drift_when)
    return create(change, uid, source, entries, {"status": status, **fields})


def append_capture(
    change: Change, uid: str, source: Record, entries: list[Json], git: Json | None, drift_when: str
) -> None:
    referent = source.referent and {name: source.referent[name] for name in ("url", "digest")}
    change.append(EventType.CAPTURED, uid, git=git, anchors=entries, drift_when=drift_when, referent=referent)


def create(change: Change, uid: str, source: Ratifiable, entries: list[Json], fields: Json) -> Copy:
    """The file of a successor that differs from its source in `fields`."""
    is_accepted = fields["status"] == "accepted"
    value = _own_fields(change, uid, source) | {
        "supersedes": source.uid,
        "provenance": source.provenance,
        "ratified_by": (source.ratified_by or None) if is_accepted else None,
        "ratified_at": records.written_time(source.ratified_at) if is_accepted else None,
    }
    key = Key(RECORD_FOLDERS[source.type_name], uid)
    change.create(key, value := value | fields)
    read = schema.read(key, value)
    if not isinstance(source, Domain):
        return Copy(uid, digests.with_anchors(read["text_digest"], (entry["entity_id"] for entry in entries)))
    if is_accepted:
        entity_for(change, f"domain:{source.slug}", None)
    return Copy(uid, read["digest"])


def _own_fields(change: Change, uid: str, source: Ratifiable) -> Json:
    texts = texts_of(source)
    if isinstance(source, Domain):
        seeds = [seed | {"file_path": seed["file_path"] or None} for seed in source.seed_anchors]
        extent = {"path_prefixes": source.path_prefixes, "seed_anchors": seeds}
        return {"domain_id": uid, "parent_id": source.parent_id or None, **texts, **extent}
    assert isinstance(source, Record)
    # An end date that is still ahead was the author's own, and no verdict's.
    expiry = (
        source.valid_to if source.valid_to and source.valid_to > max(change.now, source.valid_from) else None
    )
    life = {"id": uid, "valid_from": times.write(change.now), "valid_to": records.written_time(expiry)}
    if source.type == "fact":
        return {**life, **texts, "supports": source.supports}
    optional = {name: texts[name] or None for name in ("rejected", "consequences", "layer")}
    return {**life, **texts, **optional, "scope": source.scope}


def carry_review(change: Change, made: Copy, source: Ratifiable) -> None:
    reason = f"It has the reviewed text of {source.uid}."
    change.append(
        EventType.REVIEWED,
        made.uid,
        verdict="accept",
        digest=made.digest,
        action=standing.CARRY,
        reason=reason,
    )


def evidence_of(keys: Collection[str]) -> list[Record]:
    """The open facts that support these decisions. A contested one is left for its own verdict."""
    facts = Record.objects.filter(supported__decision_id__in=keys, contested=False).open()
    return sorted(set(facts), key=lambda fact: fact.key)


def supports_of(fact: Ratifiable, successors: Mapping[str, str]) -> Json:
    """The `supports` field of a fact's copy, with each decision replaced by its successor."""
    if not isinstance(fact, Record) or fact.type != "fact":
        return {}
    return {"supports": sorted({successors.get(uid, uid) for uid in fact.supports})}


def move_evidence(change: Change, code: Code, fact: Record, supports: Json) -> None:
    """A fact's `supports` cannot change, so a copy with the same standing supports the new decision."""
    made = copy(change, code, fact, fact.status, **supports)
    if fact.status == "accepted" and fact.trust == Trust.REVIEWED:
        carry_review(change, made, fact)
    succession.give_way(change, fact)
