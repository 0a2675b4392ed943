"""The form that writes a decision or a fact, or supersedes one."""

import json
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from memory.actions.authoring import Seen, UnknownAnchors, author
from memory.actions.capture import Written
from memory.admin.forms import FORMS, RecordForm
from memory.admin.site import freshen, person, shown_repositories, shown_repository, site
from memory.errors import Conflict, SidegraphError
from memory.models import Record, Repository, Role
from memory.pages import labels
from memory.recall import access, records
from memory.recall.cases import texts_of
from memory.recall.text import counted
from memory.store.standing import OPEN
from memory.sync import writing


@site.page("write/", name="write")
def write(request: HttpRequest) -> HttpResponse:
    access.require(request.user, Role.CONTRIBUTOR)
    repository, choices = _chosen(request)
    if repository is None:
        return site.render(request, "admin/memory/write_where.html", {"title": "Write", "choices": choices})
    old = _superseded(request, repository)
    type_name = old.type if old else "fact" if request.GET.get("type") == "fact" else "decision"
    initial = {"anchors": request.GET.getlist("anchor"), "supports": request.GET.get("supports", "")}
    form = FORMS[type_name](request.POST if request.method == "POST" else None, old=old, initial=initial)
    if form.is_valid() and (response := _submit(request, repository, form)):
        return response
    page = {
        "title": f"{'Supersede' if old else 'Write'} a {type_name}",
        "repository": repository,
        "has_choice": len(choices) > 1 and not old,
        "type": type_name,
        "form": form,
        "may_accept": access.has_role(request.user, Role.REVIEWER, repository),
    }
    return site.render(request, "admin/memory/write.html", page | (_about(request, old) if old else {}))


def _chosen(request: HttpRequest) -> tuple[Repository | None, list[tuple[str, str]]]:
    """The repository that was asked for, or else the obvious one; and all that could be chosen."""
    shown = shown_repositories(request)
    choices = labels.names_of(
        [each for each in shown if access.has_role(request.user, Role.CONTRIBUTOR, each)]
    )
    slugs = [slug for slug, _ in choices]
    is_obvious = len(slugs) == 1 or (site.served_from in slugs and "choose" not in request.GET)
    slug = request.GET.get("repository") or (slugs[0] if is_obvious else "")
    return shown_repository(request, slug, Role.CONTRIBUTOR) if slug else None, choices


def _superseded(request: HttpRequest, repository: Repository) -> Record | None:
    if not (uid := request.GET.get("supersedes")):
        return None
    old = records.get(repository, uid)
    return records.get(repository, uid) if freshen(request, [old]) else old


def _submit(request: HttpRequest, repository: Repository, form: RecordForm) -> HttpResponse | None:
    """None if nothing was written. The form then has the reason, and all that was typed."""
    seen = Seen(request.POST.get("seen_digest", ""), request.POST.get("seen_status", ""))
    by, propose = person(request, repository), "propose" in request.POST
    try:
        with writing.collecting() as changes:
            written = author(repository, form.draft(), by=by, propose=propose, seen=seen)
        if written.is_repeat and written.status not in OPEN:
            raise Conflict(" ".join(written.notes))
    except writing.ChangePending as pending:
        messages.warning(request, str(pending))
        return redirect("admin:memory_pendingchange_changelist")
    except UnknownAnchors as error:
        for problem in error.problems:
            form.add_error("anchors", problem)
    except SidegraphError as error:
        form.add_error(None, str(error))
    else:
        _tell(request, written, is_pending=bool(changes))
        if changes:
            return redirect("record", written.id)
        return redirect(labels.url_of(records.get(repository, written.id)))
    return None


def _tell(request: HttpRequest, written: Written, *, is_pending: bool) -> None:
    if not (is_pending or written.is_repeat):
        done = "Written, as reviewed by you." if written.status == "accepted" else "Proposed for review."
        messages.success(request, f"{done} Commit the store to share it.")
    if written.redactions:
        messages.warning(request, f"Blanked {counted(written.redactions, 'secret')} in the text.")
    for note in written.notes:
        messages.info(request, note)


def _about(request: HttpRequest, old: Record) -> dict[str, Any]:
    """The record to be superseded, and how it differs from the one that an earlier form showed."""
    anchors = sorted(anchor.written for anchor in records.anchors_by_record([old.key])[old.key])
    now = texts_of(old) | {"status": old.status, "anchors": "\n".join(anchors)}
    try:
        then = {name: str(text) for name, text in json.loads(request.POST["shown"]).items()}
    except (KeyError, ValueError, AttributeError, RecursionError):
        then = now
    differences = [(name, then.get(name, ""), text) for name, text in now.items() if then.get(name) != text]
    return {"old": old, "shown": json.dumps(now), "differences": differences}
