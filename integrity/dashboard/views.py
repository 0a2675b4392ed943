"""The dashboard's pages. They show what is stored, and leave every check to a job."""

from collections.abc import Callable
from functools import partial

from django.conf import settings
from django.contrib import messages
from django.db.models import Q
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST, require_safe

from integrity.dashboard import activity, details, staleness, trends
from integrity.dashboard.overview import Health, survey
from memory.admin.site import site
from memory.errors import NotFound
from memory.models import Repository, Role, TaskRun
from memory.recall import access

Job = TaskRun.Job


@require_safe
def dashboard(request: HttpRequest) -> HttpResponse:
    found = _checking_one(
        partial(survey, access.visible(request.user), staleness.AGE_IN_THE_LIST, [Job.SNAPSHOT])
    )
    # A laptop collects deleted worktrees, which must not bury the checkouts that are in use.
    listed = [health for health in found if health.remote or not health.absence]
    context = {
        "title": "Dashboard",
        "listed": listed,
        "absent": [health for health in found if health.absence and not health.remote],
        "backlog": details.total_backlog(listed),
        "is_counted": all(health.is_mirrored or health.absence for health in listed),
        "stamp": _stamp(found),
        "is_team_site": bool(settings.SIDEGRAPH_SITE_URL),
        "runs_the_site": access.runs_the_site(request.user),
    }
    return site.render(request, "dashboard/index.html", context)


@require_safe
def dashboard_status(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"stamp": activity.snapshots_stamp(access.visible(request.user).filter(parent=None))})


@require_safe
def repository_page(request: HttpRequest, slug: str) -> HttpResponse:
    repository = access.repository_for(request.user, slug)
    if repository.parent_id:
        return redirect("repository", repository.parent_id)
    family = Repository.objects.filter(Q(pk=slug) | Q(parent=slug))
    (health,) = _checking_one(partial(survey, family, staleness.AGE_ON_ITS_PAGE))
    span = trends.span_named(request.GET.get("span", ""))
    context = {
        "title": repository.name,
        "repository": health.repository,
        "health": health,
        "snapshot": health.snapshot,
        "activity": health.activity,
        "stamp": _stamp([health]),
        "may_queue": access.has_role(request.user, Role.REVIEWER, repository),
        "buttons": details.buttons(health.repository),
        "spans": trends.SPANS,
        "span": span,
    }
    if not health.absence:
        context |= details.of(health) | {"charts": trends.charts(health.repository, span)}
    return site.render(request, "dashboard/repository.html", context)


@require_safe
def repository_status(request: HttpRequest, slug: str) -> HttpResponse:
    repository = _whole(request, slug)
    runs = activity.of([repository])[slug]
    html = render_to_string("dashboard/activity.html", {"activity": runs, "repository": repository})
    return JsonResponse({"stamp": runs.stamp, "html": html})


@require_safe
def repository_history(request: HttpRequest, slug: str) -> HttpResponse:
    repository = _whole(request, slug)
    context = {"title": "History", "repository": repository, **trends.table(repository)}
    return site.render(request, "dashboard/history.html", context)


@require_POST
def queue_job(request: HttpRequest, slug: str) -> HttpResponse:
    repository = _whole(request, slug, Role.REVIEWER)
    if (job := request.POST.get("job", "")) in details.buttons(repository):
        _request(Job(job), repository)
    else:
        messages.error(
            request, "Nothing was started: this repository has no such job. Use one of its buttons."
        )
    if request.headers.get("Accept") == "application/json":
        return JsonResponse({})  # The page's script loads the page itself, in the period that it shows.
    return redirect("repository", slug)


def _whole(request: HttpRequest, slug: str, role: Role = Role.READER) -> Repository:
    repository = access.repository_for(request.user, slug, role)
    if repository.parent_id:
        raise NotFound("A branch has no health of its own.", fix="See that of its repository.")
    return repository


def _checking_one(look: Callable[[], list[Health]]) -> list[Health]:
    """Ask for the most overdue snapshot. When that is done the page is loaded again, and asks for the next.

    So a visit costs the same however many repositories there are, and never floods the workers.
    """
    found = look()
    if not (wanting := [health for health in found if health.wants_snapshot]):
        return found
    most_overdue = min(wanting, key=lambda health: health.checked_at_seconds)
    _request(Job.SNAPSHOT, most_overdue.repository, hurry=False)
    return look()


def _stamp(found: list[Health]) -> str:
    """What a page waits to see change. It equals no status if a snapshot has yet to be asked for."""
    stamp = activity.stamp_of(run.pk for health in found for run in health.activity.under_way)
    return stamp or ("due" if any(health.wants_snapshot for health in found) else "")


def _request(job: TaskRun.Job, repository: Repository, *, hurry: bool = True) -> None:
    from memory.tasks import runs  # Celery is slow to import, and every API call loads the routes.

    runs.request(job, repository, quietly=True, hurry=hurry)
