"""Publishing a hosted repository's outbox."""

from memory.errors import SidegraphError
from memory.git.remotes import Moved, Unreachable
from memory.models import Remote, Repository, TaskRun
from memory.tasks import runs
from memory.team.publishing import pushing


@runs.job(TaskRun.Job.PUBLISH, name="memory.publish", seconds=1800, retry_on=(Moved, Unreachable))
def publish(repository: Repository) -> None:
    """Make a commit of each change in a repository's outbox, and push them."""
    if not (remote := Remote.objects.filter(pk=repository.home_id).first()):
        return
    before = remote.mirrored_at
    pushing.publish(remote)
    # It has mirrored whatever it fetched, so the next fetch would see no reason for these.
    for job in (TaskRun.Job.REFRESH, TaskRun.Job.SCAN) if remote.mirrored_at != before else ():
        runs.request(job, remote.repository)


def request_publish(repository: Repository) -> None:
    """If the job fails, each change shows the cause, so the write that asked for it does not fail."""
    runs.request(TaskRun.Job.PUBLISH, repository, quietly=True)


def after_fetch(repository: Repository) -> None:
    """A merge lands changes, and a force-push or a deleted branch can drop them."""
    remote = repository.remote
    if (remote.is_protected or repository.pending_changes.exists()) and pushing.is_due(remote):
        runs.request(TaskRun.Job.PUBLISH, repository, quietly=True)


def after_failed_fetch(repository: Repository, error: SidegraphError) -> None:
    pushing.note_failure(repository, error)
