"""Comparing the mirror, as many small updates left it, with one built from the files alone."""

import re

from django.db import connection, transaction

from memory import models
from memory.sync import freshness

_TABLES = (
    *(models.Record, models.Domain, models.Entity, models.Binding, models.Support, models.Initiative),
    *(models.Event, models.Anchor, models.StoreProblem, models.PackedCopy, models.ConflictedFile),
)


def dump(repository):
    freshness.fresh(repository, everything=True)
    tables, own_name = {}, re.compile(rf"""(?<=['"]){repository.pk}(?=[.'"])""")
    # In plain SQL, because most tests end with this, and building the queries took longer than running them.
    with connection.cursor() as cursor:
        for model in _TABLES:
            cursor.execute(f"SELECT * FROM {model._meta.db_table} WHERE repository_id = %s", [repository.pk])
            names = [column[0] for column in cursor.description]
            rows = (dict(zip(names, row, strict=True)) | {"id": None} for row in cursor.fetchall())
            tables[model.__name__] = sorted(own_name.sub("", repr(row)) for row in rows)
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
