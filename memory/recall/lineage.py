"""The records that one replaces, and the others that replace them too."""

from collections.abc import Iterator
from typing import Any

from memory.models import Domain, Record
from memory.models.records import Ratifiable
from memory.store import standing


def kin_of(item: Ratifiable) -> Any:
    """The rows of its type, in its repository."""
    rows = Domain.objects.all() if isinstance(item, Domain) else Record.objects.filter(type=item.type_name)
    return rows.filter(repository=item.repository_id)


def predecessor_of(item: Ratifiable) -> Ratifiable | None:
    return (
        kin_of(item).filter(pk=f"{item.repository_id}.{item.supersedes}").first() if item.supersedes else None
    )


def lineage(item: Ratifiable | None) -> Iterator[Ratifiable]:
    """A record and those before it, back to the first that had been replaced already."""
    seen = set()
    while item and item.uid not in seen and item.file_status != "superseded":
        seen.add(item.uid)
        yield item
        item = predecessor_of(item)


def displaced_by(item: Ratifiable) -> list[Ratifiable]:
    """The open records that accepting this one would end, nearest first."""
    return [elder for elder in lineage(predecessor_of(item)) if elder.is_open]


def relatives_in_force(item: Ratifiable) -> list[Ratifiable]:
    """The other accepted records that go back to the same first one, or the domains with the same slug."""
    accepted = kin_of(item).filter(status="accepted").exclude(pk=item.pk).order_by("key")
    links = dict(kin_of(item).exclude(supersedes="").values_list("uid", "supersedes"))
    root = standing.root_of(item.uid, links)
    family = [uid for uid in (root, *links) if standing.root_of(uid, links) == root]
    found = accepted.filter(pk__in=[f"{item.repository_id}.{uid}" for uid in family])
    return list(found | accepted.filter(slug=item.slug) if isinstance(item, Domain) else found)
