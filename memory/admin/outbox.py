"""The changes that wait to be written or published."""

from django.contrib import admin

from memory.admin.base import MirrorAdmin, RepositoryFilter
from memory.admin.site import site
from memory.models import PendingChange


@admin.register(PendingChange, site=site)
class PendingChangeAdmin(MirrorAdmin):
    list_display = ["id", "summary", "author", "created_at", "conflict", "repository"]
    list_display_links = None
    list_filter = [RepositoryFilter]
    search_fields = ["summary", "author"]
