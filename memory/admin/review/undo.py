"""Taking a verdict back: at once from the review screen, or later from a page that says what will happen."""

import re

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.views.decorators.http import require_http_methods

from memory.actions import outbox as outgoing
from memory.actions import reversing
from memory.admin.review import receipts
from memory.admin.review.address import Address, item_for
from memory.admin.review.receipts import Receipt
from memory.admin.site import freshen, person, site
from memory.errors import NotFound, SidegraphError
from memory.models import Role
from memory.models.records import Ratifiable
from memory.recall import access, outbox, queues, reversals
from memory.recall.lineage import kin_of
from memory.recall.text import one_line
from memory.sync.writing import ChangePending


@site.page("review/undo/", name="review-undo")
@require_http_methods(["GET", "HEAD", "POST"])
def undo(request: HttpRequest) -> HttpResponse:
    access.require(request.user, Role.REVIEWER)
    key = request.POST.get("item") or request.GET.get("item", "")
    record, address = _record(request, key), Address.of(request)
    if request.method != "POST":
        return _confirmation(request, _record(request, key) if freshen(request, [record]) else record)
    try:
        if number := request.POST.get("change", ""):
            return _withdraw(request, address, record, number)
        return _reverse(request, address, record)
    except SidegraphError as error:
        messages.error(request, str(error))
        return HttpResponseRedirect(address.url(record))


def _record(request: HttpRequest, key: str) -> Ratifiable:
    item = item_for(request, key)
    access.require(request.user, Role.REVIEWER, item.repository)
    if not isinstance(item, Ratifiable):
        raise NotFound("The answer to a request is taken back on its record.")
    return item


def _confirmation(request: HttpRequest, record: Ratifiable) -> HttpResponse:
    verdict = reversals.last_verdict(record)
    page = {
        "title": f"Take back the {verdict.noun}?" if verdict else "Nothing to take back",
        "record": record,
        "verdict": verdict,
        "steps": reversals.steps(verdict) if verdict else [],
        "pending": outbox.in_flight([record.repository]).get(record.pk),
    }
    return site.render(request, "admin/review/undo.html", page)


def _withdraw(request: HttpRequest, address: Address, record: Ratifiable, number: str) -> HttpResponse:
    """One that has reached the files meanwhile is an ordinary verdict, and is taken back like one."""
    changes = outbox.of([record.repository])
    change = changes.filter(pk=number).first() if re.fullmatch("[0-9]{1,15}", number) else None
    if change is None or change.landed_at:
        # The verdict of an edit is on the successor that it wrote.
        written = kin_of(record).filter(supersedes=record.uid, uid__in=change.new_ids if change else [])
        return HttpResponseRedirect(address.url(written.first() or record, route="admin:review-undo"))
    outgoing.withdraw(record.repository, change.pk, by=person(request, record.repository))
    receipt = Receipt(f"Withdrew your change to “{one_line(record.title, 90)}”.")
    return receipts.redirect_with(request, _return_to(request, address, record.pk), receipt)


def _reverse(request: HttpRequest, address: Address, record: Ratifiable) -> HttpResponse:
    repository, form, title = record.repository, request.POST, one_line(record.title, 90)
    try:
        by = person(request, repository)
        restored = reversing.reverse(
            repository, record.uid, form.get("verdict", ""), by=by, reason=form.get("reason", "")
        )
    except ChangePending as pending:
        receipt = Receipt(f"Taking back the verdict on “{title}” is not done yet. {pending}", is_pending=True)
        return receipts.redirect_with(request, address.url(record), receipt)
    copy = "" if restored.id == record.uid else " This copy carries it on, and the history is kept."
    receipt = Receipt(f"Took back the verdict on “{title}”.{copy}")
    return receipts.redirect_with(request, _return_to(request, address, repository.key(restored.id)), receipt)


def _return_to(request: HttpRequest, address: Address, key: str) -> str:
    """The record, in the queue that the reviewer came from; or the request that waits again."""
    shown = request.POST.get("shown", "")
    found = {
        item.pk: item
        for item in queues.items([key, shown] if shown.startswith(f"{key.partition('.')[0]}.") else [key])
    }
    item = found[shown] if getattr(found.get(shown), "awaiting", False) else found.get(key)
    return Address.of(request, item).url(item) if item else address.url()
