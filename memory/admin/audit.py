"""The audit trail, which nobody can change. A repository's administrators read that repository's part."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html

from memory.admin.administered import AccessAdmin, AdministeredFilter
from memory.admin.site import site
from memory.models.access import AuditEntry
from memory.recall import access


@admin.register(AuditEntry, site=site)
class AuditAdmin(AccessAdmin):
    list_display = ["time", "actor", "action", "what", "repository_name", "through"]
    list_display_links = None
    list_filter = [AdministeredFilter, "action", "at"]
    search_fields = ["actor", "subject", "detail", "via", "address"]
    fields = ["at", "actor", "action", "subject", "detail", "repository_name", "via", "address"]
    show_full_result_count = False

    def get_queryset(self, request: HttpRequest) -> QuerySet[AuditEntry]:
        return access.audit_trail_for(request.user)

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_change_permission = has_delete_permission = has_add_permission

    @admin.display(description="time (UTC)", ordering="id")
    def time(self, entry: AuditEntry) -> str:
        return format_html('<time class="nowrap">{}</time>', f"{entry.at:%Y-%m-%d %H:%M:%S}")

    def what(self, entry: AuditEntry) -> str:
        return _two_lines(entry.subject, entry.detail)

    def through(self, entry: AuditEntry) -> str:
        return _two_lines(entry.via, entry.address)


def _two_lines(first: str, second: str) -> str:
    return format_html('{}<div class="quiet small">{}</div>', first, second)
