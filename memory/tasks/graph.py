"""Refreshing the code graph."""

from django.conf import settings

from memory.actions import runs as ledger
from memory.actions import upkeep
from memory.models import Repository, TaskRun
from memory.store.encoding import Json
from memory.tasks import runs
from memory.tasks.broker import BrokerDown


@runs.job(TaskRun.Job.REFRESH, name="memory.refresh_graph", seconds=1800)
def refresh_graph(repository: Repository) -> Json:
    """Bring a repository's code graph up to date."""
    return upkeep.refresh(repository)


def request_refresh(repository_slug: str) -> Json | None:
    """The refresh's report; or None where there is a broker, and a worker will do it."""
    if settings.CELERY_TASK_ALWAYS_EAGER:
        report: Json = refresh_graph(repository_slug)
        return report
    if not runs.wake(ledger.enqueue(TaskRun.Job.REFRESH, Repository.objects.get(pk=repository_slug))):
        raise BrokerDown
    return None
