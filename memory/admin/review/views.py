"""The review screen: showing an item, and taking the verdict on it."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_http_methods, require_safe

from memory.actions import rulings
from memory.actions.drafts import one_of
from memory.actions.review import EditedMeanwhile
from memory.actions.rulings import Action, Ruling
from memory.admin.review import receipts, screen, tokens
from memory.admin.review.address import Address, item_for
from memory.admin.review.receipts import Receipt
from memory.admin.review.screen import Refusal
from memory.admin.site import freshen, person, site
from memory.errors import InvalidInput, NotFound, SidegraphError
from memory.models import Role
from memory.recall import access, edits, queues, sights
from memory.recall.cases import Case, case_of
from memory.recall.queues import Item, Queue
from memory.recall.sights import Sight
from memory.sync.writing import ChangePending, collecting

_TEXT_FIELD = "text-"


@site.page("review/", name="review")
@require_http_methods(["GET", "HEAD", "POST"])
def review(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        return _take_verdict(request)
    address, case = _find(request)
    if case and freshen(request, [case.item, *case.members]):
        address, case = _find(request)
    return screen.render(request, address, address.queues(request), case)


@site.page("review/changes/", name="review-changes")
@require_safe
def changes(request: HttpRequest) -> HttpResponse:
    """It asks git, so the screen loads it afterwards."""
    case = case_of(item_for(request, request.GET.get("item", "")))
    page = {
        "title": "Changes since review",
        "edit": edits.since_review(case),
        "commits": edits.COMMITS_SEARCHED,
    }
    is_fragment = request.headers.get("X-Requested-With") == "XMLHttpRequest"
    return site.render(request, f"admin/review/{'edit_diff' if is_fragment else 'changes'}.html", page)


def _find(request: HttpRequest) -> tuple[Address, Case | None]:
    item = item_for(request, key) if (key := request.GET.get("item")) else None
    address = Address.of(request, item)
    item = item or next(iter(address.queues(request).after(address.queue, None, 1)), None)
    return address, case_of(item) if item else None


def _take_verdict(request: HttpRequest) -> HttpResponse:
    access.require(request.user, Role.REVIEWER)
    try:
        shown = tokens.sight_in(request.POST.get("token", ""))
    except InvalidInput as error:
        address, case = _find(request)
        return screen.render(request, address, address.queues(request), case, Refusal(error, _typed(request)))
    repository = access.repository_for(request.user, shown.key.partition(".")[0], Role.REVIEWER)
    item, ruling = next(queues.items([shown.key]), None), _typed(request)
    address = Address.of(request, item)
    try:
        if item is None:
            raise NotFound(f"{shown.uid} is no longer in {repository.name}, so nothing was written.")
        ruling = ruling or _ruling(request)
        receipt = give(request, item, shown, ruling)
    except SidegraphError as error:
        case, refusal = refusal_of(error, shown, ruling)
        return screen.render(request, address, address.queues(request), case, refusal)
    return receipts.redirect_with(
        request, address.url(_following(request, address, item, ruling, receipt)), receipt
    )


def give(request: HttpRequest, item: Item, shown: Sight, ruling: Ruling, called: str = "") -> Receipt:
    """A change that waits in the outbox is a success too."""
    try:
        with collecting() as pending:
            ruled = rulings.give(item.repository, shown, ruling, by=person(request, item.repository))
    except ChangePending as waiting:
        return receipts.receipt_of(item, ruling.action, None, waiting.change, called)
    return receipts.receipt_of(item, ruling.action, ruled, pending[0] if pending else None, called)


def refusal_of(error: SidegraphError, shown: Sight, ruling: Ruling | None) -> tuple[Case | None, Refusal]:
    """The case as it is now. Any difference is told, since the new form will count as having shown it."""
    refusal = Refusal(error, ruling)
    if (item := next(queues.items([shown.key]), None)) is None:
        return None, refusal
    case = case_of(item)
    refusal.differences = sights.differences(shown, case)
    if isinstance(error, EditedMeanwhile) and ruling and rulings.vouches_for_code(case, ruling.action):
        refusal.has_code_changed = sights.sight_of(case).code not in ("", shown.code)
    return case, refusal


def _ruling(request: HttpRequest) -> Ruling:
    form = request.POST
    texts = {
        name.removeprefix(_TEXT_FIELD): form.get(name, "") for name in form if name.startswith(_TEXT_FIELD)
    }
    action = Action(one_of("verdict", form.get("verdict", ""), tuple(Action)))
    return Ruling(action, form.get("reason", ""), texts, form.get("anchor", ""), form.get("place", ""))


def _typed(request: HttpRequest) -> Ruling | None:
    try:
        return _ruling(request)
    except InvalidInput:
        return None


def _following(
    request: HttpRequest, address: Address, item: Item, ruling: Ruling, receipt: Receipt
) -> Item | None:
    """The next item, unless this one still needs its verdict, as after an anchor was fixed."""
    waiting = address.queues(request)
    is_aside = ruling.action in (Action.ANCHOR, Action.DETACH) and address.queue not in (
        Queue.ORPHANED,
        Queue.CONTESTED,
    )
    if not receipt.is_pending and (is_aside or waiting.holds(address.queue, item)):
        return item
    return waiting.next_after(address.queue, item)
