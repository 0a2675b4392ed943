"""Fetching a hosted repository, and mirroring what came."""

from django.conf import settings

from memory.actions import upkeep
from memory.errors import SidegraphError
from memory.git.remotes import Unreachable
from memory.models import Remote, Repository, TaskRun
from memory.tasks import publishing, runs
from memory.team import fetching, mirroring

Job = TaskRun.Job


@runs.job(Job.FETCH, name="memory.fetch", seconds=1800, retry_on=(Unreachable,))
def fetch(repository: Repository) -> None:
    """Bring a hosted repository's clone up to its remote, and ask for a sync if anything moved."""
    if not (remote := _remote_of(repository)):
        return
    before = remote.state
    try:
        tips = fetching.fetch(remote)
    except SidegraphError as error:
        publishing.after_failed_fetch(remote.repository, error)
        if remote.state != before:
            runs.request(Job.SNAPSHOT, remote.repository)
        raise
    if mirroring.is_behind(remote, tips):
        runs.request(Job.SYNC, remote.repository)
    else:
        publishing.after_fetch(remote.repository)


@runs.job(Job.SYNC, name="memory.sync", seconds=3600)
def sync(repository: Repository) -> None:
    """Bring the mirror up to what was fetched; for a checkout, up to its files."""
    if not (remote := _remote_of(repository)):
        upkeep.sync(repository)
        return
    mirroring.mirror(remote)
    publishing.after_fetch(remote.repository)
    if remote.repository.commit:
        for job in (Job.REFRESH, Job.SCAN):
            runs.request(job, remote.repository)


def update_now(remote: Remote) -> bool:
    """Both jobs, in this process. False if one failed, and then the remote says why."""
    try:
        fetch(remote.pk)
        if not settings.CELERY_TASK_ALWAYS_EAGER:  # Otherwise it has followed already.
            sync(remote.pk)
    except SidegraphError:
        if not Remote.objects.get(pk=remote.pk).is_failing:
            raise
        return False
    return True


def _remote_of(repository: Repository) -> Remote | None:
    return Remote.objects.select_related("repository").filter(pk=repository.home_id).first()
