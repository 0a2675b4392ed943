"""What has happened to the memory since a date or a commit."""

from collections import Counter, defaultdict
from datetime import datetime

from django.db.models import Q

from memory.git.layout import head_commit
from memory.models import Event, Record, Repository
from memory.recall import gaps, records
from memory.recall.past.states import Past, State, as_of
from memory.recall.window import Window
from memory.store import standing
from memory.store.encoding import Json
from memory.store.events import EventType
from memory.store.layout import Folder
from memory.sync import freshness
from memory.sync.tables import among

_ENDINGS = {"deprecated": "retired"}
_EVENTS: dict[str, str] = {
    EventType.CONFIRMED: "confirmed",
    EventType.VERIFIED: "confirmed",
    EventType.ANCHORED: "re-anchored",
    EventType.DETACHED: "re-anchored",
    EventType.FLAGGED: "flagged",
    EventType.REDACTED: "redacted",
}


def since(repository: Repository, typed: str, window: Window) -> Json:
    """Latest first. Each result is a record object with `changes`, and `was`, its status then or null."""
    freshness.fresh(repository, everything=True)
    with as_of(repository, typed, is_start=True) as past:
        later = _later_events(past)
        keys = _maybe_changed(past) | {repository.key(uid) for uid in later}
        before = past.states(keys)
        rows = among(Record.objects.defer("context", "choice", "rejected", "consequences"), "key", keys)
        found = [
            (_when(record, later[record.uid]), record.key, changes)
            for record in rows
            if (changes := _changes(past, record, before.get(record.key), later[record.uid]))
        ]
    found.sort(reverse=True)
    page = window.of(found)
    whole = Record.objects.in_bulk([key for _, key, _ in page])
    objects = records.record_objects(whole[key] for _, key, _ in page)
    return {
        "since": past.moment.as_json(),
        "counts": dict(Counter(change for *_, changes in found for change in changes).most_common()),
        "results": [
            each | {"changes": changes, "was": before[key].status if key in before else None}
            for each, (_, key, changes) in zip(objects, page, strict=True)
        ],
        "completeness": window.completeness(len(page), len(found), gaps.in_store(repository)),
    }


def _later_events(past: Past) -> dict[str, list[Event]]:
    events = Event.objects.filter(repository=past.repository)
    if past.files:
        new = set(events.values_list("uid", flat=True)) - past.files.ids(Folder.EVENTS, Folder.VERIFICATIONS)
        found = list(among(events, "key", map(past.repository.key, new)))
    else:
        found = list(events.filter(at__gt=past.moment.time))
    later = defaultdict(list)
    for event in found:
        later[event.record_id].append(event)
    return later


def _maybe_changed(past: Past) -> set[str]:
    """The keys of the records whose own files may be other than they were."""
    repository, then = past.repository, past.moment.time
    rows = records.rows(repository)
    dated = rows.filter(Q(valid_from__gt=then) | Q(ratified_at__gt=then) | Q(file_valid_to__gt=then))
    keys = set(dated.values_list("key", flat=True))
    if past.files:
        # A branch can bring a record that is older than the commit, and the peer's verdicts leave no event.
        old = past.files.ids(Folder.DECISIONS, Folder.FACTS)
        keys.update(key for key, uid in rows.values_list("key", "uid") if uid not in old)
        keys.update(
            map(
                repository.key, past.files.changed_by(head_commit(repository.root_path) or past.moment.commit)
            )
        )
    replaced = among(rows.exclude(supersedes="").values_list("supersedes", flat=True), "key", keys)
    return keys | set(map(repository.key, replaced))


def _changes(past: Past, record: Record, before: State | None, later: list[Event]) -> list[str]:
    has_expired = record.status in standing.OPEN and not record.is_open
    now = "retired" if has_expired else _ENDINGS.get(record.status, record.status)
    if before is None:
        return [{"accepted": "added"}.get(now, now)]
    had_expired = before.status in standing.OPEN and before.valid_to and before.valid_to <= past.moment.time
    changes = (
        [now] if now != ("retired" if had_expired else _ENDINGS.get(before.status, before.status)) else []
    )
    if not changes and record.trust == standing.Trust.REVIEWED != before.trust:
        changes.append("reviewed")
    return changes + sorted({_EVENTS[event.type] for event in later if event.type in _EVENTS})


def _when(record: Record, later: list[Event]) -> datetime:
    own = (record.valid_from, record.ratified_at, None if record.is_open else record.valid_to)
    return max(filter(None, (*own, *(event.at for event in later))))
