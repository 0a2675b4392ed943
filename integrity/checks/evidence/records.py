"""The open records that carry a flag."""

from collections.abc import Callable, Iterator
from datetime import timedelta
from typing import Any, NamedTuple

from django.db.models import Count, Q

from integrity.checks.inspection import Inspection, Surface, Value
from integrity.checks.results import CannotTell, Finding
from memory.git import sparse
from memory.graph.places import LOST
from memory.graph.tree import folders_of
from memory.models import Anchor, Domain, Record, Repository
from memory.recall.text import one_line
from memory.store import times
from memory.store.layout import RECORD_FOLDERS, Key
from memory.store.standing import OPEN

RECENT_DAYS = 14
_FLAGS = ("contested", "drifted", "edited", "orphaned")


class Item(NamedTuple):
    """A decision, a fact or a domain."""

    uid: str
    type: str
    title: str
    status: str


def count(inspection: Inspection, flag: str) -> int:
    """Of decisions and facts, and of domains too if they can have the flag."""
    return _totals(inspection)[f"{flag}_count"]


def recently_orphaned(inspection: Inspection) -> int:
    return _totals(inspection)["recently_orphaned"]


def items(inspection: Inspection, flag: str) -> Iterator[Item]:
    rows = open_records(inspection).filter(**{flag: True}).order_by("uid").values_list(*Item._fields)
    yield from (Item(*row) for row in rows)
    yield from _flagged_domains(inspection, flag)


def titles(inspection: Inspection, flag: str) -> Iterator[tuple[str, str]]:
    return ((item.uid, item.title) for item in items(inspection, flag))


def open_records(inspection: Inspection) -> Any:
    return Record.objects.filter(repository=inspection.repository).open()


def finding(inspection: Inspection, code: str, item: Item, detail: str) -> Finding:
    path = inspection.store_path(Key(RECORD_FOLDERS[item.type], item.uid).path)
    return Finding(code, path, one_line(f"“{one_line(item.title, 80)}” {detail}"), item.uid, item.type)


def ending(inspection: Inspection, item: Item) -> str:
    """The command that takes a record out of the memory's answers."""
    can_retire = item.status == "accepted" and item.type != "domain"
    return inspection.sidegraph(*(("retire", item.uid) if can_retire else ("ratify", "--drop", item.uid)))


def verdict_fix(inspection: Inspection, flag: str, fix: Callable[[Item], str]) -> str:
    """The fix for the first record. It is a verdict, so it is offered only beside the findings to weigh."""
    if inspection.surface is not Surface.DOCTOR:
        return inspection.sidegraph("doctor")
    return fix(next(items(inspection, flag)))


def require_followed_anchors(inspection: Inspection) -> None:
    if _has_stale_anchors(inspection):
        raise CannotTell("Some anchors have not been followed yet.", fix="`sidegraph refresh` follows them.")


def require_whole_checkout(repository: Repository) -> None:
    """Before a verdict is advised on code that seems to be gone."""
    if not (absent := sparse.left_out(repository.root_path)):
        return
    absent.update(*map(folders_of, list(absent)))
    lost = Anchor.objects.filter(repository=repository, state__in=LOST, record__status__in=OPEN)
    if any(not absent.isdisjoint(paths) for paths in lost.values_list("path", "origin_path")):
        raise CannotTell(
            "This sparse checkout leaves out the code of some records.", fix="Check in a whole checkout."
        )


def kept(inspection: Inspection, name: str, ask: Callable[[], Value]) -> Value:
    """The JSON of a query over many rows. Session start reuses it until the mirror or the day changes."""
    if inspection.surface is not Surface.SESSION or _has_stale_anchors(inspection):
        return inspection.once(name, ask)
    repository = inspection.repository
    key = [repository.store_version, repository.tree_version, times.now().date().isoformat()]
    value: Value = inspection.once(name, lambda: inspection.cache.computed(name, ask, key=key))
    return value


def _has_stale_anchors(inspection: Inspection) -> bool:
    stale = Anchor.objects.filter(repository=inspection.repository, stale=True)
    return inspection.once("stale anchors", stale.exists)


def _totals(inspection: Inspection) -> dict[str, int]:
    """One pass over the records serves every flag."""

    def ask() -> dict[str, int]:
        recent = Q(orphaned=True, valid_from__gte=times.now() - timedelta(days=RECENT_DAYS))
        wanted: dict[str, Any] = {"recently_orphaned": Count("key", filter=recent)}
        for flag in _FLAGS:
            wanted[f"{flag}_count"] = Count("key", filter=Q((flag, True)))
        any_flag = Q(*((flag, True) for flag in _FLAGS), _connector=Q.OR)
        totals = dict(open_records(inspection).filter(any_flag).aggregate(**wanted))
        for flag in _FLAGS:
            totals[f"{flag}_count"] += len(_flagged_domains(inspection, flag))
        return totals

    return kept(inspection, "flags", ask)


def _flagged_domains(inspection: Inspection, flag: str) -> list[Item]:
    if not hasattr(Domain, flag):
        return []
    rows = Domain.objects.filter(repository=inspection.repository, status__in=OPEN, **{flag: True})
    return [
        Item(uid, "domain", *rest)
        for uid, *rest in rows.order_by("uid").values_list("uid", "title", "status")
    ]
