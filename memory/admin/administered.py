"""What the lists of roles, accounts and audit entries share."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from memory.admin.base import BoundedAdmin
from memory.models import Role
from memory.recall import access


class AdministeredFilter(admin.SimpleListFilter):
    """By the repositories that the user administers, whether or not their stores can be read."""

    title = parameter_name = "repository"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        administered = access.visible(request.user, Role.ADMINISTRATOR).filter(parent=None)
        return [(slug, slug) for slug in administered.values_list("slug", flat=True)]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(repository=self.value()) if self.value() else queryset


class AccessAdmin(BoundedAdmin):
    """Django's own permissions play no part: a subclass says who `may` use it."""

    def may(self, user: Any) -> bool:
        return access.has_role(user, Role.ADMINISTRATOR)

    def has_module_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.may(request.user)

    has_view_permission = has_add_permission = has_module_permission
    has_change_permission = has_delete_permission = has_module_permission

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> Any:
        return super().changelist_view(request, {"title": str(self.opts.verbose_name_plural).capitalize()})

    class Media:
        css = {"all": ["memory/access.css"]}
