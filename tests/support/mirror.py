"""Comparing the mirror, as many small updates left it, with one built from the files alone."""

import re

from django.db import transaction

from memory import models
from memory.sync import freshness

_TABLES = (
    *(models.Record, models.Domain, models.Entity, models.Binding, models.Support, models.Initiative),
    *(models.Event, models.Anchor, models.StoreProblem, models.PackedCopy, models.ConflictedFile),
)


def dump(repository):
    freshness.fresh(repository, everything=True)
    tables = {}
    for model in _TABLES:
        rows = model.objects.filter(repository=repository).values()
        texts = (repr({name: value for name, value in row.items() if name != "id"}) for row in rows)
        tables[model.__name__] = sorted(re.sub(rf"'{repository.pk}(?=[.'])", "'", text) for text in texts)
    return tables


def assert_equals_rebuilt(repository):
    kept = dump(repository)
    with transaction.atomic():
        twin = models.Repository.objects.create(
            slug="rebuilt-twin", root=repository.root, store=repository.store
        )
        rebuilt = dump(twin)
        transaction.set_rollback(True)
    for name, rows in rebuilt.items():
        assert kept[name] == rows, (name, set(kept[name]) - set(rows), set(rows) - set(kept[name]))
