"""Whether the checks are due again. It costs a few `stat` calls."""

import hashlib
from datetime import timedelta

from integrity.models.snapshots import Snapshot
from memory import system
from memory.git.layout import find_layout
from memory.models import Repository
from memory.store import times
from memory.store.layout import SUFFIXES

# An edit in place touches no folder, so on a laptop only the clock catches it.
AGE_ON_ITS_PAGE = timedelta(seconds=30)
AGE_IN_THE_LIST = timedelta(minutes=15)
AGE_WHEN_HOSTED = timedelta(hours=1)

_OWN_GIT_FILES = ("HEAD", "index", "reftable")
_SHARED_GIT_FILES = ("config", "hooks", "packed-refs", "refs/heads", "reftable")


def glance(repository: Repository) -> list[str]:
    """The stamps of what a pull, a commit, a verdict and most fixes touch."""
    if repository.is_hosted:
        # Only the site's own jobs change its clone.
        remote = getattr(repository, "remote", None)
        return [remote.state, remote.mirrored_tips] if remote else []
    paths = [repository.store_path / name for name in ("", "format", "config.toml", *SUFFIXES)]
    if layout := find_layout(repository.root_path):
        paths += [layout.git_dir / name for name in _OWN_GIT_FILES]
        paths += [layout.common_dir / name for name in _SHARED_GIT_FILES]
    return [system.stamp(path) for path in paths]


def digest(repository: Repository, stamps: list[str]) -> str:
    state = (repository.store_version, repository.tree_version, stamps)
    return hashlib.sha256(repr(state).encode()).hexdigest()


def is_due(repository: Repository, snapshot: Snapshot | None, most_age: timedelta) -> bool:
    if snapshot is None or snapshot.checked_at is None:
        return True
    # A time ahead of the clock must not stay fresh until the clock has caught up.
    if abs(times.now() - snapshot.checked_at) > (AGE_WHEN_HOSTED if repository.is_hosted else most_age):
        return True
    return snapshot.checked_state != digest(repository, glance(repository))
