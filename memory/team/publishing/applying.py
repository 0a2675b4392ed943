"""Whether a change still fits the default branch, and which of its files to commit. Nothing is forced."""

from collections.abc import Collection

from memory.errors import Conflict, SidegraphError
from memory.models import PendingChange, Repository
from memory.store.encoding import Json
from memory.sync import outgoing
from memory.sync.staged import ABSENT, StagedFile, files_of, state_of, text_state

_AGAIN = "Read it again, give a new verdict if it needs one, and discard this change."


class NotYet(SidegraphError):
    """A record that the change needs is not on the default branch. A later fetch may bring it."""


class AwaitsMerge(NotYet):
    """It can take effect only along with the branch that has its proposal."""


def files_for(repository: Repository, change: PendingChange, coming: Collection[str]) -> list[StagedFile]:
    """Raises Conflict or NotYet. `coming` are the paths that earlier changes will have written by then."""
    files = files_of(change)
    now = outgoing.standing_of(repository, change.seen)
    on_branch = [uid for uid in change.about if uid in change.seen and uid not in now]
    if change.branch and on_branch:
        files = _ahead_of_merge(repository, change, files, on_branch)
    else:
        _check_records(change.seen, now)
        _check_files(repository, files, coming)
    for folder in {file.key.folder for file in files}:
        if (path := repository.store_path / folder).exists() and not path.is_dir():
            raise Conflict(
                f"The store's `{folder}` is not a folder.", fix="Repair it, and retry this change."
            )
    return [file for file in files if not (file.is_shared and _exists(repository, file.path, coming))]


def _ahead_of_merge(
    repository: Repository, change: PendingChange, files: list[StagedFile], on_branch: list[str]
) -> list[StagedFile]:
    """Events have names of their own, so they conflict with nothing; and without their record, do nothing."""
    versions = [
        outgoing.standing_of(branch, on_branch)
        for branch in outgoing.branches_with(repository, on_branch)
        if not outgoing.is_marked(branch, change.marker)  # It took the verdict in before a force-push.
    ]
    for uid in on_branch:
        differences = [_difference(change.seen[uid], version[uid]) for version in versions if uid in version]
        if differences and all(differences):
            raise Conflict(f"On its branch, {uid} {differences[0]}.", fix=_AGAIN)
    if not outgoing.says_it_in_events(files, on_branch):
        raise AwaitsMerge("Its proposal is still on a branch.")
    return [file for file in files if file.is_event]


def _check_records(seen: dict[str, Json], now: dict[str, Json]) -> None:
    for uid, standing in seen.items():
        if uid not in now:
            raise _missing(uid)
        if difference := _difference(standing, now[uid]):
            raise Conflict(f"{uid} {difference}.", fix=_AGAIN)


def _difference(seen: Json, now: Json) -> str:
    if now["digest"] != seen["digest"]:
        return "was edited after it was shown"
    if now["status"] != seen["status"]:
        return f"has become {now['status']} since it was shown"
    if not set(now["verdicts"]) <= set(seen["verdicts"]):
        return "was given another verdict after it was shown"
    return ""


def _check_files(repository: Repository, files: list[StagedFile], coming: Collection[str]) -> None:
    own = {file.path for file in files}
    for file in files:
        if not file.is_shared and state_of(repository, file.path) not in (file.before, text_state(file.text)):
            raise Conflict(f"{file.path} has changed since.", fix=_AGAIN)
        for key in file.needs:
            if key.path not in own and not _exists(repository, key.path, coming):
                raise _missing(key.id)


def _exists(repository: Repository, path: str, coming: Collection[str]) -> bool:
    return path in coming or state_of(repository, path) != ABSENT


def _missing(uid: str) -> NotYet:
    return NotYet(
        f"It needs {uid}, which is not on the default branch.",
        fix="Bring that record there, or withdraw this change.",
    )
