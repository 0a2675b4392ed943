"""Freshness for pages, which cannot wait: small changes are taken in, and slow work is only noticed."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice

from memory import system
from memory.errors import LockHeld
from memory.models import Anchor, Repository
from memory.store import marker
from memory.store.layout import SUFFIXES
from memory.sync import anchors, freshness, inbound, listing
from memory.sync.scan import OURS, scan

# Up to this many files in the store, a glance looks at each: about 6 ms for each thousand.
WATCHED_IN_FULL = 3000
# More changed files than this take too long to parse.
MOST_TAKEN_IN = 150
MOST_ANCHORS = 20
PATIENCE_SECONDS = 0.05


def is_untouched(repository: Repository) -> bool:
    """A dozen `stat` calls and no query. It misses a file that was edited in place."""
    return not _has_touched_folder(repository) and not listing.has_git_moved(repository)


def sees_everything(repository: Repository) -> bool:
    """Whether `take_in` notices every edit, or only those to what it is asked about."""
    return _is_small(repository) and listing.remembered(repository).is_watched_in_full


def take_in(repository: Repository, records: Collection[str] = ()) -> bool:
    """False if something was left for a job. The files of `records`, and their code, are always looked at."""
    marker.check(repository.store_path)
    try:
        if not (_take_in_store(repository, records) and _take_in_code(repository, records)):
            return False
        return _take_in_anchors(repository)
    except LockHeld:
        return False


def with_stale_anchors(repositories: Collection[Repository]) -> set[str]:
    """The slugs of those in which an anchor has yet to be followed."""
    stale = Anchor.objects.filter(stale=True, repository__in=repositories)
    return set(stale.values_list("repository", flat=True).distinct())


def _take_in_store(repository: Repository, records: Collection[str]) -> bool:
    is_small = _is_small(repository)
    if not is_small and not records and _has_touched_folder(repository):
        return False
    paths = [] if is_small else freshness.files_of(repository, records)
    found = scan(repository, everything=is_small, paths=paths)
    if not (found.stamps or found.folders):
        return True
    with system.locked(repository.store_path, patience=PATIENCE_SECONDS):
        version = repository.store_version
        repository.refresh_from_db()
        if repository.store_version != version:
            found = scan(repository, everything=is_small, paths=paths)
        if len(found.stamps) > MOST_TAKEN_IN:
            return False
        inbound.absorb(repository, found)
    return True


def _take_in_code(repository: Repository, records: Collection[str]) -> bool:
    if not repository.tree_marks:
        return False
    known, paths = listing.remembered(repository), []
    if not known.is_watched_in_full:
        own = Anchor.objects.filter(record__in=[repository.key(uid) for uid in records])
        paths = list(own.values_list("path", flat=True))
    if not listing.is_outdated(repository, known, paths):
        return True
    if known.is_watched_in_full:
        with system.locked(repository.store_path, patience=PATIENCE_SECONDS):
            listing.current(repository, everything=True, paths=())
    return known.is_watched_in_full


def _take_in_anchors(repository: Repository) -> bool:
    """Those that were just captured, at this very commit, have no history to be followed through."""
    stale = Anchor.objects.filter(repository=repository, stale=True)
    rows = list(stale.values_list("origin_commit", "drifted")[: MOST_ANCHORS + 1])
    if not rows:
        return True
    # One whose drift is known was followed before, so it is stale because its code changed.
    if len(rows) > MOST_ANCHORS or set(rows) != {(repository.tree_marks["head"], None)}:
        return False
    with system.locked(repository.store_path, patience=PATIENCE_SECONDS):
        anchors.located(repository)
    return True


def _has_touched_folder(repository: Repository) -> bool:
    return any(
        system.stamp(f"{repository.store}/{folder}")
        != repository.store_marks.get(folder, system.MISSING).removeprefix(OURS)
        for folder in SUFFIXES
    )


def _is_small(repository: Repository) -> bool:
    return next(islice(_entries(repository), WATCHED_IN_FULL, None), None) is None


def _entries(repository: Repository) -> Iterator[os.DirEntry[str]]:
    for folder in SUFFIXES:
        with suppress(OSError), os.scandir(f"{repository.store}/{folder}") as entries:
            yield from entries
