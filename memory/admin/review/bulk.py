"""One verdict on many items, after a page that shows each text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from memory.actions.rulings import Action, Ruling, vouches_for_code
from memory.admin.review import controls, receipts, screen, tokens, views
from memory.admin.review.address import Address, items_for
from memory.admin.review.headlines import headlines
from memory.admin.review.receipts import Receipt
from memory.admin.review.screen import Refusal
from memory.admin.site import freshen, site
from memory.errors import InvalidInput, SidegraphError
from memory.models import Role
from memory.recall import access, outbox, queues
from memory.recall.cases import Case, cases_of
from memory.recall.queues import Queue
from memory.recall.sights import Sight
from memory.recall.text import counted

# More cannot be read on one page, and a verdict is about text that was read.
MOST_AT_ONCE = 100
_DONE = {Action.ACCEPT: "Accepted", Action.REJECT: "Rejected", Action.RETIRE: "Retired"}


@dataclass
class Entry:
    case: Case
    refusal: Refusal | None = None


@dataclass(frozen=True)
class Origin:
    """The page on which the items were selected. The confirmation is sent to it, and leads back to it."""

    label: str
    url: str
    form_url: str
    token_field: str = "token"
    hidden: Sequence[tuple[str, str]] = ()


@site.page("review/bulk/", name="review-bulk")
@require_http_methods(["GET", "HEAD", "POST"])
def bulk(request: HttpRequest) -> HttpResponse:
    access.require(request.user, Role.REVIEWER)
    address = Address.of(request)
    origin = Origin("Review", address.url(), address.bulk_url)
    form = request.POST if request.method == "POST" else request.GET
    # The queue posts its selection too: a hundred keys are too long for many servers' request line.
    is_confirmed = request.method == "POST" and "items" not in form
    chosen = form.getlist("token" if is_confirmed else "items")
    try:
        ruling = ruling_on(len(chosen), form.get("verdict", ""), form.get("reason", ""))
        if not is_confirmed:
            return ask(request, origin, ruling, chosen)
        outcome = give_all(request, origin, ruling, [tokens.sight_in(token) for token in chosen])
    except InvalidInput as error:
        messages.error(request, str(error))
        return HttpResponseRedirect(origin.url)
    return receipts.redirect_with(request, origin.url, outcome) if isinstance(outcome, Receipt) else outcome


def ask(request: HttpRequest, origin: Origin, ruling: Ruling, keys: list[str]) -> HttpResponse:
    cases = cases_of(items_for(request, keys))
    if freshen(request, [each for case in cases for each in (case.item, *case.members)]):
        cases = cases_of(items_for(request, keys))
    return _confirmation(
        request, origin, ruling, [Entry(case) for case in cases], len(set(keys)) - len(cases)
    )


def ruling_on(count: int, verdict: str, reason: str) -> Ruling:
    if verdict not in _DONE:
        raise InvalidInput("That cannot be done in bulk.", fix=f"Use one of {', '.join(_DONE)}.")
    if not count:
        raise InvalidInput("Nothing is selected.", fix="Tick the items in the list first.")
    if count > MOST_AT_ONCE:
        raise InvalidInput(
            f"{count:,} items are selected.", fix=f"Choose at most {MOST_AT_ONCE}, so that you can read them."
        )
    return Ruling(Action(verdict), reason)


def give_all(
    request: HttpRequest, origin: Origin, ruling: Ruling, sights: list[Sight]
) -> Receipt | HttpResponse:
    """Each is a change of its own, so one that has moved on holds back no other, and is shown again."""
    for slug in {sight.key.partition(".")[0] for sight in sights}:
        access.repository_for(request.user, slug, Role.REVIEWER)
    items = {item.pk: item for item in queues.items([sight.key for sight in sights])}
    given, left = [], []
    for sight in (sight for sight in sights if sight.key in items):
        try:
            given.append(views.give(request, items[sight.key], sight, ruling))
        except SidegraphError as error:
            case, refusal = views.refusal_of(error, sight, ruling)
            left += [Entry(case, refusal)] if case else []
    receipt, gone = _receipt(ruling.action, given), len(sights) - len(given) - len(left)
    if not (left or gone):
        return receipt
    if given:
        receipts.tell(request, receipt)
    return _confirmation(request, origin, ruling, left, gone)


def _receipt(action: Action, given: list[Receipt]) -> Receipt:
    pending = sum(receipt.is_pending for receipt in given)
    words = [f"{_DONE[action]} {counted(len(given) - pending, 'item')}."] if len(given) > pending else []
    words += [f"Your verdict on {counted(pending, 'item')} is pending."] if pending else []
    return Receipt(" ".join(words), is_pending=bool(pending))


def _confirmation(
    request: HttpRequest, origin: Origin, ruling: Ruling, entries: list[Entry], gone: int
) -> HttpResponse:
    in_flight = outbox.in_flight({entry.case.item.repository for entry in entries})
    rows: list[dict[str, Any]] = []
    for entry, headline in zip(entries, headlines([entry.case.item for entry in entries]), strict=True):
        case = entry.case
        obstacle = (
            "A change to it is pending."
            if case.item.pk in in_flight
            else _obstacle(request, case, ruling.action)
        )
        token = "" if obstacle else tokens.token_of(case)
        shown = {
            "comparisons": screen.comparisons(case) if case.displaced else [],
            "url": f"{reverse('admin:review')}?{urlencode({'item': case.item.pk})}",
            "headline": headline,
        }
        rows.append({"case": case, "refusal": entry.refusal, "obstacle": obstacle, "token": token} | shown)
    count = sum(bool(row["token"]) for row in rows)
    page = {
        "title": f"{ruling.action.capitalize()} {counted(count, 'item')}?"
        if count
        else f"Nothing to {ruling.action}",
        "rows": rows,
        "count": count,
        "gone": gone,
        "ruling": ruling,
        "origin": origin,
    }
    return site.render(request, "admin/review/bulk.html", page)


def _obstacle(request: HttpRequest, case: Case, action: Action) -> str:
    if not access.has_role(request.user, Role.REVIEWER, case.item.repository):
        return "You are not a reviewer in its repository."
    if action is Action.ACCEPT and getattr(case.item, "contested", False):
        return "It is contested, so it needs a choice."
    if vouches_for_code(case, action):
        return "Granting it vouches for code, which this page does not show."
    queue = Queue.DRIFTED if action is Action.RETIRE else Queue.PROPOSED
    offered = {control.action for control in controls.controls_for(case, queue)}
    is_endable = action is Action.REJECT and Action.RETIRE in offered
    return "" if action in offered or is_endable else "This verdict does not apply to it as it stands."
