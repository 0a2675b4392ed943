from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from memory.models import Role
from memory.recall import access
from memory.store.encoding import storable


class AdministeredFilter(admin.SimpleListFilter):
    """By the repositories that the user administers, whether or not their stores can be read."""

    title = parameter_name = "repository"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        administered = access.visible(request.user, Role.ADMINISTRATOR).filter(parent=None)
        return [(slug, slug) for slug in administered.values_list("slug", flat=True)]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(repository=storable(slug)) if (slug := self.value()) else queryset
