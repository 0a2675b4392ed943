"""Refreshing the code graph."""

from django.conf import settings

from memory.actions import runs as ledger
from memory.actions import upkeep
from memory.models import Repository, TaskRun
from memory.recall.orientation.survey import survey
from memory.store.encoding import Json
from memory.sync import freshness
from memory.tasks import runs
from memory.tasks.broker import BrokerDown


@runs.job(TaskRun.Job.REFRESH, name="memory.refresh_graph", seconds=1800)
def refresh_graph(repository: Repository) -> Json:
    """Bring a repository's code graph up to date."""
    report = upkeep.refresh(repository)
    if repository.is_hosted and repository.commit and not repository.parent_id:
        survey(freshness.fresh(repository))  # So that no request on a site waits for communities.
    return report


def request_refresh(repository_slug: str) -> Json | None:
    """The refresh's report; or None where there is a broker, and a worker will do it."""
    if settings.CELERY_TASK_ALWAYS_EAGER:
        report: Json = refresh_graph(repository_slug)
        return report
    if not runs.wake(ledger.enqueue(TaskRun.Job.REFRESH, Repository.objects.get(pk=repository_slug))):
        raise BrokerDown
    return None
