"""The background jobs that the dashboard shows, and when it asks for a snapshot."""

from collections.abc import Iterable
from datetime import timedelta

from django.db.models import Max, QuerySet

from memory.models import Repository, TaskRun
from memory.store import times

Job = TaskRun.Job

SHOWN = (Job.FETCH, Job.SYNC, Job.REFRESH, Job.SCAN, Job.SNAPSHOT)
# After a snapshot has failed, opening the page again must not start a storm of others.
PAUSE_AFTER_FAILURE = timedelta(minutes=5)
_LONG_WAIT = timedelta(minutes=1)


class Activity:
    """One repository's runs: those under way, and the last of each job."""

    def __init__(self, runs: Iterable[TaskRun] = ()) -> None:
        self.runs = sorted(runs, key=lambda run: run.pk)
        self.last = {run.job: run for run in self.runs}

    @property
    def under_way(self) -> list[TaskRun]:
        return [run for run in self.runs if not run.is_over]

    @property
    def failed(self) -> list[TaskRun]:
        return [run for run in self.last.values() if run.state == TaskRun.State.FAILED]

    @property
    def finished(self) -> list[TaskRun]:
        """What a person may just have asked for. A snapshot shows as the time of the checks."""
        recent = (
            run for run in self.last.values() if run.ended_at and times.now() - run.ended_at < _LONG_WAIT
        )
        return [run for run in recent if run.state == TaskRun.State.DONE and run.job != Job.SNAPSHOT]

    @property
    def is_unattended(self) -> bool:
        """Whether something has long been due, and no worker has taken it up."""
        runs = self.under_way
        return bool(runs) and all(
            run.state == TaskRun.State.QUEUED and times.now() - run.due_at > _LONG_WAIT for run in runs
        )

    @property
    def is_checking(self) -> bool:
        return any(run.job == Job.SNAPSHOT for run in self.under_way)

    @property
    def failed_snapshot(self) -> TaskRun | None:
        return next((run for run in self.failed if run.job == Job.SNAPSHOT), None)

    @property
    def may_ask_for_snapshot(self) -> bool:
        failed_at = self.failed_snapshot and self.failed_snapshot.ended_at
        return not self.is_checking and not (failed_at and times.now() - failed_at < PAUSE_AFTER_FAILURE)

    @property
    def stamp(self) -> str:
        return stamp_of(run.pk for run in self.under_way)


def of(repositories: Iterable[Repository], jobs: Iterable[str] = SHOWN) -> dict[str, Activity]:
    """By slug, in one query."""
    found: dict[str, list[TaskRun]] = {repository.pk: [] for repository in repositories}
    runs = TaskRun.objects.filter(repository__in=list(found), job__in=jobs)
    last = runs.order_by().values("repository", "job").annotate(last=Max("pk")).values("last")
    for run in runs.filter(pk__in=last) | runs.filter(ended_at=None):
        found[run.repository_id].append(run)
    return {slug: Activity(own) for slug, own in found.items()}


def snapshots_stamp(repositories: QuerySet[Repository]) -> str:
    runs = TaskRun.objects.filter(repository__in=repositories, job=Job.SNAPSHOT)
    under_way = runs.filter(state__in=(TaskRun.State.QUEUED, TaskRun.State.RUNNING))
    return stamp_of(under_way.values_list("pk", flat=True))


def stamp_of(run_ids: Iterable[int]) -> str:
    """Empty when nothing is under way. When it changes, a page has something new to show."""
    return ",".join(map(str, sorted(run_ids)))
