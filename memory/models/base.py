"""What keeps a script from changing the mirror behind the files' back. `memory.sync` writes with SQL."""

from collections.abc import Iterable
from typing import Any, NoReturn, TypeVar

from django.db import models

from memory.errors import NotAllowed
from memory.models.repository import Repository

Row = TypeVar("Row", bound="Mirrored")


def _refuse_deletion() -> NoReturn:
    raise NotAllowed("Nothing in the memory is deleted.", fix="Supersede, retire or reject the record.")


class MirroredRows(models.QuerySet[Row]):
    """Bulk writes take the same road as `save`."""

    def delete(self) -> NoReturn:
        _refuse_deletion()

    def update(self, **values: Any) -> int:
        rows = list(self.all())
        for row in rows:
            for name, value in values.items():
                setattr(row, name, value)
            row.save()
        return len(rows)

    def bulk_create(self, objs: Iterable[Row], *args: Any, **kwargs: Any) -> list[Row]:
        rows = list(objs)
        for row in rows:
            row.save()
        return rows

    def bulk_update(self, objs: Iterable[Row], fields: Iterable[str], batch_size: int | None = None) -> int:
        rows, names = list(objs), list(fields)
        for row in rows:
            row.save(update_fields=names)
        return len(rows)


class Mirrored(models.Model):
    """A row that follows from the files."""

    repository = models.ForeignKey(Repository, models.CASCADE, db_index=False)

    objects = MirroredRows.as_manager()

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        raise NotAllowed(
            f"{type(self).__name__} rows follow from the store's files.",
            fix="Change them through the functions in memory.actions.",
        )

    def delete(self, *args: Any, **kwargs: Any) -> NoReturn:
        _refuse_deletion()


class Stored(Mirrored):
    """The row of an object that has an id of its own."""

    key = models.CharField(primary_key=True, max_length=200, editable=False)
    uid = models.CharField("id", max_length=128, editable=False)

    class Meta:
        abstract = True


def link(to: str, related_name: str, *, db_index: bool = True) -> Any:
    """A reference between files. Either end can be absent, as after a partial merge."""
    return models.ForeignKey(
        to, models.DO_NOTHING, related_name=related_name, db_constraint=False, db_index=db_index
    )
