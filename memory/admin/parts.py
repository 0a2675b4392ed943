"""What pages fetch after they have loaded."""

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse

from memory import limits
from memory.admin import freshness
from memory.admin.site import site
from memory.errors import NotFound
from memory.models import Anchor
from memory.pages.text import spelled_out
from memory.recall import access, drift, symbols


@site.page("symbols/", name="symbols")
def suggest_anchors(request: HttpRequest) -> HttpResponse:
    repository = access.repository_for(request.user, request.GET.get("repository", ""))
    found = symbols.suggest(repository, request.GET.get("q", "")[: limits.NAME_CHARACTERS])
    results = [
        {"value": str(place), "label": spelled_out(str(place)), "kind": kind} for place, kind in found.best
    ]
    note = "More match: keep typing." if found.has_more else "" if results else "Nothing matches."
    if not found.is_complete and freshness.is_being_parsed(repository):
        note += " The code is still being read, so some symbols may be missing."
    return JsonResponse({"results": results, "note": note.strip()})


@site.page("anchor-diff/", name="anchor-diff")
def anchor_diff(request: HttpRequest) -> HttpResponse:
    record, entity = request.GET.get("record", ""), request.GET.get("entity", "")
    anchors = Anchor.objects.filter(repository__in=access.visible(request.user), record=record, entity=entity)
    anchor = anchors.select_related("record", "repository").first()
    if anchor is None:
        raise Http404
    page = {"title": f"Changes to {anchor.place}", "record": anchor.record}
    try:
        page["drift"] = drift.since_capture(anchor.repository, anchor)
    except NotFound as refusal:
        page["problem"] = refusal.cause
    is_part = request.headers.get("X-Requested-With") == "XMLHttpRequest"
    return site.render(request, f"admin/{'parts' if is_part else 'memory'}/anchor_diff.html", page)


@site.page("catching-up/", name="catching-up")
def catching_up(request: HttpRequest) -> HttpResponse:
    slugs = request.GET.getlist("repository")
    repositories = list(access.visible(request.user).filter(pk__in=slugs))
    return JsonResponse(freshness.progress(request, repositories))
