"""The pages. They draw what the job has kept, and ask for it again when the repository has moved on."""

from datetime import UTC, datetime, timedelta
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.utils import timezone

from integrity.explore import addresses, survey, trial
from integrity.explore.annotated import AnnotatedFile
from integrity.explore.domain_map import DomainMap
from integrity.explore.treemap import Treemap
from memory.admin.freshness import request_refresh
from memory.admin.site import shown_repository, site
from memory.errors import InvalidInput, NotFound
from memory.models import Record, Repository, Role, TaskRun
from memory.pages import hosts
from memory.recall import access, sources
from memory.store import times
from memory.store.encoding import Json, storable
from memory.sync import listing

ROWS = 50
# A job that has failed is not asked for again by every visit.
_REST_AFTER_FAILURE = timedelta(minutes=1)


def treemap(request: HttpRequest, slug: str) -> HttpResponse:
    repository = shown_repository(request, slug)
    folder, by_files = storable(request.GET.get("folder", "")).strip("/"), request.GET.get("size") == "files"
    maps = _maps(repository)
    context = {
        "title": f"{folder}/" if folder else "Code",
        "trail": addresses.trail(slug, folder)[:-1],
        **maps,
    }
    if summary := maps["survey"]:
        history = summary["history"]
        has_history = bool(history["commits"]) or not history["cut"]
        try:
            drawn = Treemap(repository, folder, by_files=by_files, has_history=has_history)
        except NotFound:
            if not maps["run"]:  # Otherwise it may be new.
                raise
        else:
            context |= _treemap_context(request, drawn)
            context["history"] = history | {"since": datetime.fromtimestamp(history["since"], UTC)}
    return _page(request, repository, "treemap", context)


def _treemap_context(request: HttpRequest, drawn: Treemap) -> dict[str, Any]:
    page = Paginator(drawn.entries, ROWS).get_page(request.GET.get("page"))
    return {
        "map": drawn,
        "page": page,
        "rows": [(each, drawn.url(each), each.path.removeprefix(f"{drawn.folder}/")) for each in page],
        "neglected": [(each, drawn.url(each)) for each in drawn.neglected],
    }


def code(request: HttpRequest, slug: str, path: str) -> HttpResponse:
    repository, path = shown_repository(request, slug), storable(path)
    known = listing.remembered(repository).stamps
    if f"{path.rstrip('/')}/" in known:
        return redirect(addresses.of_folder(slug, path.rstrip("/")))
    file = AnnotatedFile(
        repository, path, page=request.GET.get("page", ""), symbol=request.GET.get("symbol", "")
    )
    is_tracked = path in sources.tracked(repository)
    if not (is_tracked or path in known or file.count):
        raise NotFound("There is no such file.")
    folder, _, name = path.rpartition("/")
    context = {
        "title": name,
        "trail": addresses.trail(slug, folder),
        "file": file,
        "host": hosts.host_of(repository),
        "host_link": hosts.link(repository, path) if is_tracked else "",
        "may_write": access.has_role(request.user, Role.CONTRIBUTOR, repository),
    }
    return _page(request, repository, "code", context)


def domain_map(request: HttpRequest, slug: str) -> HttpResponse:
    repository = shown_repository(request, slug)
    context = {"title": "Domains", **_maps(repository)}
    if context["survey"]:
        drawn = DomainMap(repository)
        context |= {"map": drawn, "page": Paginator(drawn.rows, ROWS).get_page(request.GET.get("page"))}
    return _page(request, repository, "domains", context)


def record_map(request: HttpRequest, slug: str, uid: str) -> HttpResponse:
    from integrity.explore.record_map import RecordMap  # No other page needs networkx, which is slow to load.

    repository = shown_repository(request, slug)
    record = Record.objects.filter(pk=repository.key(storable(uid))).first()
    if record is None:
        raise NotFound("There is no such record.")
    record.repository = repository
    context = {"title": record.title, "record": record, **_maps(repository), "map": RecordMap(record)}
    return _page(request, repository, "record", context)


def try_seeds(request: HttpRequest, slug: str) -> HttpResponse:
    repository = shown_repository(request, slug)
    form = trial.TrialForm(request.GET if "seeds" in request.GET else None, label_suffix="")
    context: dict[str, Any] = {"title": "Try seeds", "form": form}
    if form.is_valid() and _can_answer_now(request, repository):
        options = dict(form.cleaned_data)
        try:
            context["answers"] = trial.answers(repository, options.pop("seeds"), **options)
        except InvalidInput as error:
            form.add_error("seeds", str(error))
    return _page(request, repository, "try", context)


def progress(request: HttpRequest, slug: str) -> HttpResponse:
    """What the notice asks, until the maps are drawn or the job has failed."""
    run = _last_run(access.repository_for(request.user, slug))
    is_failed = run is not None and run.state == TaskRun.State.FAILED
    error = f"The maps could not be drawn. {run.error}" if run and is_failed else ""
    return JsonResponse({"is_behind": run is not None and run.state != TaskRun.State.DONE, "error": error})


def _can_answer_now(request: HttpRequest, repository: Repository) -> bool:
    """If not, the page's notice waits for the refresh, and then asks again."""
    behind = vars(request).setdefault("catching_up", set())
    is_unparsed = not (repository.pk in behind or repository.is_hosted) and trial.needs_refresh(repository)
    if is_unparsed and request_refresh(repository).state != TaskRun.State.DONE:
        behind.add(repository.pk)
    return repository.pk not in behind


def _maps(repository: Repository) -> dict[str, Any]:
    """`survey` says what the maps were drawn from, if there are any. `run` is the job, if they are behind."""
    summary: Json | None = survey.latest(repository)
    run = None
    if not summary or summary["version"] != survey.version_of(repository):
        run = _redraw(repository)
        if run.state == TaskRun.State.DONE:
            summary, run = survey.latest(repository), None
    return {"survey": summary, "run": run, "drawn_at": summary and times.read(summary["at"])}


def _redraw(repository: Repository) -> TaskRun:
    from memory.tasks import runs  # Importing Celery is slow, and most visits queue nothing.

    last = _last_run(repository)
    if last and last.error and last.ended_at and timezone.now() - last.ended_at < _REST_AFTER_FAILURE:
        return last
    return runs.request(TaskRun.Job.MAPS, repository, quietly=True, hurry=False)


def _last_run(repository: Repository) -> TaskRun | None:
    return TaskRun.objects.filter(repository=repository, job=TaskRun.Job.MAPS).first()


def _page(request: HttpRequest, repository: Repository, name: str, context: dict[str, Any]) -> HttpResponse:
    return site.render(
        request, f"explore/{name}.html", {"repository": repository, "section": name, **context}
    )
