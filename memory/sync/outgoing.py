"""Putting a change to a hosted repository into the outbox.

The mirror shows a change only once it is on the default branch, so an action cannot know of those on their
way. They are compared here: a retry is kept once, and a second change to one record is refused.
"""

import json
from collections.abc import Collection, Iterable
from typing import Any

from django.db import transaction

from memory.errors import Conflict
from memory.models import Domain, Event, PendingChange, Record, Remote, Repository
from memory.store import digests, encoding
from memory.store.encoding import Damaged, Json, storable
from memory.store.events import Actor, EventType
from memory.store.layout import Folder, Key
from memory.sync.load import stored_value
from memory.sync.signals import publishing_due
from memory.sync.staged import ABSENT, StagedFile, files_of, record_ids
from memory.sync.tables import among

_VERDICTS = (EventType.REVIEWED, EventType.RETIRED, EventType.DECLINED, EventType.REVERSED)
# What differs between two tries of one change.
_INCIDENTAL = {"at", "git", "commit", "valid_from", "valid_to", "ratified_at", "provenance"}


class InFlight(Conflict):
    """Another change to the record is on its way to the files."""

    def __init__(self, change: PendingChange) -> None:
        remedy = "or withdraw it" if change.can_be_withdrawn else "and try again"
        super().__init__(
            f"{change.author or 'Someone'} got there first, with change {change.pk}: {change.summary}. "
            "It is not in the files yet, so nothing was written.",
            fix=f"Wait until it is, {remedy}.",
        )
        self.change = change


def announce(repository: Repository) -> None:
    """The change is durable by now, so a broker that is down costs only time: the next fetch finds it."""
    home = repository.home
    transaction.on_commit(lambda: publishing_due.send_robust(PendingChange, repository=home))


def hold_outbox(repository: Repository) -> None:
    """Keep other processes out of this outbox until the transaction ends, on any machine."""
    list(Remote.objects.select_for_update(no_key=True).filter(pk=repository.home_id))


def subject_of(retry_key: str, about: Collection[str]) -> str:
    return digests.of([retry_key, *about])


def ids_of_earlier_try(repository: Repository, subject: str) -> list[str]:
    """A retry gives its records the same ids, so that its caller is told the ones that will be published."""
    earlier = repository.home.pending_changes.under_way().filter(subject=subject)
    return earlier.values_list("new_ids", flat=True).last() or []


def in_flight_for(repository: Repository, uids: Collection[str]) -> PendingChange | None:
    """The change, if any, that one of these records is waiting for."""
    changes = repository.home.pending_changes
    wanted = set(uids)
    for number, about in changes.under_way().values_list("pk", "about"):
        if not wanted.isdisjoint(about):
            return changes.filter(pk=number).first()
    for change in changes.filter(awaits_merge=True, is_reverted=False).exclude(landed_at=None).defer("files"):
        # It is published, and the branch's rows are read again a moment later.
        if not wanted.isdisjoint(change.about) and not is_marked(repository, change.marker):
            return change
    return None


def is_marked(repository: Repository, marker: str) -> bool:
    return (repository.store_path / marker).is_file()


def queue(
    repository: Repository,
    by: Actor,
    files: list[StagedFile],
    *,
    summary: str,
    subject: str,
    new_ids: list[str],
) -> tuple[PendingChange, bool]:
    """The change's row, and whether it is new: a retry gets that of the first try. Raises InFlight."""
    home = repository.home
    about = record_ids(files)
    seen = standing_of(repository, about)
    only_on_branch = seen.keys() - standing_of(home, about).keys() if repository.parent_id else set()
    if only_on_branch:
        # The record that it would close stays free for other changes, however long the branch lives.
        about = [uid for uid in about if uid in only_on_branch or uid not in seen]
    change = PendingChange(
        repository=home,
        subject=subject,
        summary=storable(summary),
        title=_title(repository, files, about),
        author=storable(by.name),
        author_email=storable(by.email),
        author_via=by.via,
        files=[file._asdict() for file in (*_bound_entities(repository, files), *files)],
        about=about,
        seen=seen,
        new_ids=new_ids,
        marker=_marker(files),
        branch=repository.branch if only_on_branch else "",
        awaits_merge=bool(only_on_branch),
        is_held=bool(only_on_branch) and not says_it_in_events(files, only_on_branch),
    )
    with transaction.atomic():
        hold_outbox(home)
        tries = home.pending_changes.under_way().filter(subject=subject, is_withdrawn=False)
        if same := next((each for each in tries if _gist(each) == _gist(change)), None):
            return same, False
        if other := in_flight_for(repository, about):
            raise InFlight(other)
        change.save()
    return change, True


def is_worth_queueing(repository: Repository, files: list[StagedFile]) -> bool:
    """A repeated verdict only completes its record's file, and on a branch that is left until the merge."""
    return bool(_marker(files) if repository.parent_id else files)


def _marker(files: list[StagedFile]) -> str:
    return next((file.path for file in files if file.is_new and (file.is_event or file.is_record)), "")


def says_it_in_events(files: Iterable[StagedFile], only_on_branch: Collection[str]) -> bool:
    """Whether its events alone carry the whole change, and do nothing until those records arrive."""
    own = [file for file in files if not file.is_shared]
    events = [file for file in own if file.is_event]
    return (
        bool(events)
        and all(event.record_id in only_on_branch for event in events)
        and not any(file.is_new and file.is_record for file in own)
    )


def standing_of(repository: Repository, uids: Collection[str]) -> dict[str, Json]:
    """What a verdict rests on, for each of these records that the mirror has."""
    found: dict[str, Json] = {}
    for model in (Record, Domain):
        rows = model.objects.values_list("uid", "digest", "status")
        for uid, digest, status in among(rows, "key", map(repository.key, uids)):
            found[uid] = {"digest": digest, "status": status, "verdicts": []}
    verdicts = Event.objects.filter(repository=repository, type__in=_VERDICTS)
    for record_id, uid in sorted(among(verdicts.values_list("record_id", "uid"), "record_id", list(found))):
        found[record_id]["verdicts"].append(uid)
    return found


def branches_with(home: Repository, uids: Collection[str]) -> list[Repository]:
    """The open branches that have one of these records. Two may have two versions of it."""
    rows = (model.objects.filter(repository__parent=home, uid__in=uids) for model in (Record, Domain))
    slugs = {slug for each in rows for slug in each.values_list("repository", flat=True)}
    return list(home.branches.filter(pk__in=slugs, gone_at=None))


def _title(repository: Repository, files: list[StagedFile], about: list[str]) -> str:
    for file in files:
        if file.is_new and file.is_record:
            return storable(file.value.get("title") or file.value.get("statement") or "")
    keys = [repository.key(uid) for uid in about[:1]]
    rows = (model.objects.filter(pk__in=keys).values_list("title", flat=True) for model in (Record, Domain))
    return next((title for titles in rows for title in titles), "")


def _bound_entities(repository: Repository, files: list[StagedFile]) -> list[StagedFile]:
    """Copies of the entities that it binds and does not create, in case a force-push drops them first."""
    bindings = (binding for file in files if file.key.folder is Folder.BINDINGS for binding in file.value)
    keys = {Key(Folder.ENTITIES, binding["entity_id"]) for binding in bindings if "entity_id" in binding}
    copies = []
    for key in sorted(keys - {file.key for file in files}):
        try:
            if (value := stored_value(repository, key)) is not None:
                copies.append(StagedFile(key.path, encoding.serialise(value), ABSENT))
        except Damaged:
            continue
    return copies


def _gist(change: PendingChange) -> str:
    """Equal for two tries of one change. Anyone's proposal repeats another with its advice and anchors."""
    files = [file for file in files_of(change) if not file.is_shared]
    records = [file for file in files if file.is_record and file.key.folder is not Folder.DOMAINS]
    if [(file.is_new, file.value.get("status")) for file in records] == [(True, "proposed")]:
        return "proposed"
    said = json.dumps([_essential(file.value) for file in files], sort_keys=True)
    for uid in (*change.new_ids, *(file.key.id for file in files if file.is_event)):
        said = said.replace(uid, "")
    return said


def _essential(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _essential(inner) for name, inner in value.items() if name not in _INCIDENTAL}
    return list(map(_essential, value)) if isinstance(value, list) else value
