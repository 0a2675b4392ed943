"""The hosted repositories, as those who manage them see them. Nothing here decrypts a secret."""

from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.conf import settings
from django.db.models import Count, QuerySet

from memory.models import Record, Remote, Repository, Role, TaskRun
from memory.recall import access, branches
from memory.store.encoding import Json


class Branch(NamedTuple):
    repository: Repository
    records: int
    kept_until: datetime | None


def everything() -> QuerySet[Remote]:
    return Remote.objects.select_related("repository").order_by("repository__name", "pk")


def managed_by(user: Any) -> QuerySet[Remote]:
    return everything().filter(repository__in=access.visible(user, Role.ADMINISTRATOR))


def kept_until(child: Repository) -> datetime | None:
    """When the site forgets a branch that the remote has lost."""
    return child.gone_at and child.gone_at + timedelta(days=settings.SIDEGRAPH_BRANCHES_KEPT_DAYS)


def branches_of(remote: Remote) -> list[Branch]:
    children = list(Repository.objects.filter(parent=remote.pk).order_by("branch", "gone_at"))
    rows = branches.own(Record.objects.filter(repository__in=children))
    counts = dict(rows.values_list("repository").annotate(Count("key")).order_by())
    return [Branch(child, counts.get(child.pk, 0), kept_until(child)) for child in children]


def work_on(remote: Remote) -> TaskRun | None:
    """The fetch or the sync that is running, or next."""
    jobs = (TaskRun.Job.FETCH, TaskRun.Job.SYNC)
    return TaskRun.objects.filter(repository=remote.pk, job__in=jobs, ended_at=None).order_by("id").first()


def described(remote: Remote) -> Json:
    plain = ("url", "state", "error", "fix", "default_branch", "is_protected", "branches_left_out")
    times = {name: getattr(remote, name) for name in ("fetched_at", "mirrored_at", "notified_at")}
    return {
        "slug": remote.pk,
        "name": remote.repository.name,
        **{name: getattr(remote, name) for name in plain},
        "commit": remote.repository.commit,
        "has_credentials": bool(remote.credentials),
        "has_webhook_secret": bool(remote.webhook_secret),
        **{name: time and time.isoformat() for name, time in times.items()},
    }
