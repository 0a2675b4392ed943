"""Accept and reject, on a record's page and as actions on a list. A verdict names the text that was shown."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.utils import unquote
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.shortcuts import redirect
from django.urls import URLPattern, path

from memory.actions import review
from memory.admin import record_page
from memory.admin.base import MirrorAdmin
from memory.admin.site import freshen, person, site
from memory.errors import SidegraphError
from memory.models import Role
from memory.pages import labels
from memory.recall import access, cases
from memory.recall.text import counted, one_line
from memory.sync.writing import ChangePending

# More cannot be read on one page, and a verdict is about text that was read.
MOST_AT_ONCE = 100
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
        if verdict in self.actions and self._has_reason(request, verdict):
            self._give(request, [item], verdict)
        return redirect(labels.url_of(item))

    @admin.action(description="Accept the selected %(verbose_name_plural)s", permissions=["ratify"])
    def accept(self, request: HttpRequest, queryset: QuerySet[Any]) -> HttpResponse | None:
        return self._confirm(request, queryset, "accept")

    @admin.action(description="Reject the selected %(verbose_name_plural)s", permissions=["ratify"])
    def reject(self, request: HttpRequest, queryset: QuerySet[Any]) -> HttpResponse | None:
        return self._confirm(request, queryset, "reject")

    def _confirm(self, request: HttpRequest, queryset: QuerySet[Any], verdict: str) -> HttpResponse | None:
        items = list(queryset[: MOST_AT_ONCE + 1])
        if len(items) > MOST_AT_ONCE:
            messages.error(request, f"Choose at most {MOST_AT_ONCE} at a time, so that you can read them.")
            return None
        if not all(access.has_role(request.user, Role.REVIEWER, item.repository) for item in items):
            raise PermissionDenied("This needs the role of reviewer in each repository that you chose from.")
        if "confirmed" in request.POST and self._has_reason(request, verdict):
            self._give(request, items, verdict)
            return None
        if freshen(request, items):
            items = list(queryset.all()[:MOST_AT_ONCE])
        page = {
            "title": f"{verdict.capitalize()} {counted(len(items), str(self.opts.verbose_name))}?",
            "cases": cases.cases_of(items),
            "verdict": verdict,
        }
        return site.render(request, "admin/memory/confirm.html", page)

    def _has_reason(self, request: HttpRequest, verdict: str) -> bool:
        if verdict == "reject" and not request.POST.get("reason", "").strip():
            messages.error(
                request, "Say why you reject it. An agent that proposes the same again is told the reason."
            )
            return False
        return True

    def _give(self, request: HttpRequest, items: Sequence[Any], verdict: str) -> None:
        seen = dict(pair.rpartition(":")[::2] for pair in request.POST.getlist("seen"))
        accept = partial(review.accept, along_with=[item.uid for item in items])
        give = accept if verdict == "accept" else review.reject
        done = evidence = rivals = 0
        for item in items:
            by = person(request, item.repository)
            try:
                given = give(
                    item.repository, item.uid, by=by, reason=request.POST.get("reason", ""), seen=seen
                )
            except SidegraphError as error:
                level = messages.INFO if isinstance(error, ChangePending) else messages.ERROR
                messages.add_message(request, level, f"“{one_line(labels.title_of(item), 80)}”: {error}")
            else:
                done, evidence = done + 1, evidence + len(given.evidence)
                rivals += len(given.rivals)
        if done:
            what = counted(done, str(self.opts.verbose_name))
            along = f", and {counted(evidence, 'supporting fact')}" if evidence else ""
            along += f", and ended {counted(rivals, 'rival')}" if rivals else ""
            messages.success(
                request, f"{verdict.capitalize()}ed {what}{along}. Commit the store to share this."
            )

    def _item(self, request: HttpRequest, object_id: str) -> Any:
        if (item := self.get_object(request, unquote(object_id))) is None:
            raise Http404
        return item
