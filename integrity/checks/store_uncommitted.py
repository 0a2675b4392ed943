"""Files of the store that nobody has committed for a day."""

from integrity.checks.evidence import sharing
from integrity.checks.evidence.ages import DAY_SECONDS, days_since
from integrity.checks.inspection import Inspection
from integrity.checks.registry import EVERYWHERE, Where, check
from integrity.checks.results import Finding, Problem, Severity, command
from memory.recall.text import counted
from memory.store import times

ID = "store-uncommitted"


@check(ID, shows=EVERYWHERE, where=Where.CHECKOUT)
def store_uncommitted(inspection: Inspection) -> Problem | None:
    holder, uncommitted, _ = sharing.of(inspection)
    limit = times.now().timestamp() - DAY_SECONDS
    overdue = {
        kind: old
        for kind, moments in sorted(uncommitted.items())
        if (old := [moment for moment in moments if moment <= limit])
    }
    if not overdue:
        return None
    kinds = ", ".join(
        "a compaction" if kind == sharing.COMPACTION else f"{len(moments):,} {kind}"
        for kind, moments in overdue.items()
    )
    message = (
        f"{inspection.store_path()}/ has {counted(sum(map(len, overdue.values())), 'uncommitted file')} "
        f"({kinds}), the oldest for {counted(days_since(min(map(min, overdue.values()))), 'day')}. "
        "No teammate or other checkout sees them, and `git clean` would lose the new ones. "
        "Commit them with the work that they are about."
    )
    add = command(*holder.git("add", "-A", "--", holder.folder))
    commit = command(*holder.git("commit", "-m", "Share the Sidegraph records", "--", holder.folder))
    return Problem(
        Severity.DEGRADED,
        message,
        f"{add} && {commit}",
        findings=lambda: [Finding(ID, inspection.store_path(), message)],
    )
