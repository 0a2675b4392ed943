"""Keeping a page true to the files with no wait. Slow work goes to a job, and the page says so."""

import time
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from django.contrib import messages
from django.http import HttpRequest

from memory.errors import SidegraphError
from memory.models import Event, Repository, TaskRun
from memory.pages.labels import Item
from memory.sync import glance

# Of a page's checkouts, so many are searched for edits in place. The others are, once git or we touch them.
LOOKED_AT_CLOSELY = 3
# How often a job looks at every file of a checkout that is too large for a page to do so.
SECONDS_BETWEEN_FULL_LOOKS = 120

# By slug: when a refresh was last asked for, and for which version of the list of files.
_full_looks: dict[str, float] = {}
_asked_to_parse: dict[str, str] = {}


def look_at(request: HttpRequest, repositories: Iterable[Repository]) -> set[str]:
    """Each is looked at once in a request. Returns the slugs of those that cannot be read."""
    readable = _kept(request, "looked_at", {})
    checkouts = [each for each in repositories if not each.is_hosted and each.pk not in readable]
    behind = set()
    for position, repository in enumerate(checkouts):
        readable[repository.pk] = True
        if position >= LOOKED_AT_CLOSELY and glance.is_untouched(repository):
            continue
        try:
            if not glance.take_in(repository):
                behind.add(repository.pk)
            elif not glance.sees_everything(repository):
                _look_in_full_now_and_then(repository)
        except SidegraphError as error:
            readable[repository.pk] = False
            messages.warning(request, f"The repository {repository.name} is not shown. {error}")
    _catch_up(request, [each for each in checkouts if readable[each.pk]], behind)
    return {slug for slug, can_be_read in readable.items() if not can_be_read}


def freshen(request: HttpRequest, items: Iterable[Item]) -> bool:
    """Look at the very files of these records. True if their rows must be read again."""
    uids = defaultdict(set)
    for item in items:
        uids[item.repository_id].add(item.record_id if isinstance(item, Event) else item.uid)
    checkouts = list(Repository.objects.filter(pk__in=uids, is_hosted=False))
    versions = [(each.store_version, each.tree_version) for each in checkouts]
    behind = set()
    for repository in checkouts:
        try:
            if not glance.take_in(repository, uids[repository.pk]):
                behind.add(repository.pk)
        except SidegraphError:
            behind.add(repository.pk)  # The job meets the same error, and the notice then shows it.
    has_caught_up = _catch_up(request, checkouts, behind)
    return has_caught_up or versions != [(each.store_version, each.tree_version) for each in checkouts]


def progress(request: HttpRequest, repositories: list[Repository]) -> dict[str, Any]:
    """What the notice asks, until the mirror has caught up or the job has failed."""
    for repository in repositories:
        run = TaskRun.objects.filter(repository=repository, job=TaskRun.Job.REFRESH).first()
        if run and run.state != TaskRun.State.DONE:
            failed = run.state == TaskRun.State.FAILED
            return {"is_behind": True, "error": f"Catching up failed. {run.error}" if failed else ""}
    look_at(request, repositories)
    return {"is_behind": bool(_kept(request, "catching_up", set())), "error": ""}


def is_being_parsed(repository: Repository) -> bool:
    """Asks for a refresh once for each state of the checkout, since files that are ignored stay unparsed."""
    if _asked_to_parse.get(repository.pk) != repository.tree_version:
        _asked_to_parse[repository.pk] = repository.tree_version
        request_refresh(repository)
    return TaskRun.objects.filter(repository=repository, job=TaskRun.Job.REFRESH, ended_at=None).exists()


def request_refresh(repository: Repository) -> TaskRun:
    # Importing Celery is slow, and most visits queue nothing.
    from memory.tasks import runs

    _full_looks[repository.pk] = time.monotonic()
    return runs.request(TaskRun.Job.REFRESH, repository, quietly=True, hurry=False)


def _catch_up(request: HttpRequest, checkouts: list[Repository], behind: set[str]) -> bool:
    """True if a job has run already, as it does where there is neither a worker nor `serve`'s thread."""
    waiting, has_run = _kept(request, "catching_up", set()), False
    wanted = (behind | glance.with_stale_anchors(checkouts)) - waiting
    for repository in (each for each in checkouts if each.pk in wanted):
        if request_refresh(repository).state == TaskRun.State.DONE:
            repository.refresh_from_db()
            has_run = True
        else:
            waiting.add(repository.pk)
    return has_run


def _look_in_full_now_and_then(repository: Repository) -> None:
    last = _full_looks.get(repository.pk)
    if last is None or time.monotonic() - last > SECONDS_BETWEEN_FULL_LOOKS:
        request_refresh(repository)


def _kept(request: HttpRequest, name: str, empty: Any) -> Any:
    return vars(request).setdefault(name, empty)
