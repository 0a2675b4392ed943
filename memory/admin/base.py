from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from memory.admin.site import shown_repositories


class RepositoryFilter(admin.SimpleListFilter):
    title = parameter_name = "repository"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        repositories = shown_repositories(request)
        names = [repository.name for repository in repositories]
        # Clones and worktrees often share a name.
        return [(each.pk, each.name if names.count(each.name) == 1 else each.root) for each in repositories]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(repository=self.value()) if self.value() else queryset


class MirrorAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    """Read-only, and as fresh as the files."""

    list_per_page = 50
    show_facets = admin.ShowFacets.NEVER

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        repositories = shown_repositories(request)
        return super().get_queryset(request).filter(repository__in=repositories).select_related("repository")

    def get_list_display(self, request: HttpRequest) -> Any:
        several = len(shown_repositories(request)) > 1
        return [column for column in self.list_display if several or column != "repository"]

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> Any:
        if "." in object_id:
            shown_repositories(request, only=object_id.partition(".")[0])
        return super().get_object(request, object_id, from_field)

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> Any:
        return super().changelist_view(request, {"title": str(self.opts.verbose_name_plural).capitalize()})

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
