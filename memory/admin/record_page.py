"""The page of one decision, fact, domain or event."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from memory.actions import usage
from memory.actions.rulings import Action, vouches_for_code
from memory.admin.review import tokens
from memory.admin.site import site
from memory.models import Event, Record, Role
from memory.models.records import Ratifiable
from memory.pages import labels, timeline
from memory.pages.labels import Item
from memory.recall import access, cases, conflicts, dossier, outbox, queues, reversals
from memory.recall.text import one_line
from memory.store.standing import Contest, Trust


def render(request: HttpRequest, item: Item) -> HttpResponse:
    """The caller has checked that the user may see the item, and has looked at its files."""
    repository, case = item.repository, cases.case_of(item)
    in_flight = outbox.in_flight([repository]).get((case.record or item).pk)
    may_judge = access.has_role(request.user, Role.REVIEWER, repository) and not in_flight
    model = "event" if isinstance(item, Event) else item.type_name
    page = {
        "title": one_line(labels.title_of(item), 200),
        "item": item,
        "case": case,
        "repository": repository,
        "listing": (f"{model.capitalize()}s", reverse(f"admin:memory_{model}_changelist")),
        "verdict_url": labels.url_of(item).removesuffix("change/") + "verdict/",
        "queue": None if in_flight else queues.queue_of(item),
        "may_judge": may_judge,
        "token": tokens.token_of(case) if may_judge and _awaits_acceptance(case) else "",
        "changes": outbox.changes_of(repository, (case.record or item).uid),
    }
    if isinstance(item, Event):
        return site.render(request, "admin/memory/event.html", page)
    page |= _history(request, item, case)
    if isinstance(item, Record):
        page |= _of_a_record(item)
        page["may_supersede"] = (
            item.status != "superseded"
            and not in_flight
            and access.has_role(request.user, Role.CONTRIBUTOR, repository)
        )
    return site.render(request, "admin/memory/record.html", page)


def _awaits_acceptance(case: cases.Case) -> bool:
    """A request's page shows no code, so one that vouches for code is answered on the review screen."""
    item = case.item
    if isinstance(item, Event):
        return item.awaiting and not vouches_for_code(case, Action.ACCEPT)
    is_settled = item.trust == Trust.REVIEWED and not item.contested
    return item.is_open and not is_settled and item.contest != Contest.TEXT


def _history(request: HttpRequest, item: Ratifiable, case: cases.Case) -> dict[str, Any]:
    entries, chain = timeline.entries(item, case.own_events), dossier.chain_of(item)
    path = reverse("record", args=[item.uid])
    return {
        "timeline": entries[-timeline.MOST_ENTRIES :],
        "earlier": max(0, len(entries) - timeline.MOST_ENTRIES),
        "chain": chain,
        "in_force": [each for each in chain.members if each.status == "accepted" and each.is_open],
        "contest": conflicts.cause_of(item, case.rivals) if item.contested else "",
        "last_verdict": reversals.last_verdict(item),
        "address": request.build_absolute_uri(settings.SIDEGRAPH_SITE_URL + path),
    }


def _of_a_record(record: Record) -> dict[str, Any]:
    usage.fold(record.repository)
    return {
        "supports": dossier.supported_by(record),
        "ended_evidence": dossier.ended_evidence(record),
        "labels": dossier.labels_of(record),
        "deliveries": dossier.deliveries_of(record),
    }
