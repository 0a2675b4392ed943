"""Records whose day to be looked at again has come."""

from integrity.checks.inspection import Inspection
from integrity.checks.registry import check
from integrity.checks.results import Problem, Severity
from memory.recall import queue
from memory.recall.text import counted


@check("reminders-due", database=True, switch="RATIFY_NUDGE")
def reminders_due(inspection: Inspection) -> Problem | None:
    due = queue.due(inspection.repository)
    if not (count := due.count()):
        return None
    return Problem(
        Severity.ADVISORY,
        f"The day has come for a person to look again at {counted(count, 'record')}.",
        inspection.sidegraph("ratify"),
        notify=True,
        records=lambda: due.values_list("uid", "title"),
    )
