"""Keeping a laptop's report in place of its last one."""

from collections import Counter
from datetime import date, timedelta
from typing import Any

from django.db import transaction

from integrity.models.reports import LaptopReport
from memory.models import Repository, Usage
from memory.models.usage import KEPT_DAYS
from memory.store import times
from memory.store.encoding import Json

MOST_CHECKOUTS = 20  # Of one person, in one repository.
_HIGHEST_COUNT = 1_000_000


def receive(repository: Repository, user: Any, *, checkout: str, usage: list[Json], **values: Any) -> None:
    """The same report again changes nothing but its time."""
    with transaction.atomic():
        # The row's lock keeps two reports of one checkout from replacing its counts at once.
        report, _ = LaptopReport.objects.update_or_create(
            repository=repository,
            user=user,
            checkout=checkout,
            defaults=values | {"reported_at": times.now()},
        )
        Usage.objects.filter(repository=repository, session=report.usage_session).delete()
        Usage.objects.bulk_create(_rows(report, usage), batch_size=500)
        _forget_the_oldest(repository, user)


def _rows(report: LaptopReport, usage: list[Json]) -> list[Usage]:
    today = times.now().date()
    totals: Counter[tuple[date, str, str]] = Counter()
    for entry in usage:
        # A laptop's clock may be a day ahead.
        if -1 <= (today - entry["day"]).days < KEPT_DAYS:
            totals[entry["day"], entry["route"], entry["record"]] += entry["count"]
    return [
        Usage(
            repository_id=report.repository_id,
            kind=Usage.Kind.RECORD if uid else Usage.Kind.CALL,
            subject=uid,
            day=day,
            route=route,
            session=report.usage_session,
            count=min(count, _HIGHEST_COUNT),
        )
        for (day, route, uid), count in (+totals).items()
    ]


def _forget_the_oldest(repository: Repository, user: Any) -> None:
    """Their counts go with them, since a checkout that came back would send them again."""
    reports = LaptopReport.objects.filter(repository=repository)
    stale = {
        *reports.filter(user=user).order_by("-reported_at", "-pk")[MOST_CHECKOUTS:],
        *reports.filter(reported_at__lt=times.now() - timedelta(days=KEPT_DAYS)),
    }
    if stale:
        Usage.objects.filter(repository=repository, session__in=[old.usage_session for old in stale]).delete()
        reports.filter(pk__in=[old.pk for old in stale]).delete()
