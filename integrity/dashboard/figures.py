"""The numbers that a snapshot keeps, under the names of its columns."""

import statistics
from collections import Counter
from collections.abc import Mapping
from datetime import datetime, timedelta

from django.db.models import Count, Exists, F, OuterRef

from integrity.dashboard.backlog import backlogs
from memory.graph.places import State
from memory.models import Anchor, Event, Record, Remote, Repository
from memory.store import standing, times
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
        # What was accepted as it was written, by form or as a reviewer's wording, never waited.
        *accepted.filter(valid_from__lt=F("ratified_at")).values_list("valid_from", "ratified_at"),
        *_reworded(repository, start),
        *rejected.values_list("valid_from", "valid_to"),
    )
    return [max(0.0, (ended - began).total_seconds()) for began, ended in spans if ended]


def _reworded(repository: Repository, start: datetime) -> list[tuple[datetime, datetime]]:
    """When each proposal that was edited and accepted was made, and when its successor was."""
    edits = Event.objects.filter(repository=repository, at__gte=start, details__action=standing.REVISE)
    were_in_force = {details.get("replaced") for details in edits.values_list("details", flat=True)}
    rows = Record.objects.filter(repository=repository)
    successors = rows.filter(uid__in=edits.values("record_id"))
    originals = rows.filter(uid__in=successors.values("supersedes"), ratified_at=None)
    spans = originals.values_list("uid", "valid_from", "valid_to")
    return [(began, ended) for uid, began, ended in spans if ended and uid not in were_in_force]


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
