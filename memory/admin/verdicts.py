"""Accept and reject, on a record's page and as actions on a list. Both are the review screen's verdicts."""

from contextlib import suppress
from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.utils import unquote
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.shortcuts import redirect
from django.urls import URLPattern, path

from memory.actions.rulings import Action, Ruling
from memory.admin import record_page
from memory.admin.base import MirrorAdmin
from memory.admin.review import bulk, receipts, screen, tokens, views
from memory.admin.review.address import Address
from memory.admin.site import freshen, site
from memory.errors import InvalidInput, SidegraphError
from memory.models import Role
from memory.pages import labels
from memory.recall import access, cases, sights
from memory.recall.sights import Sight

_TABS = [
    (f"{name.capitalize()}s", f"admin:memory_{name}_changelist")
    for name in ("decision", "fact", "domain", "event")
]


class VerdictAdmin(MirrorAdmin):
    actions = ["accept", "reject"]
    borrowed_by = "key"

    def has_ratify_permission(self, request: HttpRequest) -> bool:
        return access.has_role(request.user, Role.REVIEWER)

    def get_urls(self) -> list[URLPattern]:
        name = f"memory_{self.opts.model_name}_verdict"
        return [
            path("<path:object_id>/verdict/", site.signed_in(self.verdict_view), name=name),
            *super().get_urls(),
        ]

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> Any:
        return super().changelist_view(request, {"tabs": _TABS})

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        item = self._item(request, object_id)
        return record_page.render(
            request, self._item(request, object_id) if freshen(request, [item]) else item
        )

    def verdict_view(self, request: HttpRequest, object_id: str) -> HttpResponse:
        if request.method != "POST":
            return HttpResponseNotAllowed(["POST"])
        item = self._item(request, object_id)
        access.require(request.user, Role.REVIEWER, item.repository)
        verdict = request.POST.get("verdict", "")
        if verdict not in self.actions:
            return redirect(labels.url_of(item))
        ruling, shown = Ruling(Action(verdict), request.POST.get("reason", "")), None
        try:
            [shown] = _sights(request, [item])
            receipts.tell(request, views.give(request, item, shown, ruling, f"1 {self.opts.verbose_name}"))
        except SidegraphError as error:
            case, refusal = views.refusal_of(error, shown, ruling) if shown else (None, None)
            if case and refusal and refusal.differences:
                address = Address.of(request, case.item)
                return screen.render(request, address, address.queues(request), case, refusal)
            messages.error(request, str(error))
        return redirect(labels.url_of(item))

    @admin.action(description="Accept the selected %(verbose_name_plural)s", permissions=["ratify"])
    def accept(self, request: HttpRequest, queryset: QuerySet[Any]) -> HttpResponse | None:
        return self._confirm(request, queryset, "accept")

    @admin.action(description="Reject the selected %(verbose_name_plural)s", permissions=["ratify"])
    def reject(self, request: HttpRequest, queryset: QuerySet[Any]) -> HttpResponse | None:
        return self._confirm(request, queryset, "reject")

    def _confirm(self, request: HttpRequest, queryset: QuerySet[Any], verdict: str) -> HttpResponse | None:
        try:
            ruling = bulk.ruling_on(queryset.count(), verdict, request.POST.get("reason", ""))
            items = list(queryset)
            if not all(access.has_role(request.user, Role.REVIEWER, item.repository) for item in items):
                raise PermissionDenied(
                    "This needs the role of reviewer in each repository that you chose from."
                )
            keys, here = [item.pk for item in items], request.get_full_path()
            hidden = [("action", verdict), ("confirmed", "yes"), *(("_selected_action", key) for key in keys)]
            origin = bulk.Origin(str(self.opts.verbose_name_plural).capitalize(), here, here, "seen", hidden)
            if "confirmed" not in request.POST:
                return bulk.ask(request, origin, ruling, keys)
            outcome = bulk.give_all(request, origin, ruling, _sights(request, items))
        except InvalidInput as error:
            messages.error(request, str(error))
            return None
        if isinstance(outcome, HttpResponse):
            return outcome
        receipts.tell(request, outcome)
        return None

    def _item(self, request: HttpRequest, object_id: str) -> Any:
        if (item := self.get_object(request, unquote(object_id))) is None:
            raise Http404
        return item


def _sights(request: HttpRequest, items: list[Any]) -> list[Sight]:
    """What the form showed of each item that is still ticked. A script may send `ID:DIGEST` for each text."""
    seen, found = set(request.POST.getlist("seen")), {}
    for token in seen:
        with suppress(InvalidInput):
            sight = tokens.sight_in(token)
            found[sight.key] = sight
    for case in cases.cases_of([item for item in items if labels.seen(item) in seen]):
        if seen.issuperset(map(labels.seen, case.members)):
            found[case.item.pk] = sights.sight_of(case)
    if shown := [found[item.pk] for item in items if item.pk in found]:
        return shown
    raise InvalidInput("Nothing is ticked, or it changed after it was shown to you.", fix="Read it again.")
