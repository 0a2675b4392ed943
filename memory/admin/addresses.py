"""A record's address to share. It holds only the id, so it is the same on every machine and branch."""

from django.http import Http404, HttpRequest, HttpResponse
from django.urls import path

from memory.admin import record_page
from memory.admin.site import freshen, shown_repositories, site
from memory.models.records import Ratifiable
from memory.recall import access, dossier


def record(request: HttpRequest, uid: str) -> HttpResponse:
    item = _find(request, uid)
    if item and freshen(request, [item]):
        item = _find(request, uid)
    if item:
        return record_page.render(request, item)
    # A new record of a hosted repository is in the outbox until it has been published.
    if changes := dossier.changes_about(uid, shown_repositories(request)):
        page = {"title": changes[0].title or uid, "uid": uid, "changes": changes}
        return site.render(request, "admin/memory/coming.html", page)
    raise Http404


def _find(request: HttpRequest, uid: str) -> Ratifiable | None:
    """Only if no mirror has it are all the checkouts looked at."""
    known = dossier.copies_of(uid, list(access.visible(request.user)))
    known.sort(key=lambda item: item.repository_id != site.served_from)
    for slug in (*(item.repository_id for item in known), ""):
        if found := dossier.copies_of(uid, shown_repositories(request, only=slug)):
            return found[0]
    return None


urlpatterns = [path("<str:uid>/", site.signed_in(record), name="record")]
