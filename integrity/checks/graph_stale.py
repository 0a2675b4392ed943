"""The graph has fallen behind the code: our refresh failed, or nobody has rebuilt Graphify's file."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path, PurePosixPath

from integrity.checks.evidence import graphify
from integrity.checks.evidence.graphify import Graph
from integrity.checks.inspection import Inspection
from integrity.checks.registry import EVERYWHERE, check
from integrity.checks.results import CannotTell, Finding, Problem, Severity
from memory.git.branches import progress_since
from memory.git.layout import head_commit
from memory.git.runner import GitError
from memory.graph.languages import MARKDOWN, language_of
from memory.recall.text import counted, echo
from memory.store.encoding import Json
from memory.sync import refreshes

ID = "graph-stale"


@check(ID, shows=EVERYWHERE)
def graph_stale(inspection: Inspection) -> Problem | None:
    if cause := refreshes.last_failure(inspection.repository):
        message = f"The last refresh of the code graph failed, so it may lack new code. {echo(cause, 300)}"
        # No command in another clone refreshes a team site's graph. Its page has a button.
        fix = "" if inspection.repository.is_hosted else inspection.sidegraph("refresh")
        return _problem(message, fix, inspection.root)
    graph = graphify.of(inspection)
    if graph is None:
        return None
    if not graph.built_at:
        raise CannotTell(graph.problem or f"{graph.file} does not say at which commit it was built.")
    if not (head := head_commit(graph.project)):
        raise CannotTell(f"There is no commit to compare {graph.file} with.")
    lag = inspection.cache.computed(
        "graph-lag",
        lambda: _lag(inspection, graph, head),
        files=[graph.file, _manifest_file(graph)],
        key=head,
    )
    if not lag["files"]:
        return None
    message = (
        f"{'The main checkout’s Graphify file' if graph.is_borrowed else 'Graphify’s file'} was built at "
        f"{graph.built_at[:7]}, {counted(lag['commits'], 'commit')} ago, and is out of date for "
        f"{counted(lag['files'], 'file')}, such as {echo(lag['example'])}. The built-in graph is current, "
        "but newer code in the languages that it does not parse cannot be seen or anchored."
    )
    return _problem(message, graph.rebuild, graph.file)


def _problem(message: str, fix: str, path: Path) -> Problem:
    return Problem(Severity.DEGRADED, message, fix, findings=lambda: [Finding(ID, str(path), message)])


def _lag(inspection: Inspection, graph: Graph, head: str) -> Json:
    try:
        commits, changed = progress_since(
            graph.project, graph.built_at, head, timeout=inspection.seconds_left()
        )
    except GitError as error:
        raise CannotTell(f"{graph.file} cannot be compared with HEAD. {echo(error, 200)}") from None
    held, suffixes = set(graph.files), {PurePosixPath(path).suffix for path in graph.files} - {""}
    output = os.path.relpath(graph.file.parent, graph.project).replace(os.sep, "/")
    not_code = (f"{inspection.store_path()}/", f"{output}/")
    manifest = _manifest(graph)
    files = [
        path
        for path in (changed if commits else ())
        if not path.startswith(not_code)
        and (
            path in held or PurePosixPath(path).suffix in suffixes or language_of(path) not in ("", MARKDOWN)
        )
        and (not _was_seen(graph, path, manifest) if (graph.project / path).is_file() else path in held)
    ]
    return {"commits": commits, "files": len(files), "example": min(files, default="")}


def _manifest_file(graph: Graph) -> Path:
    return graph.file.with_name("manifest.json")


def _manifest(graph: Graph) -> Json:
    with suppress(OSError, ValueError, RecursionError):
        if isinstance(manifest := json.loads(_manifest_file(graph).read_bytes()), dict):
            return manifest
    return {}


def _was_seen(graph: Graph, path: str, manifest: Json) -> bool:
    """Graphify reads uncommitted code too, and leaves its file as it is when the links are the same."""
    file = graph.project / path
    entry = manifest.get(path) or manifest.get(str(file))
    if isinstance(entry, dict):
        digest = hashlib.md5(file.read_bytes(), usedforsecurity=False).hexdigest()
        return digest in (entry.get("ast_hash"), entry.get("hash"))
    # A file that was there at its last run, and is not listed, is one that it skips.
    return bool(manifest) and file.stat().st_mtime < _manifest_file(graph).stat().st_mtime
