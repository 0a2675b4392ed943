"""Where the site keeps its clones."""

from pathlib import Path

from memory.models import Repository
from memory.store.layout import DEFAULT_NAME
from memory.sync.freshness import clones_folder


def folder_of(slug: str) -> Path:
    """It holds a repository's clone, and its branches' work trees."""
    return clones_folder() / slug


def place_of(slug: str, parent: str | None = None) -> dict[str, str]:
    """A repository's `root` and `store`."""
    root = folder_of(parent) / "branches" / slug if parent else folder_of(slug) / "clone"
    return {"root": str(root), "store": str(root / DEFAULT_NAME)}


def follow_home(repository: Repository) -> bool:
    """A database may be restored on a machine with another SIDEGRAPH_HOME. True if that was so."""
    if repository.root == place_of(repository.pk)["root"]:
        return False
    for each in (*repository.branches.all(), repository):
        Repository.objects.filter(pk=each.pk).update(**place_of(each.pk, each.parent_id))
    repository.refresh_from_db()
    return True
