"""Decisions and facts, as the record objects of commands and the API."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime
from typing import Any

from django.db.models import QuerySet

from memory.errors import InvalidInput, NotFound
from memory.graph.places import Target
from memory.models import Anchor, Binding, Event, Record, Repository, StoreProblem
from memory.recall.text import echo
from memory.store import config, names, schema, times
from memory.store.encoding import Json
from memory.store.events import EventType
from memory.store.layout import ID
from memory.store.secrets import redacted
from memory.sync import anchors as anchoring
from memory.sync import freshness, inbound
from memory.sync.code import Code, policy_of
from memory.sync.tables import among


def rows(repository: Repository) -> Any:
    return Record.objects.filter(repository=repository)


def get(repository: Repository, uid: str) -> Record:
    """By id, in any letter case. The mirror is taken as it is."""
    uid = uid.strip()
    if ID.fullmatch(uid):
        for spelling in (uid, uid.upper()):
            if record := Record.objects.filter(pk=repository.key(spelling)).first():
                return record
        if problem := StoreProblem.objects.filter(
            repository=repository, subject__endswith=f"/{uid}.json"
        ).first():
            raise NotFound(
                f"{problem.path} is damaged: {problem.cause}.", fix="Repair it, or restore it from git."
            )
    raise NotFound(f"No record has the id {echo(uid)}.", fix="`sidegraph list` shows the ids.")


def list_records(repository: Repository, *, statuses: Collection[str] = ()) -> QuerySet[Record]:
    """Decisions and facts, oldest first."""
    if unknown := sorted(set(statuses) - set(schema.STATUSES)):
        raise InvalidInput(
            f"`{echo(unknown[0])}` is not a status.", fix=f"Use one of {', '.join(schema.STATUSES)}."
        )
    freshness.fresh(repository, everything=True)
    found: QuerySet[Record] = rows(repository).order_by("valid_from", "key")
    return found.filter(status__in=statuses) if statuses else found


def show(repository: Repository, uid: str) -> Json:
    """A record object with its evidence, successors and events, and the diff behind each drift."""
    return freshness.steadily(
        repository, lambda: in_full(freshness.fresh(repository, everything=True), get(repository, uid))
    )


def in_full(code: Code, record: Record) -> Json:
    repository = code.repository
    anchors = anchors_by_record([record.key])[record.key]
    details = [anchor_object(anchor) for anchor in anchors]
    if any(anchor.drifted for anchor in anchors):
        with anchoring.following(code) as follower:
            for anchor, detail in zip(anchors, details, strict=True):
                if anchor.drifted:
                    then, now = (
                        anchoring.origin_of(repository, anchor, record.type),
                        anchoring.location_of(anchor),
                    )
                    diff = follower.diff(then, now)
                    detail |= {
                        "commits_since": follower.commits_since(then, now),
                        "diff": diff and redacted(diff),
                    }
    evidence = Record.objects.filter(supported__decision=record).order_by("key")
    events = Event.objects.filter(repository=repository, record_id=record.uid)
    successors = set(rows(repository).filter(supersedes=record.uid).values_list("uid", flat=True))
    # One document can replace several, and `supersedes` names only one.
    successors.update(
        each.details["successor"]
        for each in events
        if each.type == EventType.RETIRED and "successor" in each.details
    )
    labels = Binding.objects.filter(record=record, tier__lt=schema.CODE_TIER)
    return record_object(record, anchors) | {
        "anchors": details,
        "labels": sorted(set(labels.values_list("entity__canonical_name", flat=True))),
        "evidence": record_objects(evidence),
        "superseded_by": sorted(successors),
        "events": [event_object(event) for event in sorted(events, key=lambda event: event.uid)],
    }


def anchors_by_record(keys: Iterable[str], *, with_twins: bool = False) -> dict[str, list[Anchor]]:
    """Two branches can give a record one anchor by two entities. It is listed once, unless `with_twins`."""
    found = among(Anchor.objects.all(), "record_id", keys)
    anchors: dict[str, list[Anchor]] = defaultdict(list)
    for anchor in sorted(found, key=lambda row: (row.place, row.written, not row.drifted, row.entity_id)):
        own = anchors[anchor.record_id]
        if with_twins or not own or (own[-1].place, own[-1].written) != (anchor.place, anchor.written):
            own.append(anchor)
    return anchors


def record_objects(records: Iterable[Record]) -> list[Json]:
    records = list(records)
    anchors = anchors_by_record(record.key for record in records)
    return [record_object(record, anchors[record.key]) for record in records]


def record_object(record: Record, anchors: Iterable[Anchor]) -> Json:
    """The fields of the record's file, its effective state, and where its code is today."""
    anchors = list(anchors)
    own: Json
    if record.type == "fact":
        own = {"statement": record.title, "supports": record.supports, "referent": record.referent}
    else:
        own = {
            "context": record.context,
            "choice": record.choice,
            "rejected": record.rejected or None,
            "consequences": record.consequences or None,
            "scope": record.scope,
            "layer": record.layer or None,
        }
    return {
        "id": record.uid,
        "type": record.type,
        "kind": record.kind or None,
        "title": record.title,
        "status": record.status,
        "trust": record.trust,
        "flags": record.flags,
        **own,
        "source": _source_today(record, anchors),
        "valid_from": written_time(record.valid_from),
        "valid_to": written_time(record.valid_to),
        "supersedes": record.supersedes or None,
        "ratified_by": record.ratified_by or None,
        "ratified_at": written_time(record.ratified_at),
        "provenance": record.provenance,
        "digest": record.digest,
        "look_again": record.look_again and record.look_again.isoformat(),
        "drift_when": record.drift_when or "any",
        "anchors": [anchor_object(anchor) for anchor in anchors],
    }


def _source_today(record: Record, anchors: list[Anchor]) -> str:
    """An imported document is followed like any file. `provenance.ref` keeps the path that it had."""
    if record.source == record.provenance.get("ref"):
        for anchor in anchors:
            if anchor.is_found and (anchor.origin_path, anchor.origin_name) == (record.source, ""):
                return str(anchor.path)
    return str(record.source)


def anchor_object(anchor: Anchor) -> Json:
    return {
        "file_path": anchor.path or None,
        "name": names.descriptor_name(Target(anchor.target), anchor.place),
        "state": anchor.state,
        "target": anchor.target,
        "written": anchor.written,
        "drifted": anchor.drifted,
        **{name: steps for name, steps in (anchor.trail or {}).items() if steps},
    }


def event_object(event: Event) -> Json:
    details = {
        name: event.details[name]
        for name in ("verdict", "action", "git", "other", "due")
        if name in event.details
    }
    return {
        "id": event.uid,
        "type": event.type,
        "at": written_time(event.at),
        "by": event.by,
        "via": event.via,
        "by_person": event.by_person,
        "reason": event.reason or None,
        **details,
    }


def written_time(moment: datetime | None) -> str | None:
    return times.write(moment) if moment else None


def problems(repository: Repository) -> list[Json]:
    """The files that the last sync had to leave out, each with its cause."""
    return problem_objects(repository, inbound.damaged_files(repository))


def problem_objects(repository: Repository, found: Iterable[tuple[str, str]]) -> list[Json]:
    causes = sorted(found)
    if cause := policy_of(repository).problem:
        causes.append((config.FILE, cause))
    folder = repository.store_prefix or repository.store
    return [{"path": f"{folder}/{path}", "cause": redacted(cause)} for path, cause in causes]
