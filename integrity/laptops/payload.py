"""All that a laptop sends to its team site. It holds no record text, code, path or prompt."""

import socket
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path

from django.db.models import Sum
from django.utils.crypto import salted_hmac

from integrity.checks.running import run_checks
from integrity.holder import holder_of
from memory.actions import usage as folding
from memory.errors import SidegraphError
from memory.git import settings, unshared
from memory.models import Repository, Usage
from memory.store.encoding import Json
from memory.store.layout import Folder, id_of

MOST_IDS, MOST_COUNTS = 2000, 10_000
LONGEST_MACHINE = 100


def payload(repository: Repository) -> Json:
    results = run_checks(repository)
    lists = {
        "uncommitted": _record_ids(repository, unshared.uncommitted),
        "unmerged": _record_ids(repository, unshared.unmerged),
    }
    return {
        "machine": socket.gethostname()[:LONGEST_MACHINE],
        "checkout": salted_hmac("checkout", repository.pk, algorithm="sha256").hexdigest()[:32],
        "version": version("sidegraph-site"),
        "checks": [
            {"id": result.check, "state": str(result.problem.severity if result.problem else result.outcome)}
            for result in results
        ],
        **{name: uids and uids[:MOST_IDS] for name, uids in lists.items()},
        "omitted": sum(len(uids[MOST_IDS:]) for uids in lists.values() if uids),
        "usage": _counts(repository),
    }


def _record_ids(repository: Repository, find: Callable[[Path, Sequence[str]], list[str]]) -> list[str] | None:
    """Newest first. None if git cannot tell, or if the store is private and so is not meant to be pushed."""
    try:
        holder = holder_of(repository.store_path)
        if settings.switch(settings.read(repository.root_path), settings.PRIVATE):
            return None
        paths = find(holder.layout.top, [holder.path(folder) for folder in (Folder.DECISIONS, Folder.FACTS)])
    except SidegraphError:
        return None
    return sorted({uid for path in paths if (uid := id_of(path.rpartition("/")[2]))}, reverse=True)


def _counts(repository: Repository) -> list[Json]:
    """Totals, and not increments, so that sending them twice changes nothing. The latest days come first."""
    folding.fold(repository)
    rows = Usage.objects.filter(repository=repository, kind__in=(Usage.Kind.CALL, Usage.Kind.RECORD))
    totals = rows.values_list("day", "route", "subject").annotate(total=Sum("count"))
    return [
        {"day": day.isoformat(), "route": route, "record": uid or None, "count": count}
        for day, route, uid, count in totals.order_by("-day", "route", "subject")[:MOST_COUNTS]
    ]
