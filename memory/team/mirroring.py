"""From what was fetched to what is served: the work tree, the rows, the graph and the branches."""

import hashlib
import json
from contextlib import ExitStack, suppress

from django.utils import timezone

from memory import progress, system
from memory.errors import SidegraphError, StoreUnavailable
from memory.git import clones
from memory.git.runner import GitError, GitTimeout
from memory.models import Remote, Repository
from memory.store import marker
from memory.store.layout import DEFAULT_NAME
from memory.sync import hosted
from memory.team import branches, children, fetching
from memory.team.fetching import State, note

_NOT_READY = {
    State.EMPTY: ("The remote has no branch yet.", "Push one."),
    State.NO_STORE: (
        f"The default branch has no {DEFAULT_NAME} folder.",
        "Run `sidegraph init` in a clone, commit the folder, and push it.",
    ),
}


def update(remote: Remote) -> None:
    """Fetch and mirror, here and now."""
    with fetching.locked(remote):
        fetching.fetch(remote)
        mirror(remote)


def is_behind(remote: Remote, tips: dict[str, str]) -> bool:
    """Whether mirroring these tips would change anything. Most scheduled fetches bring nothing."""
    repository = remote.repository
    return (
        remote.mirrored_tips != _digest(remote, tips)
        or bool(tips and not _is_mirrored(repository, tips.get(remote.default_branch, "")))
        or children.need_care(repository)
    )


def mirror(remote: Remote) -> None:
    """Serve what the last fetch, or the last push, left in the clone. Cheap if that is nothing new."""
    with fetching.locked(remote):
        fetching.reload(remote)
        root = remote.repository.root_path
        if not clones.is_clone(root):
            fetching.fetch(remote)
        with fetching.recording_failure(remote):
            try:
                _mirror(remote)
            except GitError as error:
                if isinstance(error, GitTimeout) or clones.is_sound(root):
                    raise
                clones.discard(root)
                fetching.fetch(remote)
                _mirror(remote)


def _mirror(remote: Remote) -> None:
    repository, root = remote.repository, remote.repository.root_path
    tips = clones.tips(root)
    if not is_behind(remote, tips):
        return
    clones.unlock(root)
    # A remote that has lost all its branches takes nothing away from the mirror.
    state, left_out = State.EMPTY, remote.branches_left_out
    if tips:
        if not (tip := tips.get(remote.default_branch)):
            raise fetching.NoDefaultBranch
        if repository.commit not in ("", tip) and not clones.descends(root, tip, repository.commit):
            children.keep(repository, remote.default_branch, repository.commit)
        if not _is_mirrored(repository, tip):
            _mirror_default(repository, tip)
        state = State.READY if any(repository.store_path.iterdir()) else State.NO_STORE
        left_out = branches.mirror(remote, tips)
    note(remote, mirrored_at=timezone.now(), mirrored_tips=_digest(remote, tips), branches_left_out=left_out)
    if not remote.is_cut_off:  # Only a fetch can tell that the remote answers again.
        error, fix = _NOT_READY.get(state, ("", ""))
        note(remote, state=state, error=error, fix=fix)


def _is_mirrored(repository: Repository, tip: str) -> bool:
    return (
        repository.commit == tip
        and repository.store_path.is_dir()
        and clones.is_at(repository.root_path, tip)
    )


def _mirror_default(repository: Repository, tip: str) -> None:
    store, before = repository.store_path, repository.commit
    with ExitStack() as held:
        # A verdict reads the store's files, and must not meet half of a checkout.
        if store.is_dir():
            held.enter_context(system.locked(store))
        try:
            _check_out(repository, tip)
            hosted.advance(repository, tip, along=lambda: children.cede_to(repository))
        except Exception:
            if before not in ("", tip):  # The work tree goes back to what the rows show.
                with suppress(SidegraphError):
                    _check_out(repository, before)
            raise


def _check_out(repository: Repository, commit: str) -> None:
    with progress.step("Checking out"):
        clones.check_out(repository.root_path, commit)
    if repository.store_path.is_file():
        raise StoreUnavailable(
            f"On the default branch {DEFAULT_NAME} is a link or a file, and the site follows no link.",
            fix="Commit the store's own folder there.",
        )
    # git does not see an empty folder, and with one a repository that has no store reads as empty.
    repository.store_path.mkdir(exist_ok=True)
    marker.check(repository.store_path)


def _digest(remote: Remote, tips: dict[str, str]) -> str:
    return hashlib.sha256(json.dumps([remote.default_branch, tips], sort_keys=True).encode()).hexdigest()
