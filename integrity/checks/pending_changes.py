"""Changes that the database holds and the files do not."""

from datetime import timedelta

from django.utils import timezone

from integrity.checks.inspection import Inspection
from integrity.checks.registry import EVERYWHERE, check
from integrity.checks.results import Finding, Problem, Severity
from memory.git.clones import VERDICTS_BRANCH
from memory.models import PendingChange
from memory.recall.text import counted, echo

# A worker publishes a change within seconds.
_OVERDUE = timedelta(minutes=10)


@check("pending-changes", shows=EVERYWHERE, database=True)
def pending_changes(inspection: Inspection) -> Problem | None:
    changes = list(inspection.repository.pending_changes.unlanded().defer("files", "saved", "seen"))
    if not changes:
        return None
    found = _on_site(changes) if inspection.repository.is_hosted else _in_checkout(inspection, changes)
    if found is None:
        return None

    def findings() -> list[Finding]:
        return [
            Finding(
                "pending-change",
                inspection.store_path(),
                f"{_named(change)} is not in the files. {_cause(change)}".strip(),
            )
            for change in changes
        ]

    return Problem(*found, findings=findings)


def _in_checkout(inspection: Inspection, changes: list[PendingChange]) -> tuple[Severity, str, str]:
    message = f"The files lack {counted(len(changes), 'pending change')}, which only this database holds."
    fix = inspection.sidegraph("sync")
    if all(change.conflict for change in changes):
        message += f" {_named(changes[0])} cannot be written: {_cause(changes[0])}"
        fix = inspection.sidegraph("sync", "--discard", str(changes[0].pk))
    return Severity.DEGRADED, message, fix


def _on_site(changes: list[PendingChange]) -> tuple[Severity, str, str] | None:
    """A change that is simply on its way is no problem. Each fix here is on a page, so none is a command."""
    state, limit = PendingChange.State, timezone.now() - _OVERDUE
    if failed := [change for change in changes if change.state == state.FAILED]:
        first = f"{_named(failed[0])}: {_cause(failed[0])}"
        return Severity.DEGRADED, f"{counted(len(failed), 'change')} could not be published. {first}", ""
    pending = [change for change in changes if change.state == state.PENDING]
    if late := [change for change in pending if not change.is_held and change.created_at < limit]:
        message = f"The outbox has held {counted(len(late), 'change')} for over ten minutes."
        return Severity.DEGRADED, f"{message} Check that a worker and the broker are running.", ""
    if unmerged := [change for change in changes if change.is_in_pull_request]:
        message = f"Merge the branch {VERDICTS_BRANCH}: the default branch lacks its"
        return Severity.ADVISORY, f"{message} {counted(len(unmerged), 'change')}.", ""
    if held := [change for change in pending if change.is_held]:
        message = (
            f"Only this database holds {counted(len(held), 'change')} to proposals on unmerged branches."
        )
        return Severity.ADVISORY, f"{message} Merge {echo(held[0].branch)}, or withdraw the change.", ""
    return None


def _named(change: PendingChange) -> str:
    return f"Change {change.pk} ({echo(change.summary)})"


def _cause(change: PendingChange) -> str:
    return echo(change.conflict, 200) or echo(change.error, 800)
