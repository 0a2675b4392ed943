"""The list of a checkout's files, kept true to the disk."""

import os
import secrets
import stat
import threading
import time
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from django.db import transaction
from django.db.models import Q

from memory import system
from memory.git.files import list_or_guess_files
from memory.git.layout import find_layout, head_commit
from memory.graph.languages import language_of
from memory.graph.places import State, Target
from memory.graph.tree import folders_of
from memory.models import Anchor, Repository, SourceFile
from memory.store.encoding import storable
from memory.sync import tables

# Up to this many files and folders, every read looks at all of them: about 3 ms for each thousand.
WATCHED_IN_FULL = 5000
USUAL_GRAPHIFY_FILE = "graphify-out/graph.json"
REMEMBERED_REPOSITORIES = 256
# The mark of a listing that was made while git did not work. Anchors were then followed with no history.
_WITHOUT_GIT = "without_git"


@dataclass
class Listing:
    version: str
    stamps: dict[str, str]  # Of files, and of folders, whose paths end in a slash.
    blobs: dict[str, str]  # Every file; "" until it has been hashed.
    parse_keys: dict[str, str]  # The files whose terms are in the index.

    @property
    def is_watched_in_full(self) -> bool:
        return len(self.stamps) <= WATCHED_IN_FULL

    @cached_property
    def one_of_each_type(self) -> list[str]:
        return list({path.rpartition(".")[2]: path for path in self.parse_keys}.values())

    @cached_property
    def unparsed_sources(self) -> list[str]:
        return [path for path in self.blobs if path not in self.parse_keys and language_of(path)]


_listings: dict[str, Listing] = {}  # The least recently used is first.
_remembering = threading.Lock()
# When it began, git's marks, the files, and whether those are a guess.
_Look = tuple[int, dict[str, str], list[str], bool]
_looks_ahead: ContextVar[dict[str, Future[_Look]]] = ContextVar("looks_ahead")


def own_graphify_file(repository: Repository) -> Path:
    return repository.root_path / (os.environ.get("SIDEGRAPH_GRAPH") or USUAL_GRAPHIFY_FILE)


def graphify_file(repository: Repository) -> Path:
    """A linked worktree that has none of its own borrows the main checkout's."""
    own = own_graphify_file(repository)
    layout = None if os.path.lexists(own) else find_layout(repository.root_path)
    if layout and layout.worktree and layout.common_dir.name == ".git" and own.is_relative_to(layout.top):
        borrowed = layout.common_dir.parent / own.relative_to(layout.top)
        if os.path.lexists(borrowed):
            return borrowed
    return own


def current(repository: Repository, *, everything: bool, paths: Collection[str]) -> tuple[Listing, bool]:
    """The listing, and whether every file in it was just checked. `paths` always are."""
    listing = remembered(repository)
    unlisted = [path for path in paths if path not in listing.blobs and _is_plain_file(repository.root, path)]
    if everything or unlisted or is_outdated(repository, listing, paths):
        return _rescan(repository, unlisted), True
    return listing, listing.is_watched_in_full


def is_outdated(repository: Repository, listing: Listing, paths: Collection[str]) -> bool:
    """Writes nothing. In a checkout too large to watch in full, only `paths` are looked at."""
    in_full = listing.is_watched_in_full
    watched = listing.stamps if in_full else [path for path in paths if path in listing.blobs]
    return has_git_moved(repository) or _any_changed(repository.root, watched, listing.stamps)


def has_git_moved(repository: Repository) -> bool:
    """Whether HEAD, the index or the ignore rules differ from when the files were listed."""
    return _marks(repository) != {
        name: mark for name, mark in repository.tree_marks.items() if name != _WITHOUT_GIT
    }


def remembered(repository: Repository) -> Listing:
    listing = _listings.get(repository.pk)
    if listing is None or listing.version != repository.tree_version:
        rows = list(
            SourceFile.objects.filter(repository=repository).values_list("path", "stamp", "blob", "parse_key")
        )
        listing = Listing(
            repository.tree_version,
            {path: stamp for path, stamp, _, _ in rows},
            {path: blob for path, _, blob, _ in rows if not path.endswith("/")},
            {path: key for path, _, _, key in rows if key},
        )
    _remember(repository, listing)
    return listing


def save(repository: Repository, listing: Listing, paths: Collection[str], **columns: object) -> None:
    """Store the rows of these paths, as the listing has them. The caller holds the lock."""
    listing.version = secrets.token_hex(8)
    rows = [
        {
            "path": path,
            "stamp": listing.stamps[path],
            "blob": listing.blobs[path] if path in listing.parse_keys else "",
            "parse_key": listing.parse_keys.get(path, ""),
        }
        for path in paths
        if path in listing.stamps
    ]
    with transaction.atomic():
        tables.delete(SourceFile, "path", paths, repository=repository.pk)
        tables.insert(SourceFile, rows, repository)
        Repository.objects.filter(pk=repository.pk).update(tree_version=listing.version, **columns)
    repository.tree_version = listing.version
    _remember(repository, listing)


def _remember(repository: Repository, listing: Listing) -> None:
    with _remembering:
        _listings.pop(repository.pk, None)
        _listings[repository.pk] = listing
        if len(_listings) > REMEMBERED_REPOSITORIES:
            del _listings[next(iter(_listings))]


def _marks(repository: Repository) -> dict[str, str]:
    marks = {"head": head_commit(repository.root_path), "graphify": system.stamp(graphify_file(repository))}
    if layout := find_layout(repository.root_path):
        marks["index"] = system.stamp(layout.git_dir / "index")
        marks["exclude"] = system.stamp(layout.common_dir / "info" / "exclude")
        marks["shallow"] = system.stamp(layout.common_dir / "shallow")
    return marks


def _stamp(path: str) -> str:
    """Of a link itself, never of what it points to."""
    try:
        status = os.lstat(path)
    except (OSError, ValueError):
        return system.MISSING
    # A tracked file's name can have become a folder, and a submodule is one.
    return system.MISSING if stat.S_ISDIR(status.st_mode) != path.endswith("/") else system.stamp_of(status)


def _any_changed(root: str, paths: Iterable[str], stamps: dict[str, str]) -> bool:
    """Every read runs this over the whole checkout. A path that changed its type has a new inode or time."""
    try:
        return any(system.stamp_of(os.lstat(f"{root}/{path}")) != stamps[path] for path in paths)
    except (OSError, ValueError):
        return True


def _is_plain_file(root: str, path: str) -> bool:
    """Whether a path that git does not list, such as an ignored file, can be an anchor."""
    file = f"{root}/{path}"
    return (
        _stamp(file) != system.MISSING
        and ".git" not in path.lower().split("/")
        and os.path.realpath(file) == file
    )


@contextmanager
def looking_meanwhile(repository: Repository) -> Iterator[None]:
    """git lists the files while the block does other work. That list is dropped if a newer one is saved."""
    with ThreadPoolExecutor(1) as thread:
        before = _looks_ahead.set({repository.tree_version: thread.submit(_look, repository)})
        try:
            yield
        finally:
            _looks_ahead.reset(before)


def _look(repository: Repository) -> _Look:
    began, marks = time.time_ns(), _marks(repository)
    return began, marks, *list_or_guess_files(repository.root_path, repository.store_prefix)


def _rescan(repository: Repository, unlisted: Collection[str]) -> Listing:
    with system.locked(repository.store_path):
        repository.refresh_from_db(fields=["tree_version", "tree_marks"])
        before, look = remembered(repository), _looks_ahead.get({}).pop(repository.tree_version, None)
        began, marks, listed, is_guess = look.result() if look else _look(repository)
        marks |= {_WITHOUT_GIT: "yes"} if is_guess else {}
        stamps = _stamps_on_disk(repository, listed, unlisted, began)
        changed = {
            path
            for path in stamps.keys() | before.stamps.keys()
            if stamps.get(path) != before.stamps.get(path) or stamps[path] == system.UNSETTLED
        }
        if not changed and marks == repository.tree_marks:
            return before
        files = [path for path in stamps if not path.endswith("/")]
        listing = Listing(
            "",
            stamps,
            {path: "" if path in changed else before.blobs[path] for path in files},
            {path: key for path, key in before.parse_keys.items() if path not in changed},
        )
        with transaction.atomic():
            _mark_anchors(repository, [path for path in changed if not path.endswith("/")], marks)
            save(repository, listing, changed, tree_marks=marks)
        repository.tree_marks = marks
        return listing


def _stamps_on_disk(
    repository: Repository, listed: list[str], unlisted: Collection[str], began: int
) -> dict[str, str]:
    root = repository.root
    paths = {path for path in listed if storable(path) == path}
    anchored = Anchor.objects.filter(repository=repository).values_list("origin_path", flat=True).distinct()
    paths.update(unlisted, (path for path in anchored if path not in paths and _is_plain_file(root, path)))
    parents = {path.rpartition("/")[0] for path in paths}
    folders = [f"{folder}/" for folder in parents.union({""}, *map(folders_of, parents))]
    stamps = {path: _stamp(f"{root}/{path}") for path in (*folders, *sorted(paths))}
    return {path: system.settled(stamp, began) for path, stamp in stamps.items() if stamp != system.MISSING}


def _mark_anchors(repository: Repository, changed: list[str], marks: dict[str, str]) -> None:
    """Mark as stale each anchor whose place or drift these changes could alter."""
    anchors, before = tables.unguarded(Anchor, repository).filter(stale=False), repository.tree_marks
    if len(changed) > tables.BATCH or any(
        marks.get(name) != before.get(name) for name in ("graphify", "shallow", _WITHOUT_GIT)
    ):
        anchors.update(stale=True)
        return
    if changed:
        for condition in (Q(path__in=changed), Q(origin_path__in=changed), Q(volatile=True)):
            anchors.filter(condition).update(stale=True)
    if marks["head"] != before.get("head"):
        at_rest = Q(state=State.LIVE.value, drifted=False) | Q(target=Target.REPOSITORY.value)
        anchors.exclude(at_rest).update(stale=True)
