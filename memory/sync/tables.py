"""Bulk reads and writes of the mirror. Plain SQL is several times faster than querysets and instances."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice
from typing import Any, TypeVar

from django.db import connection, models

from memory.models import Repository

Item = TypeVar("Item")
Model = type[models.Model]

# Under SQLite's limit on the parameters of one statement.
BATCH = 10_000


def batches(items: Iterable[Item], size: int = BATCH) -> Iterator[list[Item]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


def among(rows: "models.QuerySet[Any, Item]", field: str, values: Iterable[Any]) -> Iterator[Item]:
    """The rows whose field has one of any number of values."""
    for batch in batches(values):
        yield from rows.filter(**{f"{field}__in": batch})


def _column(model: Model, name: str) -> "models.Field[Any, Any]":
    field = model._meta.get_field(name)
    assert isinstance(field, models.Field)
    return field


@cache
def _quoted(field: "models.Field[Any, Any]") -> str:
    return connection.ops.quote_name(str(field.column))


def _adapter(field: "models.Field[Any, Any]") -> Callable[[Any], Any] | None:
    if isinstance(field, models.JSONField):
        return json.dumps
    if isinstance(field, models.DateTimeField):
        return connection.ops.adapt_datetimefield_value
    if isinstance(field, models.DateField):
        return connection.ops.adapt_datefield_value
    return None


def _execute(sql: str, fields: "Sequence[models.Field[Any, Any]]", rows: list[list[Any]]) -> None:
    for position, field in enumerate(fields):
        if adapt := _adapter(field):
            for row in rows:
                if row[position] is not None:
                    row[position] = adapt(row[position])
    with connection.cursor() as cursor:
        cursor.executemany(sql, rows)


def insert(model: Model, rows: Sequence[Mapping[str, Any]], repository: Repository | None = None) -> None:
    """Add rows; one whose primary key is taken is skipped. A field that a row lacks gets its default."""
    if not rows:
        return
    fields = [field for field in model._meta.concrete_fields if field is not model._meta.auto_field]
    defaults = {field.attname: field.get_default() for field in fields}
    if repository:
        defaults["repository_id"] = repository.pk
    sql = (
        f"INSERT INTO {model._meta.db_table} ({', '.join(map(_quoted, fields))}) "
        f"VALUES ({', '.join(['%s'] * len(fields))}) ON CONFLICT DO NOTHING"
    )
    _execute(sql, fields, [list(map(row.get, defaults, defaults.values())) for row in rows])


def update(model: Model, names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Each row holds the new values of `names`, and then its primary key."""
    fields = [_column(model, name) for name in names]
    assignments = ", ".join(f"{_quoted(field)} = %s" for field in fields)
    sql = f"UPDATE {model._meta.db_table} SET {assignments} WHERE {_quoted(model._meta.pk)} = %s"
    if values := [list(row) for row in rows]:
        _execute(sql, fields, values)


def select(
    model: Model, names: Sequence[str], field: str, values: Iterable[Any], **equal: Any
) -> list[tuple[Any, ...]]:
    """Text columns of the rows whose field has one of the values, and that match `equal`."""
    columns = ", ".join(_quoted(_column(model, name)) for name in names)
    found = []
    for where, parameters in _conditions(model, field, values, equal):
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT {columns} {where}", parameters)
            found += cursor.fetchall()
    return found


def raw(rows: "models.QuerySet[Any, Any]") -> list[tuple[Any, ...]]:
    """The rows of a `values_list` as the database gives them, without Django's work on each value."""
    with connection.cursor() as cursor:
        cursor.execute(*rows.query.sql_with_params())
        return list(cursor.fetchall())


def delete(model: Model, field: str, values: Iterable[Any], **equal: Any) -> None:
    """Remove the rows whose field has one of the values, and that match `equal`."""
    for where, parameters in _conditions(model, field, values, equal):
        with connection.cursor() as cursor:
            cursor.execute(f"DELETE {where}", parameters)


def _conditions(
    model: Model, field: str, values: Iterable[Any], equal: Mapping[str, Any]
) -> Iterator[tuple[str, list[Any]]]:
    same = "".join(f"{_quoted(_column(model, name))} = %s AND " for name in equal)
    for batch in batches(values):
        one_of = f"{_quoted(_column(model, field))} IN ({', '.join(['%s'] * len(batch))})"
        yield f"FROM {model._meta.db_table} WHERE {same}{one_of}", [*equal.values(), *batch]


def unguarded(model: Model, repository: Repository) -> "models.QuerySet[Any]":
    """A repository's rows, with Django's own `update` in place of the one that queues a change."""
    return models.QuerySet(model).filter(repository=repository)
