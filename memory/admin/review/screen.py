"""All that the review screen shows."""

from dataclasses import dataclass, field
from itertools import count
from typing import Any

from django.http import HttpRequest, HttpResponse

from memory.actions.rulings import Action, Ruling
from memory.admin.review import controls, receipts, tokens
from memory.admin.review.address import Address
from memory.admin.review.coverage import coverage_of
from memory.admin.review.headlines import headlines
from memory.admin.site import shown_repositories, site
from memory.errors import SidegraphError
from memory.models import Domain, Event, Role
from memory.models.records import Ratifiable
from memory.pages import labels
from memory.recall import access, conflicts, lineage, outbox, queue_filters, reanchoring, reversals
from memory.recall.cases import Case, case_of, changed_texts
from memory.recall.neighbours import neighbours_of
from memory.recall.queues import Item, Queue, Queues
from memory.recall.sights import Difference
from memory.store import schema
from memory.store.events import EventType
from memory.store.standing import Contest, last_reviews

LISTED_BEFORE, LISTED_AFTER = 3, 19
LOST_ANCHORS_WITH_GUESSES = 3


@dataclass
class Refusal:
    """Why a verdict was not written, and what the reviewer had typed."""

    error: SidegraphError
    ruling: Ruling | None = None
    differences: list[Difference] = field(default_factory=list)
    has_code_changed: bool = False

    @property
    def typed(self) -> list[tuple[str, str]]:
        ruling = self.ruling
        texts = {**ruling.texts, "place": ruling.place, "reason": ruling.reason} if ruling else {}
        return [(name, text) for name, text in texts.items() if text.strip()]


def render(
    request: HttpRequest, address: Address, queues: Queues, case: Case | None, refusal: Refusal | None = None
) -> HttpResponse:
    totals = queues.totals()
    page: dict[str, Any] = {
        "title": "Review",
        "address": address,
        "tabs": [(queue, totals[queue], address.url(queue=queue.value)) for queue in Queue],
        "total": totals[address.queue],
        "receipt": receipts.receipt_for(request),
        "undo_url": address.url(route="admin:review-undo"),
        "refusal": refusal,
        "repositories": labels.names_of(shown_repositories(request)),
        "kinds": queue_filters.KINDS,
        "typed_filters": [
            (name, getattr(address.filters, name), options)
            for name, options in queue_filters.suggestions(queues.repositories).items()
        ],
        "is_hosted": all(repository.is_hosted for repository in queues.repositories),
        "has_bulk": address.queue is not Queue.CONTESTED and access.has_role(request.user, Role.REVIEWER),
        "in_flight": len({change.pk for change in queues.in_flight.values()}),
    }
    if case:
        page |= (
            _position(address, queues, case.item) | _case(case) | _verdicts(request, address, case, refusal)
        )
    return site.render(request, "admin/review/screen.html", page)


def _position(address: Address, queues: Queues, item: Item) -> dict[str, Any]:
    queue = address.queue
    is_queued = queues.holds(queue, item)
    before, after = queues.before(queue, item, LISTED_BEFORE), queues.after(queue, item, LISTED_AFTER)
    following = after[0] if after else queues.next_after(queue, item)
    listed = [*before, *([item] if is_queued else []), *after]
    headline, *others = headlines([item, *listed])
    return {
        "number": queues.count_before(queue, item) + 1 if is_queued else 0,
        "headline": headline,
        "listed": list(zip(listed, others, map(address.url, listed), strict=True)),
        "previous_url": address.url(before[-1]) if before else "",
        "next_url": address.url(following) if following else "",
        "here_url": address.url(item),
    }


def _case(case: Case) -> dict[str, Any]:
    item, record = case.item, case.record
    standing = {each.id for each in case.happenings if each.details.get("verdict") == "accept"}
    accepts = [event for event in case.own_events if event.uid in standing]
    capture = next((event for event in case.own_events if event.type == EventType.CAPTURED), None)
    dirty_files = capture and capture.details.get("git", {}).get("dirty_files")
    return {
        "case": case,
        "item": item,
        "record": record,
        "repository": item.repository,
        "capture": capture,
        "undone": _undone(record) if record and record.supersedes else None,
        "dirty_files": dirty_files if isinstance(dirty_files, list) else [],
        "last_acceptance": accepts[-1] if accepts else None,
        "comparisons": comparisons(case),
        "supported": case.supported(),
        "opposed": _opposed(case),
        "flags": conflicts.flags_of(record) if record else [],
        "reminder": next((each for each in case.own_events[::-1] if each.type == EventType.REMINDER), None),
        "coverage": coverage_of(item) if isinstance(item, Domain) else None,
        "neighbours": neighbours_of(case),
    }


def _undone(record: Ratifiable) -> Event | None:
    """The undo that made this record, as a copy. Its time and route are then the undo's, not the author's."""
    return Event.objects.filter(
        repository=record.repository_id, type=EventType.REVERSED, details__successor=record.uid
    ).first()


def comparisons(case: Case) -> list[dict[str, Any]]:
    """The item against each record that it would replace, or else against the one that it follows."""
    item = case.item
    if not isinstance(item, Ratifiable) or case.rivals:
        return []
    elders = case.displaced or [elder for elder in [lineage.predecessor_of(item)] if elder]
    return [
        {"old": old, "texts": changed_texts(old, item), "is_open": old in case.displaced} for old in elders
    ]


def _opposed(case: Case) -> list[Any]:
    """The verdicts of the two branches. The peer's leave no event."""
    if not (case.record and case.record.contest == Contest.VERDICTS):
        return []
    last = {review.id for review in last_reviews(case.happenings)}
    return [event for event in case.own_events if event.uid in last or event.type == EventType.RETIRED]


def _verdicts(request: HttpRequest, address: Address, case: Case, refusal: Refusal | None) -> dict[str, Any]:
    item, record = case.item, case.record
    pending = outbox.in_flight([item.repository]).get(record.pk if record else "")
    changes = outbox.changes_of(item.repository, record.uid) if record else []
    may_review = access.has_role(request.user, Role.REVIEWER, item.repository)
    offered = controls.controls_for(case, address.queue) if may_review and not pending else []
    page: dict[str, Any] = {
        "may_review": may_review,
        "pending": pending,
        "failed": changes[0] if changes and changes[0].conflict else None,
        "controls": offered,
        "sides": [{"record": each} for each in (item, *case.rivals)] if case.rivals else [],
        "guesses": _guesses(case),
    }
    if may_review and not (pending or offered) and isinstance(item, Ratifiable):
        page["last_verdict"] = reversals.last_verdict(item)
    if not offered:
        return page
    ruling = refusal.ruling if refusal else None
    action = ruling.action if ruling else request.GET.get("form", "")
    # Choosing a rival is a verdict on that record, so it has a token of its own.
    sides = [
        {"record": each.item, "case": each, "evidence": each.evidence, "token": tokens.token_of(each)}
        for each in (case, *map(case_of, case.rivals))
    ]
    open_form = Action.ANCHOR if action == Action.DETACH else action
    return page | {
        "token": sides[0]["token"],
        "sides": sides if case.rivals else [],
        "open_form": open_form,
        "typed": ruling,
        "is_typed_in_form": any(control.action == open_form for control in offered),
        "fields": controls.fields_of(case, ruling.texts if ruling else {}),
        "decision_kinds": schema.KINDS,
        "anchors_to_fix": sorted(case.own_anchors, key=lambda anchor: anchor.is_found),
    }


def _guesses(case: Case) -> list[dict[str, Any]]:
    """Each has a number, which is its key."""
    if case.request or not (case.record and case.record.is_open) or case.record.contested:
        return []
    lost = [anchor for anchor in case.own_anchors if not anchor.is_found and not anchor.stale]
    numbers = count(1)
    return [
        {
            "anchor": anchor,
            "guesses": [(next(numbers), each) for each in reanchoring.guesses(case.item.repository, anchor)],
        }
        for anchor in lost[:LOST_ANCHORS_WITH_GUESSES]
    ]
