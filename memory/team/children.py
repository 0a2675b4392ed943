"""The child repositories that hold the records of unmerged branches: making, keeping and dropping them."""

import hashlib
import os
from collections.abc import Collection
from datetime import datetime

from django.db import transaction
from django.utils import timezone

from memory.git import clones
from memory.git.runner import GitError, as_text
from memory.models import Domain, Entity, Event, PendingChange, Record, Repository
from memory.models.remotes import Borrowed
from memory.models.repository import uid_of
from memory.recall.branches import own
from memory.recall.remotes import kept_until
from memory.sync import hosted, tables
from memory.team.folders import place_of

_CLAIMABLE = (Record, Domain, Event)


def slug_for(parent: Repository, branch: str, lost_tip: str = "") -> str:
    digest = hashlib.sha256(os.fsencode(f"{as_text(branch)}\0{lost_tip}")).hexdigest()
    return f"{parent.pk}--{digest[:12]}"


def create(parent: Repository, slug: str, branch: str, **values: object) -> Repository:
    place = place_of(slug, parent.pk) | {"is_hosted": True}
    family = {"name": parent.name, "parent": parent, "branch": as_text(branch)}
    return Repository.objects.get_or_create(slug=slug, defaults=place | family | values)[0]


def keep(parent: Repository, branch: str, tip: str, since: datetime | None = None) -> None:
    """Hold on to a tip that its branch has lost. If no record would be lost with it, it is soon dropped."""
    slug = slug_for(parent, branch, tip)
    try:
        clones.set_ref(parent.root_path, f"{clones.KEPT}{slug}", tip)
    except GitError:
        return  # The clone was made again, after the remote lost this commit.
    create(parent, slug, branch, commit=tip, gone_at=since or timezone.now())


def has_expired(child: Repository) -> bool:
    """Never while a verdict on it is waiting to be published."""
    if not (until := kept_until(child)) or until > timezone.now():
        return False
    return not is_awaited(child)


def is_awaited(child: Repository) -> bool:
    return (
        PendingChange.objects.unpublished().filter(repository=child.parent_id, branch=child.branch).exists()
    )


def need_care(parent: Repository) -> bool:
    """Whether one is due to go, or has lost its files, though no branch has moved."""
    return any(
        has_expired(child) or not (child.gone_at or child.store_path.is_dir())
        for child in parent.branches.all()
    )


def drop(parent: Repository, child: Repository) -> None:
    """Its verdicts are the parent's rows, and stay."""
    hosted.forget(child)
    clones.detach(parent.root_path, child.root_path)
    clones.set_ref(parent.root_path, f"{clones.KEPT}{child.pk}", "")


def claims_of(child: Repository) -> set[str]:
    """The ids of the records, domains and requests that are listed as this branch's."""
    kinds = (Record.objects.all(), Domain.objects.all(), Event.objects.filter(type="requested"))
    return {uid for rows in kinds for uid in own(rows.filter(repository=child)).values_list("uid", flat=True)}


def on_default(parent: Repository, uids: Collection[str]) -> set[str]:
    keys = [parent.key(uid) for uid in uids]
    return {uid for model in (*_CLAIMABLE, Entity) for (uid,) in tables.select(model, ["uid"], "key", keys)}


def lend(child: Repository, owned: Collection[str]) -> None:
    """Mark as borrowed every row but these, their events, and entities that the default branch lacks."""
    assert child.parent

    def rows(model: tables.Model, subject: str = "uid") -> dict[str, str]:
        return dict(tables.select(model, ["uid", subject], "repository", [child.pk]))

    subjects = rows(Record) | rows(Domain) | rows(Event, "record_id")
    borrowed = {uid for uid, subject in subjects.items() if uid not in owned and subject not in owned}
    borrowed |= on_default(child.parent, subjects | rows(Entity))
    with transaction.atomic():
        tables.delete(Borrowed, "repository", [child.pk])
        tables.insert(Borrowed, [{"key": child.key(uid)} for uid in sorted(borrowed)], child)


def cede_to(parent: Repository) -> None:
    """In the parent's own transaction, so that no reader sees a merged record twice."""
    slugs = list(parent.branches.values_list("pk", flat=True))
    rows = [
        row
        for model in _CLAIMABLE
        for row in tables.select(model, ["key", "repository"], "repository", slugs)
    ]
    merged = on_default(parent, {uid_of(key) for key, _ in rows})
    tables.insert(
        Borrowed, [{"key": key, "repository_id": slug} for key, slug in rows if uid_of(key) in merged]
    )
