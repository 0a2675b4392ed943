"""Proposals, and agents' requests, that wait for a person's verdict."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from integrity.checks.evidence import records
from integrity.checks.evidence.ages import days_since, made_at
from integrity.checks.inspection import Inspection
from integrity.checks.registry import check
from integrity.checks.results import Finding, Problem, Severity
from memory.models import Domain, Event, Record
from memory.recall.text import counted
from memory.store.layout import Folder, Key

NOTICE_DAYS = 30
_CODE = "stale-proposal"


class _Waiting(NamedTuple):
    uid: str
    type: str  # decision, fact, domain or request
    title: str
    since: float | None
    about: str = ""  # The record of a request.


@check("pending-ratification", database=True, switch="RATIFY_NUDGE")
def pending_ratification(inspection: Inspection) -> Problem | None:
    counts, oldest = records.kept(inspection, "queue", lambda: _summary(inspection))
    if not counts:
        return None
    kinds = ", ".join(counted(count, name) for name, count in counts.items())
    days = 0 if oldest is None else days_since(oldest)
    return Problem(
        Severity.ADVISORY,
        f"Awaiting ratification by a person: {kinds}."
        + (f" The oldest has waited {counted(days, 'day')}." if days else ""),
        inspection.sidegraph("ratify"),
        notify=days >= NOTICE_DAYS,
        findings=lambda: _findings(inspection),
        records=lambda: _oldest_first(inspection),
    )


def _summary(inspection: Inspection) -> tuple[dict[str, int], float | None]:
    """How many of each type wait, and since when the oldest has."""
    queue = list(_queue(inspection))
    oldest = min((item.since for item in queue if item.since is not None), default=None)
    return Counter(item.type for item in queue), oldest


def _queue(inspection: Inspection) -> Iterator[_Waiting]:
    repository = inspection.repository
    proposed = Record.objects.filter(repository=repository, status="proposed")
    for uid, kind, title, since in sorted(proposed.values_list("uid", "type", "title", "valid_from")):
        yield _Waiting(uid, kind, title, since.timestamp())
    domains = Domain.objects.filter(repository=repository, status="proposed")
    for uid, title in sorted(domains.values_list("uid", "title")):
        yield _Waiting(uid, "domain", title, made_at(uid))  # A domain's file has no date.
    requests = Event.objects.filter(repository=repository, awaiting=True)
    for uid, record_id, since in sorted(requests.values_list("uid", "record_id", "at")):
        yield _Waiting(uid, "request", f"A request about {record_id}", since.timestamp(), record_id)


def _oldest_first(inspection: Inspection) -> Iterator[tuple[str, str]]:
    queue = sorted(_queue(inspection), key=lambda item: item.since or math.inf)
    return ((item.about or item.uid, item.title) for item in queue)


def _findings(inspection: Inspection) -> Iterator[Finding]:
    for uid, kind, title, since, _ in _queue(inspection):
        if since is None or (days := days_since(since)) < inspection.stale_days:
            continue
        detail = (
            f"has waited {counted(days, 'day')} for a verdict: "
            f"`{inspection.sidegraph('ratify', '--accept', uid)}`, or the same with `--drop`."
        )
        if kind == "request":
            yield Finding(_CODE, inspection.store_path(Key(Folder.EVENTS, uid).path), f"{title} {detail}")
        else:
            yield records.finding(inspection, _CODE, records.Item(uid, kind, title, "proposed"), detail)
