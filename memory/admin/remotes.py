"""Adding and managing the repositories that the site hosts."""

from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path, reverse
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from memory.admin.remote_forms import RemoteForm
from memory.admin.site import View, site
from memory.errors import SidegraphError
from memory.models import Remote, Role, TaskRun
from memory.recall import access, remotes

# `memory.team` and `memory.tasks` are imported where they are used: they bring the ciphers and Celery.

_ON_A_PAGE = 50
_secret_form = sensitive_post_parameters("url", "token", "ssh_key")


@admin.register(Remote, site=site)
class RemoteAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    """It gives the pages below their place in the admin, and has none of the stock ones."""

    def get_urls(self) -> list[URLPattern]:
        views: dict[str, tuple[str, View]] = {
            "changelist": ("", listing),
            "add": ("add/", add),
            "change": ("<slug:slug>/change/", change),
            "fetch": ("<slug:slug>/fetch/", fetch),
            "webhook": ("<slug:slug>/webhook/", renew_webhook),
            "delete": ("<slug:slug>/delete/", remove),
        }
        return [
            path(route, site.signed_in(view), name=f"memory_remote_{name}")
            for name, (route, view) in views.items()
        ]

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return access.has_role(request.user, Role.ADMINISTRATOR)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_view_permission(request)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return access.runs_the_site(request.user)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return access.runs_the_site(request.user)


def listing(request: HttpRequest) -> HttpResponse:
    access.require(request.user, Role.ADMINISTRATOR)
    page = Paginator(remotes.managed_by(request.user), _ON_A_PAGE).get_page(request.GET.get("page"))
    return _render(request, "list", title="Hosted repositories", page=page)


@_secret_form
def add(request: HttpRequest) -> HttpResponse:
    from memory.team import hosting

    _require_site_administrator(request)
    form = _form(request, None)
    if form.is_valid():
        plain = {
            name: form.cleaned_data[name] for name in ("url", "name", "slug", "is_protected", "host_keys")
        }
        try:
            remote = hosting.add(**plain, credentials=_credentials(form))
        except SidegraphError as error:
            form.add_error(None, str(error))
        else:
            return _fetching(request, remote, "Added. Roles decide who sees it.")
    return _render(request, "add", title="Add a repository", form=form)


@_secret_form
def change(request: HttpRequest, slug: str) -> HttpResponse:
    from memory.team import hosting

    remote = _managed(request, slug)
    form = _form(request, remote)
    if form.is_valid():
        data, given = form.cleaned_data, _credentials(form)
        try:
            is_dropped = hosting.change(
                remote,
                url=data.get("url"),
                name=data["name"] or None,
                is_protected=data["is_protected"],
                credentials=given if given or given.user or data.get("forget_credentials") else None,
                host_keys=data.get("host_keys"),
            )
        except SidegraphError as error:
            form.add_error(None, str(error))
        else:
            if is_dropped:
                messages.warning(request, "The credentials were for another host, and are forgotten.")
            return _fetching(request, remote, "Saved.")
    return _page_of(request, remote, form)


@require_POST
def fetch(request: HttpRequest, slug: str) -> HttpResponse:
    return _fetching(request, _managed(request, slug), "A fetch was asked for.")


@require_POST
def renew_webhook(request: HttpRequest, slug: str) -> HttpResponse:
    """The answer is the page itself, so that the secret is in no session and no address."""
    from memory.team import webhooks

    remote = _managed(request, slug)
    form = RemoteForm(None, remote, runs_the_site=access.runs_the_site(request.user))
    return _page_of(request, remote, form, secret=webhooks.renew_secret(remote))


def remove(request: HttpRequest, slug: str) -> HttpResponse:
    from memory.team import hosting

    remote = _managed(request, slug)
    _require_site_administrator(request)
    name, obstacle = remote.repository.name, hosting.obstacle_to_removing(remote)
    if request.method == "POST":
        try:
            hosting.remove(remote)
        except SidegraphError as error:
            obstacle = error
        else:
            messages.success(request, f"Removed {name}. Its remote is as it was.")
            return redirect("admin:memory_remote_changelist")
    kept = [branch for branch in remotes.branches_of(remote) if branch.kept_until]
    return _render(request, "remove", title=f"Remove {name}?", remote=remote, obstacle=obstacle, kept=kept)


def _managed(request: HttpRequest, slug: str) -> Remote:
    repository = access.repository_for(request.user, slug, Role.ADMINISTRATOR)
    return get_object_or_404(remotes.everything(), pk=repository.pk)


def _require_site_administrator(request: HttpRequest) -> None:
    if not access.runs_the_site(request.user):
        raise PermissionDenied("Only an administrator of the whole site adds and removes repositories.")


def _form(request: HttpRequest, remote: Remote | None) -> RemoteForm:
    data = request.POST if request.method == "POST" else None
    return RemoteForm(data, remote, runs_the_site=access.runs_the_site(request.user))


def _credentials(form: RemoteForm) -> Any:
    from memory.team.vault import Credentials

    return Credentials(*(form.cleaned_data[name] for name in ("user", "token", "ssh_key")))


def _fetching(request: HttpRequest, remote: Remote, news: str) -> HttpResponse:
    from memory.tasks import runs

    runs.request(TaskRun.Job.FETCH, remote.repository, quietly=True)
    messages.success(request, news)
    return redirect("admin:memory_remote_change", remote.pk)


def _page_of(request: HttpRequest, remote: Remote, form: RemoteForm, secret: str = "") -> HttpResponse:
    address = settings.SIDEGRAPH_SITE_URL or request.build_absolute_uri("/").rstrip("/")
    return _render(
        request,
        "change",
        title=remote.repository.name,
        subtitle=remote.url,
        remote=remote,
        form=form,
        secret=secret,
        run=remotes.work_on(remote),
        branches=remotes.branches_of(remote),
        webhook_url=address + reverse("webhook", args=[remote.pk]),
    )


def _render(request: HttpRequest, name: str, **context: Any) -> HttpResponse:
    context["runs_the_site"] = access.runs_the_site(request.user)
    return site.render(request, f"admin/remotes/{name}.html", context)
