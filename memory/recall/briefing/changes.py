"""The records on code that differs from a commit: what a branch, or a session, has changed."""

import time
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

from django.db.models import Q

from memory import limits
from memory.git import changes as git_changes
from memory.git.objects import Objects
from memory.git.runner import GitError
from memory.graph.parses import Source
from memory.graph.places import FOUND, Place
from memory.graph.tree import folders_of
from memory.models import Repository
from memory.recall.briefing.notes import Notes, served_anchors
from memory.store.encoding import Json
from memory.sync.code import Code
from memory.sync.tables import among

# In more files than this, symbols are not compared: parsing their old versions would keep the host waiting.
MOST_COMPARED_FILES = 60
# More would not fit. The tool hook gives the others when their file is opened.
_MOST_WANTED, _MOST_NEARBY = 30, 5


class Branch:
    """What a branch and its uncommitted edits change. git is asked at once, and works beside the caller."""

    def __init__(self, repository: Repository) -> None:
        self._deadline = time.monotonic() + git_changes.TIMEOUT_SECONDS
        pool = ThreadPoolExecutor(1)
        self._before = pool.submit(git_changes.on_branch, repository.root_path, repository.store_prefix)
        pool.shutdown(wait=False)

    def records(self, code: Code) -> Json:
        """`wanted` are on the changed code; `nearby` share its files; `more` counts the rest of both."""
        try:
            return _on_changed(code, self._before.result(max(self._deadline - time.monotonic(), 0)))
        except (GitError, TimeoutError):
            return {"wanted": [], "nearby": [], "more": 0}


def _on_changed(code: Code, before: dict[str, str]) -> Json:
    # git also names a file that was only touched.
    changed = {path: blob for path, blob in before.items() if not _has_blob(code, path, blob)}
    paths = {*changed, *(folder for path in changed for folder in folders_of(path))}
    rows = served_anchors(code.repository).filter(state__in=FOUND)
    columns = rows.values_list("record_id", "path", "name")
    # Code that moved to a file which git does not know yet is found by where it came from.
    anchors = {*among(columns, "path", paths), *among(columns.exclude(state="live"), "origin_path", changed)}
    differing = _differing(code, {Place(path, name) for _, path, name in anchors}, changed)
    wanted = {key: str(Place(*place)) for key, *place in sorted(anchors) if Place(*place) in differing}
    nearby = {key: str(Place(*place)) for key, *place in sorted(anchors) if key not in wanted}
    notes = Notes(wanted | nearby)
    first, then = notes.on(wanted.items(), _MOST_WANTED), notes.on(nearby.items(), _MOST_NEARBY)
    return {"wanted": first, "nearby": then, "more": len(wanted | nearby) - len(first) - len(then)}


def in_session(code: Code, files: Collection[str], commit: str) -> Json:
    """The records in force whose code in these files has changed or gone since the commit."""
    rows = served_anchors(code.repository).filter(
        Q(drifted=True) | ~Q(state__in=FOUND), record__status="accepted"
    )
    columns = rows.values_list("record_id", "path", "name")
    anchors = {*among(columns, "path", files), *among(columns, "origin_path", files)}
    places = {Place(path, name) for _, path, name in anchors}
    # With no commit to compare with, what has drifted in these files is the best answer.
    with suppress(GitError):
        paths = {place.path for place in places}
        before = git_changes.blobs_at(code.repository.root_path, commit or code.head, paths)
        places = _differing(code, places, before)
    changed = {(key, str(Place(*place))) for key, *place in anchors if Place(*place) in places}
    return {"changed": Notes(key for key, _ in changed).on(changed)}


def _has_blob(code: Code, path: str, blob: str) -> bool:
    return bool(blob) and path in code.tree.files and code.tree.source(path).blob == blob


def _differing(code: Code, places: set[Place], before: dict[str, str]) -> set[Place]:
    """The places whose code is not as it was. `before` has the old blob of each file that had one."""
    places = {place for place in places if not _has_blob(code, place.path, before.get(place.path, ""))}
    paths = sorted({place.path for place in places if place.name and before.get(place.path)})
    if not paths or len(paths) > MOST_COMPARED_FILES:
        return {place for place in places if not place.name or not before.get(place.path)}
    with closing(Objects(code.repository.root_path)) as objects:
        sources = [Source(path, before[path]) for path in paths]
        parsed = code.tree.parses.outlines(
            sources, lambda old: objects.blob(old.blob, limits.SOURCE_BYTES + 1)
        )
    outlines = {source.path: outline for source, outline in parsed.items()}

    def is_as_it_was(path: str, name: str) -> bool:
        if not name or path not in outlines or not outlines[path].language:
            return False
        old, new = outlines[path].get(name), code.tree.outline(path).get(name)
        return (old and old.body) == (new and new.body)

    return {place for place in places if not is_as_it_was(*place)}
