"""Adding, changing and removing the repositories that the site hosts. Fetching is left to a job."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import IntegrityError, transaction
from django.db.models import Q

from memory.actions.audit import audit
from memory.errors import Conflict, LockHeld, NotFound, SidegraphError
from memory.git import addresses
from memory.models import PendingChange, Remote, Repository
from memory.recall.text import counted
from memory.store.encoding import storable
from memory.sync import hosted
from memory.team import children, fetching, folders, validation, vault
from memory.team.vault import Credentials

_NO_CREDENTIALS = Credentials()
_PATIENCE_SECONDS = 2.0


def find(slug: str) -> Remote:
    if remote := Remote.objects.select_related("repository").filter(pk=storable(slug)).first():
        return remote
    raise NotFound("No hosted repository has this slug.", fix="`sidegraph remote list` lists them.")


def add(
    url: str,
    *,
    name: str = "",
    slug: str = "",
    is_protected: bool = False,
    credentials: Credentials = _NO_CREDENTIALS,
    host_keys: str = "",
) -> Remote:
    """The first fetch makes the clone."""
    address = validation.address(url)
    sealed = vault.seal_credentials(validation.credentials(credentials, address), address.url)
    host_keys, slug = validation.host_keys(host_keys), validation.slug(slug, address.name)
    name = validation.name(name or address.name[: validation.NAME_CHARACTERS].strip() or slug)
    try:
        with transaction.atomic():
            repository = Repository.objects.create(
                slug=slug, name=name, is_hosted=True, **folders.place_of(slug)
            )
            audit("remote added", address.url, repository=repository)
            return Remote.objects.create(
                repository=repository,
                url=address.url,
                is_protected=is_protected,
                credentials=sealed,
                host_keys=host_keys,
            )
    except IntegrityError:
        raise Conflict(f"The slug {slug} was taken just now.", fix="Look at the list first.") from None


def change(
    remote: Remote,
    *,
    url: str | None = None,
    name: str | None = None,
    is_protected: bool | None = None,
    credentials: Credentials | None = None,
    host_keys: str | None = None,
) -> bool:
    """None leaves a setting as it is. True if the credentials were dropped, for being another server's."""
    address = validation.address(url, of=remote) if url is not None else addresses.read(remote.url)
    is_same_server = address.server == addresses.read(remote.url).server
    given = validation.credentials(credentials or _NO_CREDENTIALS, address)
    values: dict[str, object] = {"url": address.url}
    if given or credentials is not None or not is_same_server:
        values["credentials"] = vault.seal_credentials(given, address.url)
    if host_keys is not None:
        values["host_keys"] = validation.host_keys(host_keys)
    if is_protected is not None:
        values["is_protected"] = is_protected
    changed = [field for field, value in values.items() if value != getattr(remote, field)]
    is_dropped = bool(remote.credentials) and not is_same_server and not given
    with transaction.atomic():
        # Only these columns: a job may be writing the others.
        Remote.objects.filter(pk=remote.pk).update(**values)
        if name is not None and name != remote.repository.name:
            changed.append("name")
            _rename(remote.repository, validation.name(name))
        if changed:
            audit("remote changed", address.url, repository=remote.repository, detail=", ".join(changed))
    remote.refresh_from_db()
    return is_dropped


def forget_branches(remote: Remote) -> int:
    """Drop the tips that are kept, as when a secret was rewritten out of history. Returns how many."""
    with _alone_with(remote):
        lost = [
            child
            for child in remote.repository.branches.exclude(gone_at=None)
            if not children.is_awaited(child)
        ]
        for child in lost:
            children.drop(remote.repository, child)
    audit("lost branches forgotten", remote.url, repository=remote.repository, detail=str(len(lost)))
    return len(lost)


def obstacle_to_removing(remote: Remote) -> SidegraphError | None:
    if waiting := PendingChange.objects.unpublished().filter(repository=remote.pk).count():
        return Conflict(
            f"{remote.repository.name} has {counted(waiting, 'change')} that the site has not published.",
            fix="Let them be published, or withdraw them in the outbox.",
        )
    return None


def remove(remote: Remote) -> None:
    """Forget the repository, and delete its clone. The remote is not touched."""
    with _alone_with(remote):
        with transaction.atomic():
            # A change that is queued meanwhile protects its repository, and all of this is rolled back.
            if obstacle := obstacle_to_removing(remote):
                raise obstacle
            PendingChange.objects.filter(repository=remote.pk, state=PendingChange.State.PUBLISHED).delete()
            audit("remote removed", remote.url, detail=remote.pk)
            for repository in (*remote.repository.branches.all(), remote.repository):
                hosted.forget(repository)
        shutil.rmtree(folders.folder_of(remote.pk), ignore_errors=True)


@contextmanager
def _alone_with(remote: Remote) -> Iterator[None]:
    try:
        with fetching.locked(remote, patience=_PATIENCE_SECONDS):
            yield
    except LockHeld:
        raise Conflict("A job is at work on this repository.", fix="Try again when it has ended.") from None


def _rename(repository: Repository, name: str) -> None:
    Repository.objects.filter(Q(pk=repository.pk) | Q(parent=repository)).update(name=name)
    repository.name = name
