"""The graph's cache, in the database, where every checkout and process shares it."""

from collections.abc import Iterable, Mapping
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from memory.models import Memo, SourceFile, Term
from memory.store.encoding import storable
from memory.sync import tables

KEPT_DAYS = 30


class DatabaseCache:
    def get_many(self, keys: Iterable[str]) -> dict[str, str]:
        return dict(tables.among(Memo.objects.values_list("key", "value"), "key", keys))

    def put_many(self, entries: Mapping[str, str]) -> None:
        today = timezone.now().date()
        rows = [
            {"key": key, "value": value, "made_on": today}
            for key, value in sorted(entries.items())
            if storable(value) == value
        ]
        if rows:
            with transaction.atomic():
                # What is there already could not be decoded, or it would not have been computed again.
                tables.delete(Memo, "key", entries)
                tables.insert(Memo, rows)


def prune() -> None:
    """Forget old results about content that no checkout has any more."""
    in_use = SourceFile.objects.values("parse_key")
    old = Memo.objects.filter(made_on__lt=timezone.now().date() - timedelta(days=KEPT_DAYS)).exclude(
        key__in=in_use
    )
    if old.exists():
        with transaction.atomic():
            Term.objects.filter(parse_key__in=old.values("key")).delete()
            old.delete()
