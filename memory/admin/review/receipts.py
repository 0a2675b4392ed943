"""What the reviewer has just done, told on the page that follows, with the way to take it back."""

import time
from dataclasses import asdict, dataclass

from django.contrib import messages
from django.http import HttpRequest, HttpResponseRedirect

from memory.actions.rulings import Action, Ruled
from memory.admin.review.headlines import headlines
from memory.models import Event, PendingChange
from memory.recall.queues import Item
from memory.recall.text import counted, one_line

_KEPT_SECONDS = 600
_SESSION_KEY = "review_receipt"
# For each action: what was done, and its name while it is only pending.
_WORDS = {
    Action.ACCEPT: ("Accepted", "acceptance of"),
    Action.REJECT: ("Rejected", "rejection of"),
    Action.REVISE: ("Accepted your wording of", "wording of"),
    Action.CONFIRM: ("Confirmed", "confirmation of"),
    Action.RETIRE: ("Retired", "retirement of"),
    Action.ANCHOR: ("Anchored", "new anchor for"),
    Action.DETACH: ("Detached an anchor of", "removal of an anchor of"),
    Action.KEEP: ("Kept one place for", "choice of a place for"),
    Action.DISMISS: ("Dismissed the flags on", "dismissal of the flags on"),
}
_OF_REQUESTS = {Action.ACCEPT: ("Granted", "answer to"), Action.REJECT: ("Declined", "answer to")}
_WITHOUT_UNDO = (Action.ANCHOR, Action.DETACH, Action.KEEP, Action.DISMISS)


@dataclass
class Receipt:
    words: str
    is_pending: bool = False
    # What Undo needs: the record's key, and its verdict's event or else the pending change.
    record: str = ""
    verdict: str = ""
    change: int = 0
    item: str = ""  # The key of what was on the screen.


def receipt_of(
    item: Item, action: Action, ruled: Ruled | None, pending: PendingChange | None, called: str = ""
) -> Receipt:
    """`ruled` is None if the store is read-only. `called` stands for the title."""
    done, noun = (_OF_REQUESTS if isinstance(item, Event) else _WORDS)[action]
    title = called or f"“{one_line(headlines([item])[0], 90)}”"
    if pending or ruled is None:
        key = item.repository.key(item.record_id if isinstance(item, Event) else item.uid)
        words = f"Your {noun} {title} is pending: {_when(item, pending)}."
        return Receipt(words, True, key, change=pending.pk if pending else 0, item=item.pk)
    if not ruled.event_id:
        return Receipt(f"{title} stood so already, and nothing was written.")
    words = f"{done} {title}"
    words += f", with {counted(ruled.evidence, 'supporting fact')}" if ruled.evidence else ""
    words += f", and ended {counted(ruled.rivals, 'rival')}" if ruled.rivals else ""
    words += f". {counted(ruled.redactions, 'secret')} blanked." if ruled.redactions else "."
    moved = (
        isinstance(item, Event)
        and action is Action.ACCEPT
        and item.details.get("action") in ("reanchor", "detach")
    )
    if action in _WITHOUT_UNDO or moved:
        return Receipt(words)
    return Receipt(words, False, item.repository.key(ruled.record_id), ruled.event_id, item=item.pk)


def _when(item: Item, pending: PendingChange | None) -> str:
    if not item.repository.is_hosted:
        return "the store is read-only, so run `sidegraph sync` once it can be written"
    if pending and pending.awaits_merge:
        return f"it takes effect when {one_line(pending.branch, 80)} is merged"
    return "it takes effect when it reaches the default branch"


def tell(request: HttpRequest, receipt: Receipt) -> None:
    """On any page, and so without Undo."""
    messages.add_message(request, messages.WARNING if receipt.is_pending else messages.SUCCESS, receipt.words)


def redirect_with(request: HttpRequest, url: str, receipt: Receipt) -> HttpResponseRedirect:
    request.session[_SESSION_KEY] = {"url": url, "at": time.time(), "receipt": asdict(receipt)}
    return HttpResponseRedirect(url)


def receipt_for(request: HttpRequest) -> Receipt | None:
    """It outlives a reload, so that Undo does too, but it is shown on no other page."""
    kept = request.session.get(_SESSION_KEY)
    if not kept or request.method != "GET" or kept["url"] != request.get_full_path():
        return None
    return Receipt(**kept["receipt"]) if time.time() - kept["at"] < _KEPT_SECONDS else None
