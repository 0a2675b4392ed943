"""The source files that a page may show: tracked, inside the repository, and never through a link."""

import os
import stat
from collections.abc import Set
from functools import lru_cache
from pathlib import Path

from memory import limits, system
from memory.errors import NotFound
from memory.git import tracking
from memory.git.layout import find_layout
from memory.git.runner import GitError
from memory.models import Repository
from memory.sync import listing

# A name that became a link or a pipe after it was checked is not followed, and not waited for.
_FLAGS = system.READ_FLAGS | system.NO_FOLLOW


def tracked(repository: Repository) -> Set[str]:
    """git is asked again only when its index has changed."""
    if repository.is_hosted:  # All its files come from a commit, and a branch's folder has no index.
        return listing.remembered(repository).blobs.keys()
    layout = find_layout(repository.root_path)
    if layout is None:
        return frozenset()
    try:
        return _tracked(repository.root_path, system.stamp(layout.git_dir / "index"))
    except GitError:
        return frozenset()


def read(repository: Repository, path: str) -> bytes:
    """A file's content, cut just past the limit for parsing."""
    if path not in tracked(repository) or not {"", ".", ".."}.isdisjoint(path.split("/")):
        raise NotFound("Only files that git tracks are shown.")
    file = repository.root_path.resolve() / path
    if Path(os.path.realpath(file)) != file:
        raise NotFound("This path leads through a symbolic link, so it is not shown.")
    try:
        with os.fdopen(os.open(file, _FLAGS), "rb") as stream:
            if not stat.S_ISREG(os.fstat(stream.fileno()).st_mode):
                raise NotFound("This is not a plain file.")
            return stream.read(limits.SOURCE_BYTES + 1)
    except OSError as error:
        raise NotFound(f"The file cannot be read: {error.strerror}.") from None


@lru_cache(maxsize=32)
def _tracked(root: Path, index_stamp: str) -> frozenset[str]:
    return frozenset(tracking.tracked(root))
