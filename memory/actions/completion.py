"""After a branch is merged: writing into its records' files the verdicts that went ahead as events.

We go by the events, so this changes no answer of ours. It is for the peer, which reads only those files.
"""

from contextlib import suppress

from django.db import transaction

from memory import system
from memory.actions import succession
from memory.errors import Conflict
from memory.models import Domain, PendingChange, Record, Repository
from memory.models.records import Ratifiable
from memory.store.events import Actor, EventType
from memory.store.layout import Folder
from memory.store.standing import CARRY
from memory.sync import outgoing
from memory.sync.staged import ABSENT, StagedFile, files_of, state_of
from memory.sync.writing import Change, collecting, writing

VIA_MERGE = "merge"


def complete_merged(repository: Repository) -> None:
    """Queue the rest of each published change whose proposal has reached the default branch."""
    landed = repository.pending_changes.filter(awaits_merge=True, is_reverted=False).exclude(landed_at=None)
    waiting = dict(landed.values_list("pk", "about"))
    arrived = outgoing.standing_of(repository, {uid for about in waiting.values() for uid in about})
    ready = [number for number, about in waiting.items() if arrived.keys() >= set(about)]
    # The last verdict on a record is the one that its file should name.
    for published in landed.filter(pk__in=ready).order_by("-pk"):
        # Where the record has another change on its way, a later fetch comes back to it.
        with suppress(Conflict), system.locked(repository.store_path), transaction.atomic(), collecting():
            _complete(repository, published)
            landed.filter(pk=published.pk).update(awaits_merge=False)


def _complete(repository: Repository, published: PendingChange) -> None:
    by = Actor(published.author, VIA_MERGE, email=published.author_email)
    summary = f"Complete the files of {', '.join(published.about)}"
    files = files_of(published)
    with writing(repository, by, summary, about=published.about) as change:
        change.now = published.created_at
        for item in _judged(repository, files):
            succession.finish(change, item)
        _add_links(change, files)


def _judged(repository: Repository, files: list[StagedFile]) -> list[Ratifiable]:
    events = [file.value for file in files if file.is_event]
    keys = [
        repository.key(event["record_id"])
        for event in events
        if event["type"] in (EventType.REVIEWED, EventType.RETIRED) and event.get("action") != CARRY
    ]
    return [item for model in (Record, Domain) for item in model.objects.filter(pk__in=keys).order_by("key")]


def _add_links(change: Change, files: list[StagedFile]) -> None:
    """The entities and bindings that its events imply. What the branch has bound meanwhile stays."""
    for file in files:
        if file.is_shared and state_of(change.repository, file.path) == ABSENT:
            change.create(file.key, file.value)
        elif file.key.folder is Folder.BINDINGS:
            kept = change.read(file.key) or []
            known = {binding.get("entity_id") for binding in kept}
            if added := [binding for binding in file.value if binding.get("entity_id") not in known]:
                change.replace(file.key, kept + added)
