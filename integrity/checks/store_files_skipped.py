"""Files of the store that the last sync had to leave out, or that hold an unfinished merge."""

from integrity.checks.inspection import Inspection
from integrity.checks.registry import EVERYWHERE, check
from integrity.checks.results import Finding, Problem, Severity
from memory.recall import records
from memory.recall.conflicts import conflicted_files
from memory.recall.text import counted, echo

_CONFLICT = "it holds git conflict markers, and is read as both sides"


@check("store-files-skipped", shows=EVERYWHERE, database=True)
def store_files_skipped(inspection: Inspection) -> Problem | None:
    conflicted = [inspection.store_path(path) for path in conflicted_files(inspection.repository)]
    skipped = [
        (problem["path"], problem["cause"])
        for problem in records.problems(inspection.repository)
        if problem["path"] not in conflicted
    ]
    sentences = []
    if skipped:
        (path, cause), count = skipped[0], len(dict(skipped))
        sentences.append(
            f"Memory leaves out {counted(count, 'damaged file')} of the store. The first is "
            f"{echo(path, 200)}: {echo(cause, 200)}. Repair each, or restore it from git."
        )
    if conflicted:
        sentences.append(
            f"A merge left conflict markers in {counted(len(conflicted), 'file')} of the store, first "
            f"{echo(conflicted[0], 200)}. Both sides are read until that is resolved."
        )
    if not sentences:
        return None
    return Problem(
        Severity.DEGRADED,
        " ".join(sentences),
        inspection.sidegraph("doctor", "--fix") if conflicted else inspection.sidegraph("verify"),
        findings=lambda: [
            *(Finding("store-file-skipped", path, cause) for path, cause in skipped),
            *(Finding("conflict-markers", path, _CONFLICT) for path in conflicted),
        ],
    )
