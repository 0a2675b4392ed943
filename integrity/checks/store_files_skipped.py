"""Files of the store that the last sync had to leave out, or that hold an unfinished merge."""

from integrity.checks.inspection import Inspection, Surface
from integrity.checks.registry import EVERYWHERE, check
from integrity.checks.results import Finding, Problem, Severity
from memory.recall import records
from memory.recall.conflicts import conflicted_files
from memory.recall.text import counted, echo
from memory.store import encoding, packs
from memory.store.encoding import Damaged
from memory.store.secrets import redacted

_CONFLICT = "it holds git conflict markers, and is read as both sides"
_IN_ONE_FIX = 10


@check("store-files-skipped", shows=EVERYWHERE, database=True)
def store_files_skipped(inspection: Inspection) -> Problem | None:
    obstacles = {path: _obstacle(inspection, path) for path in conflicted_files(inspection.repository)}
    conflicted = [inspection.store_path(path) for path, cause in obstacles.items() if not cause]
    skipped = [
        (problem["path"], problem["cause"])
        for problem in records.problems(inspection.repository)
        if problem["path"] not in conflicted
    ]
    unmergeable = {inspection.store_path(path): cause for path, cause in obstacles.items() if cause}
    skipped += [(path, unmergeable[path]) for path in sorted(unmergeable.keys() - dict(skipped).keys())]
    sentences = []
    if skipped:
        (path, cause), count = skipped[0], len(dict(skipped))
        sentences.append(
            f"Memory leaves out {counted(count, 'damaged file')} of the store. The first is "
            f"{echo(path, 200)}: {echo(cause, 200)}. `sidegraph verify` lists all: repair each, or "
            "restore it from git."
        )
    if conflicted:
        sentences.append(
            f"A merge left conflict markers in {counted(len(conflicted), 'file')} of the store, first "
            f"{echo(conflicted[0], 200)}. Both sides are read until that is resolved."
        )
    if not sentences:
        return None
    damaged = [path.removeprefix(f"{inspection.store_path()}/") for path in dict(skipped)]
    return Problem(
        Severity.DEGRADED,
        " ".join(sentences),
        _fix(inspection, damaged, has_conflicts=bool(conflicted)),
        findings=lambda: [
            *(Finding("store-file-skipped", path, cause) for path, cause in skipped),
            *(Finding("conflict-markers", path, _CONFLICT) for path in conflicted),
        ],
    )


def _obstacle(inspection: Inspection, path: str) -> str:
    """Why the sides of a file's conflict cannot be merged. Empty if they can."""
    from memory.store import merge, merge_files  # Most starts meet no markers.

    try:
        text = encoding.decode(packs.read_file(str(inspection.store), path))
        merge_files.resolved(merge.Merge(), path, text)
    except Damaged as damage:
        return redacted(str(damage))
    return ""


def _fix(inspection: Inspection, damaged: list[str], *, has_conflicts: bool) -> str:
    repair = inspection.sidegraph("doctor", "--fix")
    if inspection.surface is not Surface.DOCTOR:  # Only `doctor` has the time to search git's history.
        return repair if has_conflicts else inspection.sidegraph("doctor")
    from integrity.checks.evidence import good_copies

    restores = {path: good_copies.restoring(inspection.store, path) for path in damaged[:_IN_ONE_FIX]}
    steps = [step for step in restores.values() if step]
    others = (path for path, step in restores.items() if not step)
    if has_conflicts or any(good_copies.is_misnamed(inspection.store, path) for path in others):
        steps.append(repair)
    return " && ".join(steps) or inspection.sidegraph("verify")
