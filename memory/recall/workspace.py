"""The other repositories that config.toml names, and what they know about a task's seeds."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memory.errors import SidegraphError
from memory.models import Repository
from memory.recall.text import echo
from memory.store import marker
from memory.store.encoding import Json
from memory.store.layout import DEFAULT_NAME, Project
from memory.sync import freshness
from memory.sync.code import policy_of

NONE_NAMED = 'No workspace is named. Add lines such as `api = "../api"` under [workspace] in config.toml.'


@dataclass
class Member:
    name: str
    repository: Repository | None = None
    problem: str = ""

    def as_json(self) -> Json:
        return {"repository": self.name, "searched": not self.problem, "problem": self.problem or None}


def members(repository: Repository, visible: Any = None) -> list[Member]:
    """For a caller over HTTP, `visible` has the repositories that they may see, and no other is opened."""
    found: list[Member] = []
    for name, path in policy_of(repository).workspace:
        member = Member(echo(name))
        root = Path(os.path.realpath(repository.root_path / os.path.expanduser(path)))  # noqa: PTH111
        if visible is not None or repository.is_hosted:
            _among(member, repository, root, Repository.objects.all() if visible is None else visible)
        else:
            _on_disk(member, root, path)
        if member.repository is None or member.repository not in (repository, *_of(found)):
            found.append(member)
    return found


def _of(found: Sequence[Member]) -> list[Repository | None]:
    return [member.repository for member in found]


def _among(member: Member, repository: Repository, root: Path, visible: Any) -> None:
    """A team site has no use for a laptop's paths, and goes by the name."""
    rows = visible.filter(parent=None, is_hosted=repository.is_hosted)
    rows = rows.filter(name__iexact=member.name) if repository.is_hosted else rows.filter(root=str(root))
    if len(found := list(rows[:2])) == 1:
        member.repository = found[0]
    else:
        member.problem = "this site has no one repository of that name that you may see."


def _on_disk(member: Member, root: Path, typed: str) -> None:
    store = root / DEFAULT_NAME
    try:
        if not store.is_dir():
            member.problem = f"{echo(typed)} {'has no store' if root.is_dir() else 'is not there'}."
            return
        marker.check(store)
        member.repository = freshness.register(Project(root, store))
    except (SidegraphError, OSError) as error:
        member.problem = str(error)
