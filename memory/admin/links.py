"""The lists that are only read."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html_join

from memory.admin.base import MirrorAdmin, RepositoryFilter
from memory.admin.site import site
from memory.models import Binding, Entity, Initiative, Record, StoreProblem
from memory.pages import labels
from memory.pages.text import visible


def _record_links(records: list[Record]) -> str:
    links = (
        (labels.url_of(record), visible(record.title), labels.badge(record.status)) for record in records
    )
    return format_html_join("", '<div><a href="{}">{}</a> {}</div>', links)


@admin.register(Entity, site=site)
class EntityAdmin(MirrorAdmin):
    list_display = ["canonical_name", "file_path", "kind", "repository"]
    list_filter = [RepositoryFilter, "kind"]
    search_fields = ["=uid", "canonical_name", "name", "file_path"]
    ordering = ["file_path", "canonical_name"]
    borrowed_by = "key"
    when_empty = "An entity appears when a record is anchored to code, or given a tag."
    fields = readonly_fields = ("uid", "kind", "name", "file_path", "repository", "records")

    def records(self, entity: Entity) -> str:
        return _record_links(list(Record.objects.filter(bindings__entity=entity).order_by("-valid_from")))


@admin.register(Binding, site=site)
class BindingAdmin(MirrorAdmin):
    list_display = fields = readonly_fields = ("bound_record", "entity", "relation", "tier", "repository")
    list_display_links = None
    list_filter = [RepositoryFilter, "tier", "relation"]
    search_fields = ["record__title", "entity__canonical_name", "entity__file_path"]
    list_select_related = ()
    ordering = ["-record_id"]
    borrowed_by = "record_id"
    when_empty = "A binding appears when a record is anchored to code, or given a tag."

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        # After a partial merge, a binding's record or entity can be absent.
        rows = super().get_queryset(request).prefetch_related("record", "entity")
        return rows.filter(record__in=Record.objects.values("pk"), entity__in=Entity.objects.values("pk"))

    @admin.display(description="record")
    def bound_record(self, binding: Binding) -> str:
        return _record_links([binding.record])


@admin.register(Initiative, site=site)
class InitiativeAdmin(MirrorAdmin):
    list_display = ["name", "description", "repository"]
    list_filter = [RepositoryFilter]
    search_fields = ["=uid", "name", "description"]
    fields = ["uid", "name", "description", "tags", "repository"]
    readonly_fields = ["uid"]
    when_empty = "The store has no initiatives."


@admin.register(StoreProblem, site=site)
class StoreProblemAdmin(MirrorAdmin):
    list_display = ["path", "cause", "repository"]
    list_display_links = None
    list_filter = [RepositoryFilter]
    search_fields = ["path", "cause"]
    when_empty = "Every file of the store could be read."
