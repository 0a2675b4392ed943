from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import Count, Q
from django.http import Http404, HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import URLPattern, URLResolver, path

from memory.errors import NotAllowed, NotFound, SidegraphError
from memory.models import Domain, Event, PendingChange, Record, Repository, StoreProblem
from memory.recall import access
from memory.store.events import Actor
from memory.sync import freshness

View = Callable[..., HttpResponse]

_ORDER = (
    "Decision",
    "Fact",
    "Domain",
    "Event",
    "Entity",
    "Binding",
    "Initiative",
    "PendingChange",
    "StoreProblem",
)


def shown_repositories(request: HttpRequest, only: str = "") -> list[Repository]:
    """The repositories that can be read now, each brought up to its files once in a request."""
    if not hasattr(request, "repositories"):
        readable = []
        known = access.visible(request.user).filter(**{"pk": only} if only else {})
        for repository in sorted(known, key=lambda each: each.pk != site.served_from):
            # A checkout that was deleted, or a branch from before the store, is nothing to warn about.
            if not repository.store_path.exists():
                continue
            try:
                freshness.fresh(repository, everything=True)
                readable.append(repository)
            except SidegraphError as error:
                messages.warning(request, f"The repository {repository.name} is not shown. {error}")
        request.repositories = readable  # type: ignore[attr-defined]
    return list(request.repositories)  # type: ignore[attr-defined]


def person(request: HttpRequest) -> Actor:
    user: Any = request.user
    return Actor(user.get_full_name() or user.get_username(), "admin", is_person=True, email=user.email)


class Site(admin.AdminSite):
    site_header = site_title = "Sidegraph"
    index_title = "Your team's memory"
    index_template = "admin/memory/index.html"
    site_url = None
    served_from = ""  # The slug of the repository that `serve` was started in, which is shown first.

    def __init__(self) -> None:
        super().__init__()
        self._pages: list[URLPattern] = []

    def signed_in(self, view: View) -> View:
        """For any page, in the admin or beside it: sign-in, CSRF, and a refusal as 403 or 404."""

        @wraps(view)
        def guarded(request: HttpRequest, **route: Any) -> HttpResponse:
            try:
                return view(request, **route)
            except NotFound:
                raise Http404 from None
            except NotAllowed as refusal:
                raise PermissionDenied(str(refusal)) from None

        return self.admin_view(guarded)

    def page(self, route: str, *, name: str) -> Callable[[View], View]:
        """Register a view at /admin/ROUTE, as `admin:NAME`."""

        def register(view: View) -> View:
            self._pages.append(path(route, self.signed_in(view), name=name))
            return view

        return register

    def render(
        self, request: HttpRequest, template: str, context: dict[str, Any], *, status: int = 200
    ) -> TemplateResponse:
        request.current_app = self.name
        return TemplateResponse(request, template, self.each_context(request) | context, status=status)

    def get_urls(self) -> list[URLPattern | URLResolver]:
        return [*self._pages, *super().get_urls()]

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        apps = super().get_app_list(request, app_label)
        for app in apps:
            app["models"].sort(key=lambda model: (*_ORDER, model["object_name"]).index(model["object_name"]))
        return apps

    def index(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> TemplateResponse:
        repositories = shown_repositories(request) if request.user.has_perm("memory.view_decision") else []
        proposed, in_force = Q(status="proposed"), Q(status="accepted", type="decision")
        counts = {
            "decisions": (Record, proposed & Q(type="decision")),
            "facts": (Record, proposed & Q(type="fact")),
            "domains": (Domain, proposed),
            "requests": (Event, Q(awaiting=True)),
            "contested_decisions": (Record, Q(contested=True, type="decision")),
            "contested_facts": (Record, Q(contested=True, type="fact")),
            "contested_domains": (Domain, Q(contested=True)),
            "accepted": (Record, in_force),
            "drifted": (Record, in_force & Q(drifted=True)),
            "orphaned": (Record, in_force & Q(orphaned=True)),
            "pending": (PendingChange, Q()),
            "damaged": (StoreProblem, Q()),
        }
        rows: dict[str, dict[str, Any]] = {
            repository.pk: {"repository": repository} for repository in repositories
        }
        for name, (model, condition) in counts.items():
            found = model.objects.filter(condition, repository__in=repositories)  # type: ignore[attr-defined]
            for slug, count in found.values_list("repository").annotate(count=Count("*")).order_by():
                rows[slug][name] = count
        return super().index(request, {"overview": list(rows.values())})


site = Site()
site.disable_action("delete_selected")
