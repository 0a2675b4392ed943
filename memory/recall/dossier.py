"""What a record's own page tells beyond its text. The mirror is taken as it is."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from django.db.models import Max, Sum

from memory.models import Binding, Domain, PendingChange, Record, Repository, Usage
from memory.models.records import Ratifiable
from memory.recall import branches, outbox
from memory.recall.lineage import kin_of
from memory.recall.usage import Counts
from memory.store import schema, standing
from memory.store.layout import ID

MOST_IN_A_CHAIN = 20


class Chain(NamedTuple):
    members: list[
        Ratifiable
    ]  # Each comes after the one that it supersedes. Empty for a record that is alone.
    left_out: int


@dataclass
class Deliveries:
    days: int  # How long they have been counted. With 0, nothing is known.
    by_route: list[tuple[str, int]]
    last_day: date | None

    @property
    def total(self) -> int:
        return sum(count for _, count in self.by_route)


def copies_of(uid: str, repositories: Collection[Repository]) -> list[Ratifiable]:
    """The record or domain with this id in each repository that has it, in the repositories' order."""
    if not ID.fullmatch(uid):
        return []
    keys = [repository.key(spelling) for repository in repositories for spelling in (uid, uid.upper())]
    rows = (model.objects.filter(pk__in=keys).select_related("repository") for model in (Record, Domain))
    found = [item for each in rows for item in branches.own(each)]
    return sorted(found, key=lambda item: keys.index(item.pk))


def changes_about(uid: str, repositories: Collection[Repository]) -> list[PendingChange]:
    """From the first of these repositories whose outbox knows the id."""
    busy = set(outbox.of(repositories).order_by().values_list("repository", flat=True).distinct())
    changes = (outbox.changes_of(each, uid) for each in repositories if each.pk in busy)
    return next(filter(None, changes), [])


def chain_of(item: Ratifiable) -> Chain:
    """All that go back to the same first record; of a long chain, those nearest to this one."""
    links = dict(kin_of(item).exclude(supersedes="").values_list("uid", "supersedes"))
    successors: dict[str, list[str]] = {}
    for new, old in sorted(links.items()):
        successors.setdefault(old, []).append(new)
    root = standing.root_of(item.uid, links)
    family = [root]
    for uid in family:
        family += (new for new in successors.get(uid, ()) if new != root)
    if len(family) == 1 or item.uid not in family:
        return Chain([], 0)
    first = max(0, min(family.index(item.uid) - MOST_IN_A_CHAIN // 2, len(family) - MOST_IN_A_CHAIN))
    keys = [item.repository.key(uid) for uid in family[first : first + MOST_IN_A_CHAIN]]
    rows = kin_of(item).in_bulk(keys)
    return Chain([rows[key] for key in keys if key in rows], len(family) - len(keys))


def supported_by(item: Ratifiable) -> list[Record]:
    return list(Record.objects.filter(evidence__fact_id=item.pk).order_by("key"))


def ended_evidence(item: Ratifiable) -> list[Record]:
    facts = Record.objects.filter(supported__decision_id=item.pk).order_by("key")
    return [fact for fact in facts if not fact.is_open]


def labels_of(item: Ratifiable) -> list[str]:
    labels = Binding.objects.filter(record_id=item.pk, tier__lt=schema.CODE_TIER)
    return sorted(set(labels.values_list("entity__canonical_name", flat=True)))


def deliveries_of(record: Record) -> Deliveries:
    repository = record.repository.home
    counts = Counts(repository)
    rows = Usage.objects.filter(
        repository=repository, kind=Usage.Kind.RECORD, subject=record.uid, day__gte=counts.first_day
    )
    routes = list(
        rows.values_list("route").annotate(total=Sum("count"), last=Max("day")).order_by("-total", "route")
    )
    last_day = max((day for *_, day in routes), default=None)
    return Deliveries(counts.retained_days(), [(route, total) for route, total, _ in routes], last_day)
