"""What the lists of the mirror's rows share."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from memory.admin.site import shown_repositories
from memory.models import Role
from memory.pages import labels
from memory.recall import access, branches

# Each word is a condition on each searched column, and a database takes only so many.
MOST_SEARCH_WORDS = 12
_LONGEST_SEARCH = 500
_PLAIN_LOOKUPS = ("exact", "isnull", "gte", "lt")


def search_words(typed: str) -> list[str]:
    return typed[:_LONGEST_SEARCH].split()[:MOST_SEARCH_WORDS]


class RepositoryFilter(admin.SimpleListFilter):
    title = parameter_name = "repository"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return labels.names_of(shown_repositories(request))

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        slug = self.value()
        return queryset.filter(repository__in=shown_repositories(request, only=slug)) if slug else queryset


class BoundedAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    """A list whose address cannot ask for more than the database can do."""

    list_per_page = 50
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        return super().get_search_results(request, queryset, " ".join(search_words(search_term)))

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        """No regular expression from an address reaches the database."""
        _, is_qualified, last = lookup.rpartition("__")
        return (not is_qualified or last in _PLAIN_LOOKUPS) and super().lookup_allowed(lookup, value, request)


class MirrorAdmin(BoundedAdmin):
    """Read-only, and only of the repositories in which the user has a role."""

    # The column by which a row that a branch only borrows is known, so that it is listed once.
    borrowed_by = ""
    when_empty = ""

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        repositories = shown_repositories(request)
        rows = super().get_queryset(request).filter(repository__in=repositories).select_related("repository")
        has_branches = any(each.parent_id for each in repositories)
        return branches.own(rows, self.borrowed_by) if self.borrowed_by and has_branches else rows

    def get_list_display(self, request: HttpRequest) -> Any:
        several = len(shown_repositories(request)) > 1
        return [column for column in self.list_display if several or column != "repository"]

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> Any:
        slug, is_key, _ = object_id.partition(".")
        if not (is_key and self.opts.pk.name == "key"):
            return super().get_object(request, object_id, from_field)
        rows = self.model.objects.filter(repository__in=shown_repositories(request, only=slug or object_id))
        return rows.select_related("repository").filter(pk=object_id).first()

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> Any:
        page = {"title": str(self.opts.verbose_name_plural).capitalize(), "when_empty": self.when_empty}
        return super().changelist_view(request, page | (extra_context or {}))

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return access.has_role(request.user, Role.READER)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
