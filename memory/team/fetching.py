"""Bringing a clone's refs up to its remote's, whatever state the clone was left in."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.utils import timezone

from memory import progress, system
from memory.errors import LockHeld, NotFound, SidegraphError, StoreUnavailable
from memory.git import clones, remotes
from memory.git.remotes import Access, Head, NoSuchRepository, Refused, RemoteError, Unauthorised
from memory.git.runner import GitError
from memory.models import Remote
from memory.store.encoding import storable
from memory.team import folders, vault

State = Remote.State

# The first that fits counts.
_STATES = (
    (Unauthorised, State.UNAUTHORISED),
    (NoSuchRepository, State.NOT_FOUND),
    (RemoteError, State.UNREACHABLE),
    (SidegraphError, State.FAILED),
)


class NoDefaultBranch(SidegraphError):
    def __init__(self) -> None:
        super().__init__(
            "The remote does not say which of its branches is the default.",
            fix="Choose one at the host, or run `git symbolic-ref HEAD refs/heads/NAME` in the remote.",
        )


@contextmanager
def locked(remote: Remote, *, patience: float | None = None) -> Iterator[None]:
    """Hold the clone against other jobs. Readers never take this lock."""
    folder = folders.folder_of(remote.pk)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise StoreUnavailable(
            f"The site cannot keep a clone: {error.strerror}.", fix="Check SIDEGRAPH_HOME and its disk."
        ) from None
    with system.locked(folder, patience=patience):
        yield


def fetch(remote: Remote) -> dict[str, str]:
    """The tip of each of the remote's branches. The work tree and the mirror stay as they are."""
    with locked(remote), recording_failure(remote):
        reload(remote)
        root, access = remote.repository.root_path, vault.access_to(remote)
        root.mkdir(exist_ok=True)
        head = remotes.ask(root, access)
        try:
            tips = _fetch(remote, access, head)
        except GitError as error:
            if isinstance(error, Refused) or clones.is_sound(root):
                raise
            clones.discard(root)
            tips = _fetch(remote, access, head)
        vault.reseal(remote)
        if remote.is_cut_off:  # The sync that follows may know better.
            note(remote, state=State.READY if remote.repository.commit else State.NEW, error="", fix="")
        note(remote, fetched_at=timezone.now())
        return tips


def reload(remote: Remote) -> None:
    """It may have been changed, or removed, while this job waited for the lock."""
    try:
        remote.refresh_from_db()
        remote.repository.refresh_from_db()
    except Remote.DoesNotExist:
        raise NotFound("The repository has been removed from the site.") from None
    if folders.follow_home(remote.repository):
        note(remote, mirrored_tips="")


def note(remote: Remote, **values: object) -> None:
    """Only these columns are written: an administrator may be changing the others."""
    Remote.objects.filter(pk=remote.pk).update(**values)
    for name, value in values.items():
        setattr(remote, name, value)


@contextmanager
def recording_failure(remote: Remote) -> Iterator[None]:
    try:
        yield
    except LockHeld:
        raise
    except SidegraphError as error:
        cause, fix = (
            storable(text).replace(f"{remote.repository.root}/", "") for text in (error.cause, error.fix)
        )
        state = next(state for kind, state in _STATES if isinstance(error, kind))
        note(remote, state=state, error=cause, fix=fix, mirrored_tips="")
        raise


def _fetch(remote: Remote, access: Access, head: Head) -> dict[str, str]:
    root = remote.repository.root_path
    clones.prepare(root, remote.url, head.object_format)
    with progress.step("Fetching"):
        remotes.fetch(root, access)
    clones.tidy(root)
    tips = clones.tips(root)
    if tips:
        default = _default_branch(tips, head.branch, remote.default_branch)
        clones.name_default(root, default)
        note(remote, default_branch=default)
    return tips


def _default_branch(tips: dict[str, str], named: str, before: str) -> str:
    """A bare repository's HEAD often names a branch that nobody pushed."""
    candidates = [name for name in tips if name != clones.VERDICTS_BRANCH]
    for name in (named, before, "main", "master", *(candidates if len(candidates) == 1 else ())):
        if name in candidates and storable(name) == name:
            return name
    raise NoDefaultBranch
