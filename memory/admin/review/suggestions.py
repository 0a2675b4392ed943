"""The pairs that the task found alike or opposed. A reviewer sends one to review, or lets both stand."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from memory.actions import disputes
from memory.admin.review.address import Address
from memory.admin.site import person, shown_repositories, site
from memory.errors import SidegraphError
from memory.models import Record, Repository, Role, TaskRun
from memory.recall import access, records, suggestions
from memory.sync.writing import ChangePending

_ON_A_PAGE = 20


@site.page("review/suggestions/", name="review-suggestions")
@require_http_methods(["GET", "HEAD", "POST"])
def page(request: HttpRequest) -> HttpResponse:
    repositories = [each for each in shown_repositories(request) if not each.parent_id]
    if request.method == "POST":
        access.require(request.user, Role.REVIEWER)
        return _answer(request) if "one" in request.POST else _look_again(request, repositories)
    pairs = Paginator(suggestions.stored(repositories), _ON_A_PAGE).get_page(request.GET.get("page"))
    sides = Record.objects.select_related("repository").in_bulk(
        [key for pair in pairs for key in (pair.one_id, pair.other_id)]
    )
    runs = TaskRun.objects.filter(repository__in=repositories, job=TaskRun.Job.INDEX)
    shown = {
        "title": "Likely duplicates and conflicts",
        "pairs": pairs,
        "listed": [
            (pair, [one, sides[pair.other_id]], access.has_role(request.user, Role.REVIEWER, one.repository))
            for pair in pairs
            if (one := sides.get(pair.one_id)) and pair.other_id in sides
        ],
        "last_run": runs.filter(state=TaskRun.State.DONE).first(),
        "is_running": runs.filter(state__in=(TaskRun.State.QUEUED, TaskRun.State.RUNNING)).exists(),
        "may_ask": access.has_role(request.user, Role.REVIEWER),
    }
    return site.render(request, "admin/review/suggestions.html", shown)


def _look_again(request: HttpRequest, repositories: list[Repository]) -> HttpResponse:
    from memory.tasks import runs

    for repository in repositories:
        if access.has_role(request.user, Role.REVIEWER, repository):
            runs.request(TaskRun.Job.INDEX, repository, quietly=True)
    return redirect(request.get_full_path())


def _answer(request: HttpRequest) -> HttpResponse:
    form = request.POST
    repository = access.repository_for(request.user, form.get("repository", ""), Role.REVIEWER)
    one, other, by = form.get("one", ""), form.get("other", ""), person(request, repository)
    try:
        if form.get("answer") == "review":
            disputes.flag(repository, one, by=by, reason=form.get("why", ""), contradicts=other)
            record = records.get(repository, one)
            return redirect(Address.of(request, record).url(record))
        disputes.dismiss(repository, one, by=by, other=other)
        messages.success(request, "Both stand, and the pair is not suggested again.")
    except ChangePending as pending:
        messages.warning(request, str(pending))
    except SidegraphError as error:
        messages.error(request, str(error))
    return redirect(request.get_full_path())
