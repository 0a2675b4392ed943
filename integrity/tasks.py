"""Celery tasks. Importing Celery is slow, so only what queues a task imports this module."""

from integrity.branch_scan import BranchScan
from integrity.dashboard import snapshots
from memory import progress
from memory.errors import SidegraphError
from memory.models import Repository, TaskRun
from memory.tasks import broker, runs

Job = TaskRun.Job

SCAN_SECONDS = 300


@runs.job(Job.SCAN, name="integrity.scan_branches", seconds=SCAN_SECONDS + 60)
def scan_branches(repository: Repository) -> None:
    """Find the records that only unmerged branches hold, and keep the result."""
    with progress.step("Scanning the branches"):
        scanned = BranchScan(*repository.project, seconds=SCAN_SECONDS).run()
    if not scanned.is_complete:
        raise SidegraphError("The scan ran out of time.", fix="The next one goes on where it stopped.")


@runs.job(
    Job.SNAPSHOT,
    name="integrity.take_snapshot",
    seconds=1800,  # It may be the first to sync.
    after=(Job.SYNC, Job.REFRESH, Job.SCAN, Job.PUBLISH),
)
def take_snapshot(repository: Repository) -> None:
    """Run the checks, and store their results and the figures for the dashboard."""
    snapshots.take(repository.home)


def request_scan(repository_slug: str) -> bool:
    """False if the broker cannot be reached. The worker makes the run's row, since a session is waiting."""
    return broker.send(scan_branches, repository_slug)
