"""What is worth telling one recipient."""

from collections.abc import Collection, Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

from django.conf import settings

from integrity.checks.results import Outcome, Severity
from integrity.dashboard import history
from integrity.models.snapshots import CheckState
from memory.models import Repository
from memory.recall import queues
from memory.recall.queues import Queue

# By slug and check, a severity.
Told = dict[str, dict[str, str]]

# The queue's age is told from the queue itself.
_ABOUT_THE_QUEUE = "pending-ratification"


class Condition(NamedTuple):
    """A repository as it is now. Its queue includes the proposals on its branches."""

    repository: Repository
    waiting: int
    oldest: datetime | None
    checks: list[CheckState]


class News(NamedTuple):
    repository: Repository
    waiting: int
    days_waited: int | None  # None unless the queue is old.
    worse: list[CheckState]


def conditions() -> list[Condition]:
    rows = list(Repository.objects.all())
    counts, oldest = queues.counts(rows), queues.oldest(rows, Queue.PROPOSED)
    snapshots = history.latest(rows)

    def of(repository: Repository) -> Condition:
        family = [each.pk for each in rows if repository.pk in (each.pk, each.parent_id)]
        states = snapshots[repository.pk].states if repository.pk in snapshots else []
        return Condition(
            repository,
            sum(counts[slug][Queue.PROPOSED] for slug in family),
            min((oldest[slug] for slug in family if slug in oldest), default=None),
            [state for state in states if state.id != _ABOUT_THE_QUEUE],
        )

    return [of(repository) for repository in rows if not repository.parent_id]


def news_in(conditions: Iterable[Condition], told: Told, now: datetime) -> list[News]:
    found = []
    for repository, waiting, oldest, checks in conditions:
        known = told.get(repository.pk, {})
        worse = [state for state in checks if _rank(state.severity) > _rank(known.get(state.id, ""))]
        is_old = oldest and now - oldest >= timedelta(days=settings.SIDEGRAPH_DIGEST_QUEUE_DAYS)
        if worse or is_old:
            found.append(News(repository, waiting, (now - oldest).days if oldest and is_old else None, worse))
    return found


def after_telling(conditions: Collection[Condition], told: Told) -> Told:
    """A check that did not run changes nothing, so its problem is not news when it runs again."""

    def severity(slug: str, state: CheckState) -> str:
        return told.get(slug, {}).get(state.id, "") if state.outcome == Outcome.NOT_RUN else state.severity

    return {
        each.repository.pk: {
            state.id: known for state in each.checks if (known := severity(each.repository.pk, state))
        }
        for each in conditions
    }


def still_true(conditions: Collection[Condition], told: Told) -> Told:
    """What they were told, less what has got better since: if that comes back, it is news."""
    return {
        slug: {check: min(known, now[check], key=_rank) for check, known in before.items() if check in now}
        for slug, now in after_telling(conditions, told).items()
        if (before := told.get(slug))
    }


def _rank(severity: str) -> int:
    return Severity(severity).rank if severity else -1
