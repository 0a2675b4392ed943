from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.template.response import TemplateResponse
from django.urls import URLPattern, URLResolver, path

from memory.admin import entrance, navigation
from memory.admin.freshness import freshen, look_at
from memory.errors import NotAllowed, NotFound
from memory.models import Repository, Role
from memory.recall import access
from memory.store.encoding import storable
from memory.store.events import Actor

__all__ = ["freshen", "person", "shown_repositories", "shown_repository", "site"]

View = Callable[..., HttpResponse]


def shown_repositories(request: HttpRequest, only: str = "") -> list[Repository]:
    """Those that the user can read now, branches' rows included; with `only`, that one and its branches.

    Files are looked at only in those that the page is about: `only`, else `?repository=`, else all.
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
    repository = access.repository_for(request.user, slug, role)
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
            "is_laptop": bool(self.served_from),
            "is_popup": False,
        }

    def admin_view(self, view: Any, cacheable: bool = False) -> Any:
        """PostgreSQL refuses NUL, so none gets from a request to a page."""

        @wraps(view)
        def cleaned(request: HttpRequest, *args: Any, **route: Any) -> Any:
            if "\0" in request.path:
                raise Http404
            vars(request).update(GET=_storable_values(request.GET))
            if any("\0" in text for _, texts in request.POST.lists() for text in texts):
                request.POST = _storable_values(request.POST)  # type: ignore[assignment]
            return view(request, *args, **route)

        return super().admin_view(cleaned, cacheable)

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

        protected: View = self.admin_view(guarded)
        return protected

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

    def index(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> TemplateResponse:
        page = {
            "title": "Admin",
            "waiting": entrance.waiting(shown_repositories(request)),
            "groups": entrance.groups(self.get_app_list(request)),
        }
        return self.render(request, "admin/memory/index.html", page)

    def app_index(self, request: HttpRequest, app_label: str, extra_context: Any = None) -> TemplateResponse:
        return self.index(request)


def _storable_values(values: QueryDict) -> QueryDict:
    result = QueryDict(mutable=True)
    for name, texts in values.lists():
        result.setlist(storable(name), [storable(text) for text in texts])
    return result


site = Site()
site.disable_action("delete_selected")
