"""What every read does first: notice what changed on disk, at the cost of a few `stat` calls.

A hosted repository changes only when its job has mirrored it, so there one query takes their place.
"""

import hashlib
import os
import re
from collections.abc import Callable, Collection
from contextlib import nullcontext
from pathlib import Path
from typing import TypeVar

from django.conf import settings

from memory.errors import NotFound, StoreUnavailable
from memory.models import Binding, Repository
from memory.models.repository import uid_of
from memory.store import marker
from memory.store.encoding import storable
from memory.store.layout import ID, Folder, Key, Project, find_project
from memory.sync import anchors, inbound, listing
from memory.sync.code import Code, is_at_rest
from memory.sync.tables import select

Answer = TypeVar("Answer")

_ATTEMPTS = 3


def clones_folder() -> Path:
    """Where a team site keeps the repositories that it hosts."""
    return Path(settings.SIDEGRAPH_HOME).resolve() / "hosted"


def open_repository(start: Path | str, *, store: str = "") -> Repository:
    """The repository around a folder, registered on first use."""
    project = find_project(Path(start), store)
    marker.check(project.store)
    return register(project)


def register(project: Project) -> Repository:
    root, store = str(project.root), os.path.normpath(project.store)
    if storable(root + store) != root + store:
        raise StoreUnavailable(f"The path {storable(store)} is not valid UTF-8.", fix="Rename the folder.")
    if project.root.is_relative_to(clones_folder()):
        raise StoreUnavailable(
            "This is the team site's own clone, and its next sync would undo whatever is written here.",
            fix="Use the site's pages, or a clone of your own.",
        )
    name = re.sub(r"[^a-z0-9]+", "-", project.root.name.lower()).strip("-")[:24] or "repo"
    slug = f"{name}-{hashlib.sha256(repr((root, store)).encode()).hexdigest()[:10]}"
    values = {"name": project.root.name or root, "root": root, "store": store}
    return Repository.objects.get_or_create(slug=slug, defaults=values)[0]


def catch_up(repository: Repository, *, everything: bool = False, records: Collection[str] = ()) -> bool:
    """Bring the mirror up to the store. True if a file had changed.

    The files of `records`, and damaged files, are looked at even if their folders were not touched.
    """
    has_moved = _reload(repository)
    if is_at_rest(repository):
        return has_moved
    paths = [] if everything else files_of(repository, records)
    return bool(inbound.pull(repository, everything=everything, paths=paths).files)


def fresh(
    repository: Repository,
    *,
    everything: bool = False,
    records: Collection[str] = (),
    paths: Collection[str] = (),
) -> Code:
    """Bring the mirror, the list of source files and every anchor up to the checkout."""
    is_full_look = everything and repository.store_marks and not repository.is_hosted
    with listing.looking_meanwhile(repository) if is_full_look else nullcontext():
        catch_up(repository, everything=everything, records=records)
        if is_at_rest(repository):
            return Code(repository)
        return anchors.located(repository, everything=everything, paths=paths)


def steadily(repository: Repository, read: Callable[[], Answer]) -> Answer:
    """An answer of several queries is made again if a hosted repository's sync ended among them."""
    for _ in range(_ATTEMPTS):
        answer = read()
        if not (is_at_rest(repository) and _reload(repository)):
            break
    return answer


def _reload(repository: Repository) -> bool:
    """True if another process had changed the mirror."""
    versions = select(Repository, ("store_version", "tree_version"), "slug", [repository.pk])
    if versions == [(repository.store_version, repository.tree_version)]:
        return False
    if repository.is_hosted and not versions:
        raise NotFound("The branch was merged, or the repository removed, a moment ago.", fix="Ask again.")
    repository.refresh_from_db()
    return True


def files_of(repository: Repository, uids: Collection[str]) -> list[str]:
    uids = [uid for uid in uids if ID.fullmatch(uid)]
    folders = (Folder.DECISIONS, Folder.FACTS, Folder.DOMAINS, Folder.BINDINGS)
    present = [folder for folder in folders if folder in repository.store_marks]
    entities = select(Binding, ["entity"], "record", map(repository.key, uids))
    return [
        *(Key(folder, uid).path for uid in uids for folder in present),
        *(Key(Folder.ENTITIES, uid_of(key)).path for (key,) in entities),
        *(path for path, _ in inbound.damaged_files(repository)),
    ]
