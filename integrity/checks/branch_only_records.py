"""Open records that exist only on local branches that the default branch has not merged."""

from django.conf import settings

from integrity.branch_scan import BranchScan, Scanned
from integrity.checks.evidence import sharing
from integrity.checks.evidence.ages import DAY_SECONDS, days_since
from integrity.checks.inspection import Inspection
from integrity.checks.registry import check
from integrity.checks.results import CannotTell, Problem, Severity, command
from memory.git.branches import LOCAL, ORIGIN
from memory.recall.text import counted, echo
from memory.store import times

ID = "branch-only-records"
NOTICE_DAYS = 7
_NAMED = 3


@check(ID)
def branch_only_records(inspection: Inspection) -> Problem | None:
    scan = BranchScan(inspection.root, inspection.store, seconds=inspection.git_seconds_left())
    sharing.require_shared(inspection)
    if not scan.branches.default:
        raise CannotTell("There is no default branch: none of origin/HEAD, main and master exists.")
    (stranded, is_complete), shortfall = _scanned(inspection, scan)
    if not stranded:
        if not is_complete:
            raise CannotTell(shortfall)
        return None
    oldest = stranded[0]
    is_overdue = times.now().timestamp() - oldest.time > NOTICE_DAYS * DAY_SECONDS
    largest = sorted(stranded, key=lambda each: -each.records)[:_NAMED]
    named = [f"{echo(each.branch, 60)} ({each.records:,})" for each in largest]
    named += [f"and {len(stranded) - _NAMED:,} more"] if stranded[_NAMED:] else []
    default = scan.branches.default.split("/", 2)[2]
    sentences = (
        f"{echo(default)} lacks {'' if is_complete else 'at least '}"
        f"{counted(sum(each.records for each in stranded), 'open record')} "
        f"({sum(each.proposed for each in stranded):,} awaiting ratification) "
        f"held only by unmerged branches: {', '.join(named)}.",
        "" if is_complete else shortfall,
        f"{echo(oldest.branch, 60)} has not moved for {days_since(oldest.time)} days." if is_overdue else "",
        "Whoever owns a branch should merge it, by pull request if that is the custom, or delete it.",
    )
    # A team site sees only branches that are pushed already.
    fix = "" if inspection.repository.is_hosted else _fix(scan, oldest.branch, default)
    return Problem(Severity.ADVISORY, " ".join(filter(None, sentences)), fix, notify=is_overdue)


def _scanned(inspection: Inspection, scan: BranchScan) -> tuple[Scanned, str]:
    """The result, and the reason if it is not complete."""
    # With no broker the task would make this very call, after loading Celery for longer than the scan takes.
    has_worker = not (settings.CELERY_TASK_ALWAYS_EAGER or inspection.is_job)
    if has_worker and not (kept := scan.kept()).is_complete:
        from integrity.tasks import request_scan

        if request_scan(inspection.repository.pk):
            return kept, "A worker is still scanning the branches."
    return scan.run(), "The scan of the branches ran out of time, and goes on at the next start."


def _fix(scan: BranchScan, branch: str, default: str) -> str:
    name = f"{LOCAL}{branch}" if branch.startswith(("-", "+")) else branch
    if not scan.branches.default.startswith(LOCAL):
        # The first step to a pull request. A pasted line must not push to the team's default branch.
        target = f"{branch}-records" if f"{ORIGIN}{branch}" == scan.branches.default else branch
        return command(*scan.holder.git("push", "origin", f"{name}:{LOCAL}{target}"))
    switch, merge = scan.holder.git("switch", default), scan.holder.git("merge", "--no-edit", name)
    return f"{command(*switch)} && {command(*merge)}"
