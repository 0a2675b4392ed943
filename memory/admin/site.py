from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Count, Q
from django.http import Http404, HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import URLPattern, URLResolver, path

from memory.admin import navigation
from memory.admin.freshness import freshen, look_at
from memory.errors import NotAllowed, NotFound, SidegraphError
from memory.models import Domain, Event, PendingChange, Record, Repository, Role, StoreProblem
from memory.recall import access
from memory.store.encoding import storable
from memory.store.events import Actor

__all__ = ["freshen", "person", "shown_repositories", "shown_repository", "site"]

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
    """Those that the user can read now, branches' rows included; with `only`, that one and its branches.

    The files are looked at only for those that the page is about: `only`, or else `?repository=`, or else all.
    """
    if "repositories" not in vars(request):
        # A checkout that was deleted, or a branch from before the store, is nothing to warn about.
        known = (each for each in access.visible(request.user) if each.is_hosted or each.store_path.exists())
        vars(request)["repositories"] = sorted(known, key=lambda each: each.pk != site.served_from)
    repositories: list[Repository] = vars(request)["repositories"]
    subject = only or request.GET.get("repository")
    chosen = [each for each in repositories if not subject or subject in (each.pk, each.parent_id)]
    unreadable = look_at(request, chosen)
    return [each for each in (chosen if only else repositories) if each.pk not in unreadable]


def shown_repository(request: HttpRequest, slug: str, role: Role = Role.READER) -> Repository:
    repository = access.repository_for(request.user, storable(slug), role)
    look_at(request, [repository])
    return repository


def person(request: HttpRequest, repository: Repository | None = None) -> Actor:
    """In a `repository` in which they are not a reviewer, whatever they write is a proposal."""
    user: Any = request.user
    return Actor(
        user.get_full_name() or user.get_username(),
        "admin",
        is_person=True,
        email=user.email,
        proposes_only=repository is not None and not access.has_role(user, Role.REVIEWER, repository),
    )


class Site(admin.AdminSite):
    site_header = site_title = "Sidegraph"
    index_title = "Your team's memory"
    index_template = "admin/memory/index.html"
    site_url = None
    enable_nav_sidebar = False
    served_from = ""  # The slug of the repository that `serve` was started in, which is shown first.

    def __init__(self) -> None:
        super().__init__()
        self._pages: list[URLPattern] = []

    def has_permission(self, request: HttpRequest) -> bool:
        return access.may_enter(request.user)

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        """Without the admin's list of apps, which only its sidebar needs."""
        may_enter = self.has_permission(request)
        return {
            "site_title": self.site_title,
            "site_header": self.site_header,
            "has_permission": may_enter,
            "navigation": navigation.entries(request) if may_enter else [],
            "is_popup": False,
        }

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
        # These two would tell whether an object exists, to someone with no role in its repository.
        unused = ("autocomplete", "view_on_site")
        return [*self._pages, *(url for url in super().get_urls() if getattr(url, "name", "") not in unused)]

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        apps = super().get_app_list(request, app_label)
        for app in apps:
            app["models"].sort(key=lambda model: (*_ORDER, model["object_name"]).index(model["object_name"]))
        return apps

    def index(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> TemplateResponse:
        repositories = shown_repositories(request)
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
