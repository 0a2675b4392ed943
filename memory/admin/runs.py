"""The runs of background jobs."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html

from memory.admin.base import MirrorAdmin, RepositoryFilter
from memory.admin.site import site
from memory.models import Role, TaskRun
from memory.pages.labels import badge
from memory.recall import access
from memory.recall.text import counted
from memory.templatetags.pages import ago

State = TaskRun.State

_TONES: dict[str, str] = {
    State.QUEUED: "unknown",
    State.RUNNING: "info",
    State.DONE: "good",
    State.FAILED: "bad",
}


@admin.register(TaskRun, site=site)
class TaskRunAdmin(MirrorAdmin):
    list_display = ["job", "standing", "queued", "took", "attempts", "detail", "repository"]
    list_display_links = None
    list_filter = [RepositoryFilter, "state", "job"]
    search_fields = ["error"]
    fields = ["job", "state", "queued_at", "started_at", "ended_at", "requests", "attempts", "error"]
    actions = ["run_again"]
    when_empty = "A job is listed here once a page, a webhook or the schedule has asked for it."

    def has_review_permission(self, request: HttpRequest) -> bool:
        return access.has_role(request.user, Role.REVIEWER)

    @admin.action(description="Run the selected jobs again", permissions=["review"])
    def run_again(self, request: HttpRequest, queryset: QuerySet[TaskRun]) -> None:
        from memory.tasks import runs

        allowed = {each.pk: each for each in access.visible(request.user, Role.REVIEWER)}
        chosen = set(queryset.order_by().values_list("repository", "job").distinct())
        wanted = sorted((slug, job) for slug, job in chosen if slug in allowed)
        for slug, job in wanted:
            runs.request(TaskRun.Job(job), allowed[slug], quietly=True)
        if wanted:
            messages.success(request, f"Queued {counted(len(wanted), 'job')}.")
        if refused := len(chosen) - len(wanted):
            messages.warning(request, f"Left out {counted(refused, 'job')}: that needs the role of reviewer.")

    @admin.display(description="State", ordering="state")
    def standing(self, run: TaskRun) -> Any:
        is_retry = run.state == State.QUEUED and run.error
        return badge("retrying", "warn") if is_retry else badge(run.state, _TONES[run.state])

    @admin.display(ordering="queued_at")
    def queued(self, run: TaskRun) -> Any:
        return ago(run.queued_at)

    @admin.display()
    def took(self, run: TaskRun) -> str | None:
        if run.started_at and run.ended_at:
            return f"{(run.ended_at - run.started_at).total_seconds():,.1f} s"
        return None

    @admin.display(description="Progress or error")
    def detail(self, run: TaskRun) -> Any:
        if run.state == State.RUNNING:
            return f"{run.step}: {run.done:,} of {run.total:,}" if run.total else run.step
        if run.state == State.QUEUED and run.error:
            return format_html("{} The next attempt is due at {}.", run.error, f"{run.due_at:%H:%M:%S %Z}")
        return run.error
