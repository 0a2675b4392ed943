"""The links at the top of every page."""

from typing import NamedTuple

from django.http import HttpRequest
from django.urls import reverse

from memory.models import Role
from memory.recall import access

# The label, the route, the role that it needs in some repository, and how the paths of its pages begin.
_SECTIONS = (
    ("Dashboard", "dashboard", Role.READER, ("/repositories/",)),
    ("Review", "admin:review", Role.READER, ("/admin/review/",)),
    (
        "Records",
        "admin:memory_decision_changelist",
        Role.READER,
        ("/records/", *(f"/admin/memory/{name}/" for name in ("decision", "fact", "domain", "event"))),
    ),
    ("Write", "admin:write", Role.CONTRIBUTOR, ("/admin/write/",)),
    ("Admin", "admin:index", None, ("/admin/",)),
)


class Entry(NamedTuple):
    label: str
    url: str
    is_current: bool


def entries(request: HttpRequest) -> list[Entry]:
    current = next((label for label, *_, starts in _SECTIONS if request.path.startswith(starts)), "Dashboard")
    return [
        Entry(label, reverse(route), label == current)
        for label, route, role, _ in _SECTIONS
        if role is None or access.has_role(request.user, role)
    ]
