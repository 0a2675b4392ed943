"""The outbox: the changes that wait to be written or published, and those that lately were."""

from collections.abc import Callable
from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from memory.actions import outbox
from memory.admin.base import MirrorAdmin, RepositoryFilter
from memory.admin.site import site
from memory.errors import SidegraphError
from memory.models import PendingChange, Repository, Role
from memory.recall import access
from memory.recall.text import counted

_MOST_AT_ONCE = 200
_MOST_REFUSALS_SHOWN = 5


@admin.register(PendingChange, site=site)
class PendingChangeAdmin(MirrorAdmin):
    list_display = ["headline", "repository"]
    list_display_links = None
    list_filter = [RepositoryFilter, "state"]
    search_fields = ["summary", "title", "author"]
    ordering = ["-pk"]
    fields = ["headline"]
    actions = ["retry", "withdraw", "forget"]
    when_empty = "Nothing is on its way to the files. A verdict shows here until it is written or published."

    def get_queryset(self, request: HttpRequest) -> QuerySet[PendingChange]:
        return super().get_queryset(request).defer("files", "saved", "seen")

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> Any:
        return super().changelist_view(request, {"title": "Outbox"})

    def has_review_permission(self, request: HttpRequest) -> bool:
        return access.has_role(request.user, Role.REVIEWER)

    def has_administer_permission(self, request: HttpRequest) -> bool:
        return access.has_role(request.user, Role.ADMINISTRATOR)

    @admin.action(description="Retry the selected changes", permissions=["review"])
    def retry(self, request: HttpRequest, queryset: QuerySet[PendingChange]) -> None:
        _for_each(request, queryset, outbox.retry, Role.REVIEWER, "Queued {} again.")

    @admin.action(description="Withdraw or discard the selected changes", permissions=["review"])
    def withdraw(self, request: HttpRequest, queryset: QuerySet[PendingChange]) -> HttpResponse | None:
        if "confirmed" in request.POST:
            _for_each(request, queryset, outbox.withdraw, Role.REVIEWER, "Withdrew {}.")
            return None
        effect = "They will never reach the files. A record that one of them would have created is lost."
        return _ask(request, queryset, "withdraw", effect, lambda change: change.can_be_withdrawn)

    @admin.action(description="Forget the selected published changes", permissions=["administer"])
    def forget(self, request: HttpRequest, queryset: QuerySet[PendingChange]) -> HttpResponse | None:
        if "confirmed" in request.POST:
            _for_each(request, queryset, outbox.forget, Role.ADMINISTRATOR, "Forgot {}.")
            return None
        effect = (
            "Their commits stay. The site drops its own copy, and will not publish them again after a "
            "force-push. Do this before you rewrite history to remove a secret."
        )
        return _ask(request, queryset, "forget", effect, lambda change: change.landed_at is not None)

    @admin.display(description="Change")
    def headline(self, change: PendingChange) -> str:
        """One cell, so that on a phone the state is not off the screen."""
        return render_to_string("admin/memory/change_summary.html", {"change": change})


def _ask(
    request: HttpRequest,
    selected: QuerySet[PendingChange],
    action: str,
    effect: str,
    suits: Callable[[PendingChange], bool],
) -> HttpResponse:
    changes = list(selected)
    suitable = list(filter(suits, changes))
    context = {
        "title": f"{action.capitalize()} {counted(len(suitable[:_MOST_AT_ONCE]), 'change')}?",
        "changes": suitable[:_MOST_AT_ONCE],
        "beyond_limit": len(suitable[_MOST_AT_ONCE:]),
        "unsuitable": len(changes) - len(suitable),
        "action": action,
        "effect": effect,
    }
    return site.render(request, "admin/memory/confirm_changes.html", context)


def _for_each(
    request: HttpRequest,
    changes: QuerySet[PendingChange],
    act: Callable[[Repository, int], object],
    role: Role,
    done: str,
) -> None:
    count, refusals = 0, []
    for change in list(changes.order_by("pk")):
        try:
            access.require(request.user, role, change.repository)
            act(change.repository, change.pk)
            count += 1
        except SidegraphError as refusal:
            refusals.append(str(refusal))
    if count:
        messages.success(request, done.format(counted(count, "change")))
    for text in refusals[:_MOST_REFUSALS_SHOWN]:
        messages.warning(request, text)
    if more := refusals[_MOST_REFUSALS_SHOWN:]:
        messages.warning(request, f"That left out {counted(len(more), 'more change')} too.")
