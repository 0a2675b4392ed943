"""The remote as it was last fetched."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from memory.git import clones
from memory.git.clones import VERDICTS_BRANCH
from memory.models import Remote, Repository
from memory.models.outbox import Changes


@dataclass(frozen=True)
class Fetched:
    repository: Repository
    default_branch: str
    tip: str  # Of the default branch. The mirror and the work tree are at it.
    is_protected: bool
    verdicts_tip: str  # Empty if there is no such branch, or the site does not publish to it.

    @classmethod
    def of(cls, remote: Remote) -> Self | None:
        """None while the mirror does not show a store at the default branch's tip."""
        remote = Remote.objects.select_related("repository").get(pk=remote.pk)
        repository = remote.repository
        tips = clones.tips(repository.root_path)
        if tips.get(remote.default_branch) != repository.commit or not any(repository.store_path.glob("*")):
            return None
        verdicts_tip = tips.get(VERDICTS_BRANCH, "") if remote.is_protected else ""
        return cls(repository, remote.default_branch, repository.commit, remote.is_protected, verdicts_tip)

    @property
    def root(self) -> Path:
        return self.repository.root_path

    @property
    def target(self) -> str:
        """The only branch that the site pushes to."""
        return VERDICTS_BRANCH if self.is_protected else self.default_branch

    @property
    def changes(self) -> Changes:
        """A script's `save()` is not among them until a sync has made files of it."""
        return self.repository.pending_changes.filter(files__isnull=False, is_reverted=False)

    def in_tree(self, path: str) -> str:
        """A path from the store, as a path from the top of a commit."""
        return f"{self.repository.store_prefix}/{path}"
