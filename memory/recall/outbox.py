"""What is on its way to the files. No query here loads a change's files."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast

from memory.models import PendingChange, Repository
from memory.store.layout import ID, Folder, Key
from memory.sync import outgoing, staged


def of(repositories: Iterable[Repository]) -> QuerySet[PendingChange]:
    """Every change of these repositories and of their branches, the published ones too."""
    homes = {repository.home_id for repository in repositories}
    return PendingChange.objects.filter(repository__in=homes).defer("files", "saved", "seen")


def in_flight(repositories: Iterable[Repository]) -> dict[str, PendingChange]:
    """By record key, the change that the mirror does not show yet. One query.

    A change that met a conflict is not among them: it is going nowhere, so its record needs a new verdict.
    """
    families = defaultdict(list)
    for repository in repositories:
        families[repository.home_id].append(repository)
    changes = of(family[0] for family in families.values()).filter(
        Q(landed_at=None) | Q(awaits_merge=True), conflict="", is_reverted=False
    )
    return {
        repository.key(uid): change
        for change in changes
        for repository in families[change.repository_id]
        if not (change.landed_at and outgoing.is_marked(repository, change.marker))
        for uid in change.about
    }


def changes_of(repository: Repository, uid: str) -> list[PendingChange]:
    """The changes to one record that the outbox still knows, newest first."""
    if not ID.fullmatch(uid):
        return []
    # SQLite cannot look inside a JSON list, and an id needs no escaping.
    changes = of([repository]).alias(ids=Cast("about", TextField())).filter(ids__contains=f'"{uid}"')
    return [change for change in changes.order_by("-pk") if uid in change.about]


def coming_decisions(repository: Repository, uids: Collection[str]) -> set[str]:
    """Those of these ids that name a decision which is only in the outbox. Evidence may support one."""
    if not (repository.is_hosted and uids):
        return set()
    changes = repository.home.pending_changes.under_way()
    creating = [pk for pk, new_ids in changes.values_list("pk", "new_ids") if set(new_ids) & set(uids)]
    keys = {file.key for change in changes.filter(pk__in=creating) for file in staged.files_of(change)}
    return {uid for uid in uids if Key(Folder.DECISIONS, uid) in keys}
