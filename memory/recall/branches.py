"""A branch of a hosted repository holds what it adds, and borrows what that needs, such as predecessors."""

from typing import TypeVar

from django.db.models import QuerySet

from memory.models.remotes import Borrowed

Rows = TypeVar("Rows", bound=QuerySet)  # type: ignore[type-arg]


def own(rows: Rows, key: str = "key") -> Rows:
    """Without the borrowed rows, so that each record, domain, event and entity is listed once.

    `key` names the column that has the key of one of those, as `record_id` does for an anchor.
    """
    return rows.exclude(**{f"{key}__in": Borrowed.objects.values("key")})
