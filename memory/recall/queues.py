"""The review queues, oldest first. The mirror is taken as it is, and a change in flight is in none."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from functools import cached_property
from typing import Any

from django.db.models import Count, Exists, Min, OuterRef, Q
from ulid import ULID

from memory.models import Domain, Event, Record, Repository, Support
from memory.models.records import Ratifiable, unexpired
from memory.recall import branches, outbox
from memory.recall.queue_filters import Filters
from memory.store import times
from memory.store.standing import OPEN, Trust

# An event is an item only if it is an agent's request.
Item = Ratifiable | Event


class Queue(StrEnum):
    PROPOSED = "proposed"
    UNREVIEWED = "unreviewed"
    EDITED = "edited"
    DRIFTED = "drifted"
    ORPHANED = "orphaned"
    CONTESTED = "contested"
    DUE = "due"
    DOMAINS = "domains"

    @property
    def label(self) -> str:
        return self.capitalize()


def waiting_since(item: Item) -> datetime:
    if isinstance(item, Record):
        return item.valid_from
    if isinstance(item, Event):
        return item.at
    try:
        return ULID.from_str(item.uid).datetime  # A domain's file has no date, but its id usually holds one.
    except (ValueError, OverflowError):
        return item.ratified_at or datetime.fromtimestamp(0, UTC)


def _order(item: Item) -> tuple[datetime, str]:
    return waiting_since(item), item.pk


def _records_in(queue: Queue) -> Q:
    current = unexpired(times.now())
    in_force = Q(status="accepted") & current
    return {
        Queue.PROPOSED: Q(status="proposed", contested=False) & current,
        Queue.UNREVIEWED: in_force & Q(trust=Trust.UNREVIEWED, edited=False, contested=False),
        Queue.EDITED: in_force & Q(edited=True, contested=False),
        Queue.DRIFTED: in_force & Q(drifted=True),
        Queue.ORPHANED: in_force & Q(orphaned=True),
        Queue.CONTESTED: Q(status__in=OPEN, contested=True),
        Queue.DUE: in_force & Q(look_again__lte=times.now().date()),
        Queue.DOMAINS: Q(pk__in=()),
    }[queue]


def _queue_of_domain(domain: Domain) -> Queue | None:
    if not domain.is_open or (domain.trust == Trust.REVIEWED and not domain.contested):
        return None
    return Queue.CONTESTED if domain.contested else Queue.DOMAINS


def queue_of(item: Item) -> Queue | None:
    """Of the queues that an item belongs in, the one to clear first."""
    if isinstance(item, Event):
        return Queue.PROPOSED if item.awaiting else None
    if not isinstance(item, Record):
        return _queue_of_domain(item) if isinstance(item, Domain) else None
    reasons = {
        Queue.CONTESTED: item.contested,
        Queue.PROPOSED: item.status == "proposed",
        Queue.EDITED: item.edited,
        Queue.ORPHANED: item.orphaned,
        Queue.DRIFTED: item.drifted,
        Queue.DUE: item.is_due,
        Queue.UNREVIEWED: item.trust == Trust.UNREVIEWED,
    }
    return next((queue for queue, holds in reasons.items() if holds and item.is_open), None)


@dataclass
class Queues:
    """Records can be many, so the database counts and pages them. Requests and domains are few."""

    repositories: Sequence[Repository]
    filters: Filters = Filters()  # noqa: RUF009

    @cached_property
    def in_flight(self) -> dict[str, Any]:
        return outbox.in_flight(self.repositories)

    def counts(self) -> dict[str, dict[Queue, int]]:
        """By repository."""
        counts = {repository.pk: dict.fromkeys(Queue, 0) for repository in self.repositories}
        flagged = [queue for queue in Queue if queue not in (Queue.PROPOSED, Queue.DOMAINS)]
        sums = {f"in_{queue}": Count("key", filter=_records_in(queue)) for queue in flagged}
        for slug, *numbers in (
            self._records.filter(status__in=OPEN).values_list("repository").annotate(**sums)
        ):
            counts[slug].update(zip(flagged, numbers, strict=True))
        for slug, number in self._rows(Queue.PROPOSED).values_list("repository").annotate(Count("key")):
            counts[slug][Queue.PROPOSED] = number
        for queue in Queue:
            for item in self._few(queue):
                counts[item.repository_id][queue] += 1
        return counts

    def totals(self) -> dict[Queue, int]:
        counts = self.counts().values()
        return {queue: sum(own[queue] for own in counts) for queue in Queue}

    def oldest(self, queue: Queue) -> dict[str, datetime]:
        """By repository: since when the first item has waited."""
        since = dict(self._rows(queue).values_list("repository").annotate(Min("valid_from")))
        for item in self._few(queue):
            moment = waiting_since(item)
            since[item.repository_id] = min(moment, since.get(item.repository_id, moment))
        return since

    def holds(self, queue: Queue, item: Item) -> bool:
        if isinstance(item, Record):
            return bool(self._rows(queue).filter(pk=item.pk).exists())
        return item in self._few(queue)

    def after(self, queue: Queue, item: Item | None, most: int) -> list[Item]:
        """Those that follow an item, whether or not it is still in the queue; without one, the first."""
        rows, few = self._rows(queue), self._few(queue)
        if item:
            rows = rows.filter(_beyond(item, "gt"))
            few = [other for other in few if _order(other) > _order(item)]
        return sorted([*rows.order_by("valid_from", "key")[:most], *few], key=_order)[:most]

    def before(self, queue: Queue, item: Item, most: int) -> list[Item]:
        """The nearest, oldest first."""
        rows = self._rows(queue).filter(_beyond(item, "lt")).order_by("-valid_from", "-key")
        return sorted([*rows[:most], *self._few_before(queue, item)], key=_order)[-most:]

    def count_before(self, queue: Queue, item: Item) -> int:
        rows = self._rows(queue).filter(_beyond(item, "lt"))
        return int(rows.count()) + len(self._few_before(queue, item))

    def next_after(self, queue: Queue, item: Item) -> Item | None:
        """Past the end, those that were skipped come round again."""
        found = self.after(queue, item, 1) or self.after(queue, None, 1)
        return next((other for other in found if other != item), None)

    @cached_property
    def _records(self) -> Any:
        return self.filters.records(self._of(Record)).order_by()

    def _rows(self, queue: Queue) -> Any:
        rows = self._records.filter(_records_in(queue))
        # Evidence goes with its decision, unless facts are what the reviewer asked for.
        if queue is Queue.PROPOSED and self.filters.kind != "fact":
            carriers = Support.objects.filter(fact=OuterRef("pk"), decision__status="proposed")
            rows = rows.exclude(Exists(carriers.filter(unexpired(times.now(), "decision__"))))
        return rows

    @cached_property
    def _requests(self) -> list[Event]:
        requests = self.filters.requests(self._of(Event).filter(awaiting=True))
        return [each for each in requests if f"{each.repository_id}.{each.record_id}" not in self.in_flight]

    @cached_property
    def _domains(self) -> list[Domain]:
        return list(self.filters.domains(self._of(Domain).filter(status__in=OPEN)))

    def _few(self, queue: Queue) -> list[Item]:
        if queue is Queue.PROPOSED:
            return list(self._requests)
        return [domain for domain in self._domains if _queue_of_domain(domain) is queue]

    def _few_before(self, queue: Queue, item: Item) -> list[Item]:
        return [other for other in self._few(queue) if _order(other) < _order(item)]

    def _of(self, model: type[Item]) -> Any:
        rows = model._default_manager.filter(repository__in=[each.pk for each in self.repositories])
        return branches.own(rows).exclude(pk__in=list(self.in_flight))


def _beyond(item: Item, side: str) -> Q:
    since = waiting_since(item)
    # The first condition is a plain range, so that the index can serve it.
    return Q(**{f"valid_from__{side}e": since}) & (~Q(valid_from=since) | Q(**{f"key__{side}": item.pk}))


def counts(repositories: Collection[Repository]) -> dict[str, dict[Queue, int]]:
    return Queues(list(repositories)).counts()


def oldest(repositories: Collection[Repository], queue: Queue) -> dict[str, datetime]:
    return Queues(list(repositories)).oldest(queue)


def items(keys: Collection[str]) -> Iterator[Item]:
    """The records, domains and requests that have these keys. The caller checks who may see them."""
    missing = set(keys)
    for rows in (Record.objects.all(), Domain.objects.all(), Event.objects.filter(type="requested")):
        found = branches.own(rows).filter(pk__in=list(missing)).select_related("repository")
        for item in found if missing else ():
            missing.remove(item.pk)
            yield item
