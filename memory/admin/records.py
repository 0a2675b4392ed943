"""The lists of what people give verdicts on."""

from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.views.main import ORDER_VAR
from django.db.models import QuerySet, Value
from django.db.models.functions import Concat, StrIndex
from django.http import HttpRequest
from django.utils.html import format_html, format_html_join

from memory.admin.base import RepositoryFilter
from memory.admin.site import shown_repositories, site
from memory.admin.verdicts import VerdictAdmin
from memory.models import Decision, Domain, Event, Fact, Record
from memory.models.records import Ratifiable
from memory.pages import labels, timeline
from memory.pages.text import inline_code, visible
from memory.recall.search.across import best_keys
from memory.recall.text import one_line
from memory.store import schema
from memory.store.standing import Trust

_FLAGS = {
    "drifted": "drifted",
    "orphaned": "orphaned",
    "edited": "edited since review",
    "contested": "contested",
}


class StatusFilter(admin.SimpleListFilter):
    title = parameter_name = "status"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [
            (each, each)
            for each in (schema.DOMAIN_STATUSES if model_admin.model is Domain else schema.STATUSES)
        ]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(status=self.value()) if self.value() else queryset


class FlagFilter(admin.SimpleListFilter):
    title = parameter_name = "flag"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return list(_FLAGS.items())

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(**{str(self.value()): True}) if self.value() in _FLAGS else queryset


class RatifiableAdmin(VerdictAdmin):
    @admin.display(description="title", ordering="title")
    def headline(self, item: Ratifiable) -> str:
        return inline_code(one_line(item.title, 140))

    @admin.display(description="status", ordering="status")
    def standing(self, item: Ratifiable) -> str:
        words = [word for word in labels.badges_of(item)[1:] if word != Trust.UNREVIEWED]
        return format_html_join(" ", "{}", ((labels.badge(word),) for word in words))


class RecordAdmin(RatifiableAdmin):
    ordering = ["-valid_from"]
    search_fields = ["title"]  # This only shows the box.
    search_help_text = "Ask a question, or give words, an author, an id, or an anchor's path or name"
    when_empty = "Add the first one under Write, or connect an agent with `sidegraph install`."

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).prefetch_related("anchors")

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        """Best first, unless a column was chosen to sort by."""
        if not search_term.strip():
            return queryset, False
        keys, notes = best_keys(shown_repositories(request), search_term, queryset)
        for note in notes:
            messages.info(request, note)
        found = queryset.filter(pk__in=keys)
        if keys and ORDER_VAR not in request.GET:
            found = found.order_by(
                StrIndex(Value(f" {' '.join(keys)} "), Concat(Value(" "), "key", Value(" ")))
            )
        return found, False

    @admin.display(description="code")
    def code(self, record: Record) -> str:
        anchors = sorted(record.anchors.all(), key=lambda anchor: anchor.place)
        if not anchors:
            return "—"
        label = anchors[0].name or anchors[0].path
        more = f" +{len(anchors) - 1}" if anchors[1:] else ""
        return format_html(
            '<code title="{}">{}</code>{}', anchors[0].place, visible(one_line(label, 34)), more
        )

    @admin.display(description="written", ordering="valid_from")
    def written(self, record: Record) -> str:
        return f"{record.valid_from:%Y-%m-%d}"


@admin.register(Decision, site=site)
class DecisionAdmin(RecordAdmin):
    list_display = ["headline", "kind", "standing", "code", "repository", "written"]
    list_filter = [RepositoryFilter, StatusFilter, "kind", "trust", FlagFilter]


@admin.register(Fact, site=site)
class FactAdmin(RecordAdmin):
    list_display = ["headline", "standing", "code", "repository", "written"]
    list_filter = [RepositoryFilter, StatusFilter, "trust", FlagFilter]


@admin.register(Domain, site=site)
class DomainAdmin(RatifiableAdmin):
    list_display = ["headline", "slug", "standing", "repository"]
    list_filter = [RepositoryFilter, StatusFilter, "trust", "contested"]
    search_fields = ["=uid", "slug", "title", "summary"]
    ordering = ["slug"]
    when_empty = "A domain names an area of the code. Ask an agent to propose some with `propose_domains`."


@admin.register(Event, site=site)
class EventAdmin(VerdictAdmin):
    """Of events, only an agent's request can be given a verdict."""

    list_display = ["when", "what", "subject", "who", "why", "repository"]
    list_filter = [RepositoryFilter, "awaiting", "type", "by_person"]
    search_fields = ["=uid", "=record_id", "by", "reason"]
    ordering = ["-at"]
    when_empty = "Each capture and verdict leaves an event here."

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        """An event has only its record's id, so the titles are read for the whole page at once."""
        listing = super().get_changelist_instance(request)
        keys = {event: event.repository.key(event.record_id) for event in listing.result_list}
        titles: dict[str, str] = {}
        for model in (Record, Domain):
            titles.update(model.objects.filter(pk__in=keys.values()).values_list("pk", "title"))
        for event, key in keys.items():
            event.subject_title = titles.get(key, "")
        return listing

    @admin.display(description="when", ordering="at")
    def when(self, event: Event) -> str:
        return format_html('<span class="nowrap">{}</span>', f"{event.at:%Y-%m-%d %H:%M}")

    @admin.display(description="what", ordering="type")
    def what(self, event: Event) -> str:
        return timeline.entry_of(event).what

    @admin.display(description="record", ordering="record_id")
    def subject(self, event: Event) -> str:
        return inline_code(one_line(getattr(event, "subject_title", "") or event.record_id, 100))

    @admin.display(description="by", ordering="by")
    def who(self, event: Event) -> str:
        through = visible(timeline.entry_of(event).through)
        return format_html('{}<div class="quiet small">{}</div>', visible(event.by), through)

    @admin.display(description="reason")
    def why(self, event: Event) -> str:
        return inline_code(one_line(event.reason, 80))
