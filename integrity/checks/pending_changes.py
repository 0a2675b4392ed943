"""Changes that the database holds and the files do not."""

from integrity.checks.inspection import Inspection
from integrity.checks.registry import EVERYWHERE, check
from integrity.checks.results import Finding, Problem, Severity
from memory.recall.text import counted, echo


@check("pending-changes", shows=EVERYWHERE, database=True)
def pending_changes(inspection: Inspection) -> Problem | None:
    changes = list(inspection.repository.pending_changes.values_list("pk", "summary", "conflict"))
    if not changes:
        return None
    message = f"The files lack {counted(len(changes), 'pending change')}, which only this database holds."
    fix = inspection.sidegraph("sync")
    if all(conflict for _, _, conflict in changes):
        number, summary, conflict = changes[0]
        message += f" Change {number} ({echo(summary)}) cannot be written: {echo(conflict, 200)}"
        fix = inspection.sidegraph("sync", "--discard", str(number))

    def findings() -> list[Finding]:
        return [
            Finding(
                "pending-change",
                inspection.store_path(),
                f"Change {number} ({echo(summary)}) is not in the files. {echo(conflict, 200)}".strip(),
            )
            for number, summary, conflict in changes
        ]

    return Problem(Severity.DEGRADED, message, fix, findings=findings)
