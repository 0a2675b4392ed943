"""The numbers that a snapshot keeps, under the names of its columns."""

import statistics
from collections import Counter
from collections.abc import Mapping
from datetime import timedelta

from django.db.models import Count, Exists, OuterRef

from integrity.dashboard.backlog import backlogs
from memory.graph.places import State
from memory.models import Anchor, Record, Remote, Repository
from memory.store import times
from memory.store.encoding import Json
from memory.sync.code import Code

VERDICT_DAYS = 30


def of_mirror(repository: Repository) -> Json:
    """What a few queries tell of a mirror that has just been brought up to its files."""
    family = [repository, *(repository.branches.all() if repository.is_hosted else ())]
    backlog, waits = backlogs(family)[repository.pk], _verdict_waits(repository)
    return {
        "synced_at": times.now(),
        "records": Record.objects.filter(repository=repository).open().count(),
        "waiting": backlog.waiting,
        "waiting_since": backlog.since,
        "verdicts": len(waits),
        "verdict_seconds": statistics.median(waits) if waits else None,
    }


def of_remote(repository: Repository) -> Json:
    """What is known even when the store cannot be read."""
    remote = Remote.objects.filter(repository=repository).values_list("fetched_at", flat=True)
    return {
        "fetched_at": remote.first() if repository.is_hosted else None,
        "pending_changes": repository.pending_changes.unpublished().count(),
    }


def changed_files(outcomes: Mapping[str, int]) -> int:
    return sum(outcomes.get(name, 0) for name in ("added", "changed", "removed"))


def of_code(code: Code) -> Json:
    unparsed = len(code.unindexed())
    return {
        "source_files": len(code.listing.parse_keys) + unparsed,
        "unparsed_files": unparsed,
        "commit": code.head,
        **_anchors(code.repository),
    }


def _verdict_waits(repository: Repository) -> list[float]:
    """The seconds from proposal to verdict. The files tell, so the peer's verdicts count too."""
    rows, start = Record.objects.filter(repository=repository), times.now() - timedelta(VERDICT_DAYS)
    accepted = rows.filter(ratified_at__gte=start).exclude(ratified_by__startswith="auto:")
    rejected = rows.filter(status="rejected", ratified_at=None, valid_to__gte=start)
    spans = (
        *accepted.values_list("valid_from", "ratified_at"),
        *rejected.values_list("valid_from", "valid_to"),
    )
    return [max(0.0, (ended - began).total_seconds()) for began, ended in spans if ended]


def _anchors(repository: Repository) -> Json:
    is_open = Record.objects.open().filter(pk=OuterRef("record_id"))
    anchors = Anchor.objects.filter(Exists(is_open), repository=repository)
    counts: Counter[str] = Counter()
    for stale, state, drifted, count in anchors.values_list("stale", "state", "drifted").annotate(
        Count("id")
    ):
        if stale:
            return {}
        counts["drifted" if drifted and state in (State.LIVE, State.MOVED) else state] += count
    return {f"anchors_{name}": counts[name] for name in (*State, "drifted")}
