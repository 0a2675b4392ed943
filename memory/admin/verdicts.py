"""Accept and reject, on a record's page and as actions on a list. A verdict names the text that was shown."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.utils import quote, unquote
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse

from memory.actions import review
from memory.admin import cards
from memory.admin.base import MirrorAdmin
from memory.errors import SidegraphError
from memory.recall.text import counted, one_line
from memory.store.events import Actor
from memory.sync.writing import ChangePending

# More cannot be read on one page, and a verdict is about text that was read.
MOST_AT_ONCE = 100


class VerdictAdmin(MirrorAdmin):
    actions = ["accept", "reject"]

    def has_ratify_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("memory.change_decision")

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.verdict_view)
        return [path("<path:object_id>/verdict/", view, name=self._route("verdict")), *super().get_urls()]

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        item = self._item(request, object_id)
        page = {
            "title": one_line(cards.title_of(item), 200),
            "card": cards.detailed(item),
            "verdict_url": reverse(f"admin:{self._route('verdict')}", args=[quote(item.pk)]),
            "may_ratify": self.has_ratify_permission(request),
        }
        return self._render(request, "admin/memory/record.html", page)

    def verdict_view(self, request: HttpRequest, object_id: str) -> HttpResponse:
        if request.method != "POST":
            return HttpResponseNotAllowed(["POST"])
        item = self._item(request, object_id)
        if not self.has_ratify_permission(request):
            raise PermissionDenied
        verdict = request.POST.get("verdict", "")
        if verdict in self.actions and self._has_reason(request, verdict):
            self._give(request, [item], verdict)
        return redirect(cards.url_of(item))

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
        if "confirmed" in request.POST and self._has_reason(request, verdict):
            self._give(request, items, verdict)
            return None
        page = {
            "title": f"{verdict.capitalize()} {counted(len(items), str(self.opts.verbose_name))}?",
            "cards": cards.brief(items),
            "verdict": verdict,
        }
        return self._render(request, "admin/memory/confirm.html", page)

    def _has_reason(self, request: HttpRequest, verdict: str) -> bool:
        if verdict == "reject" and not request.POST.get("reason", "").strip():
            messages.error(
                request, "Say why you reject it. An agent that proposes the same again is told the reason."
            )
            return False
        return True

    def _give(self, request: HttpRequest, items: Sequence[Any], verdict: str) -> None:
        user: Any = request.user
        by = Actor(user.get_full_name() or user.get_username(), "admin", is_person=True)
        seen = dict(pair.rpartition(":")[::2] for pair in request.POST.getlist("seen"))
        accept = partial(review.accept, along_with=[item.uid for item in items])
        give = accept if verdict == "accept" else review.reject
        done = evidence = rivals = 0
        for item in items:
            try:
                given = give(
                    item.repository, item.uid, by=by, reason=request.POST.get("reason", ""), seen=seen
                )
            except SidegraphError as error:
                level = messages.WARNING if isinstance(error, ChangePending) else messages.ERROR
                messages.add_message(request, level, f"“{one_line(cards.title_of(item), 80)}”: {error}")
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
        if not self.has_view_permission(request):
            raise PermissionDenied
        if (item := self.get_object(request, unquote(object_id))) is None:
            raise Http404
        return item

    def _route(self, name: str) -> str:
        return f"{self.opts.app_label}_{self.opts.model_name}_{name}"

    def _render(self, request: HttpRequest, template: str, page: dict[str, Any]) -> TemplateResponse:
        request.current_app = self.admin_site.name
        return TemplateResponse(
            request, template, {**self.admin_site.each_context(request), "opts": self.opts, **page}
        )
