"""One repository's health, size and use, under the peer's keys. What is not known is None, never 0."""

from collections import Counter
from datetime import timedelta

from django.db.models import Count, Q

from integrity.checks import Result, Surface, results_without_store, run_checks
from memory.actions import upkeep
from memory.actions.usage import fold
from memory.errors import InvalidInput, SidegraphError
from memory.graph.places import State
from memory.models import Domain, Repository
from memory.models.usage import KEPT_DAYS
from memory.recall import records
from memory.recall.text import one_line
from memory.recall.usage import ASKING, Counts
from memory.store import times, usage
from memory.store.encoding import Json
from memory.store.layout import Project
from memory.sync import freshness
from memory.sync.code import Code
from memory.sync.tables import among

WINDOW_DAYS = 30
_LONGEST_WINDOW = 36500
_MOST_LISTED = 10
# With fewer sessions than this, their shares are noise.
_MATURE_SESSIONS = 5
_SHARES = ("sessions_with_retrieval", "sessions_asked_but_empty", "sessions_touch_only")
_COUNTED = (
    *_SHARES,
    "sessions_total",
    "sessions_with_memory",
    "unattributed_calls",
    "showings",
    "hook_showings",
    "mature",
)
# The peer takes these from a journal of each answer's budget, and we keep none.
_UNMEASURED: Json = {
    **dict.fromkeys(("degraded", "dropped_for_budget", "renders_with_abandoned", "self_reported_intents")),
    **dict.fromkeys(("render_journal", "budget_journal"), False),
}
# And these from a row for each answer. We keep only totals by day.
_UNMEASURED_IN_A_CHANNEL = dict.fromkeys(
    (
        *("outcomes", "placement_statuses", "reported_anchor_links", "retained_anchor_links"),
        *("metadata_omitted_occurrences", "unknown_recipient_occurrences", "runtime_versions"),
        *("host_call_identified_occurrences", "budget_occurrences", "budget"),
    )
)
_UNMEASURED_CAPACITY: Json = {
    "row_caps": dict.fromkeys(("occurrences", "placements", "anchor_links")),
    **{f"capacity_evicted_{name}": None for name in ("through", "occurrences", "placements", "anchor_links")},
}
_SECTIONS = ("retained_days", "activation", "delivery_evidence", "reach", "memory", "graph", "anchors")


def report(repository: Repository, window: int = WINDOW_DAYS) -> Json:
    check_window(window)
    code = freshness.fresh(repository, everything=True)
    results = run_checks(repository, Surface.STATS, synced=True)
    fold(repository)
    counts = Counts(repository, window)
    retained = counts.retained_days()
    # A checkout that never counted may have been used all the same.
    known = counts if retained and usage.is_on() else None
    anchors = Counter(upkeep.anchor_counts(repository))
    return _frame(repository.name, window, results) | {
        "retained_days": retained,
        "activation": _activation(known),
        "delivery_evidence": _deliveries(repository, known),
        "reach": _reach(repository, known),
        "index_stale": False,
        "binding_statuses_computed": True,
        "memory": _memory(repository, window, is_counted=known is not None),
        "graph": _graph(code, results),
        "anchors": {
            "live": anchors[State.LIVE] + anchors[State.MOVED],
            "degraded": anchors[State.AMBIGUOUS],
            "orphaned": anchors[State.ORPHANED],
            "moved": anchors[State.MOVED],
        },
    }


def report_without_store(project: Project, window: int, error: SidegraphError) -> Json:
    return _frame(project.root.name, window, results_without_store(*project, error, Surface.STATS))


def check_window(window: int) -> None:
    if not 0 < window <= _LONGEST_WINDOW:
        raise InvalidInput(f"The window is {window} days.", fix=f"Give from 1 to {_LONGEST_WINDOW:,}.")


def _frame(name: str, window: int, results: list[Result]) -> Json:
    return {
        "repo": name,
        "window_days": window,
        "telemetry_enabled": usage.is_on(),
        "health": [
            {
                "check": each.check,
                "severity": found.severity.value,
                "summary": one_line(found.message),
                "fix": found.fix,
            }
            for each in results
            if (found := each.problem)
        ],
        "health_skipped": {result.check: result.reason for result in results if result.reason},
        "index_stale": None,
        "binding_statuses_computed": False,
        **dict.fromkeys(_SECTIONS),
    }


def _activation(counts: Counts | None) -> Json:
    if counts is None:
        return dict.fromkeys((*_COUNTED, "outside_window")) | _UNMEASURED
    sessions, asked = counts.sessions(), counts.sessions(ASKING)
    answered, routes = counts.sessions_with_memory(ASKING), counts.deliveries_by_route()
    showings = sum(routes[route] for route in ASKING)
    shares = dict(zip(_SHARES, map(len, (answered, asked - answered, sessions - asked)), strict=True))
    return {
        "sessions_total": len(sessions),
        # A host does not tell its tools which session calls them.
        **(dict.fromkeys(shares) if counts.calls_without_session(ASKING) else shares),
        "sessions_with_memory": len(counts.sessions_with_memory()),
        "unattributed_calls": counts.calls_without_session(),
        "showings": showings,
        "hook_showings": routes.total() - showings,
        "mature": len(sessions) >= _MATURE_SESSIONS,
        "outside_window": not counts.calls_by_route(),
        **_UNMEASURED,
    }


def _deliveries(repository: Repository, counts: Counts | None) -> Json:
    about = _UNMEASURED_CAPACITY | {
        "available": counts is not None,
        "coverage": "observed_only; totals by day",
        "retention_days": KEPT_DAYS,
    }
    if counts is None:
        return about | dict.fromkeys(("mcp", "hooks", "recording_since", "by_route", "most_delivered"))
    calls, placements = counts.calls_by_route(), counts.deliveries_by_route()
    delivered = map(repository.key, counts.deliveries_by_record())
    kind_of = dict(among(records.rows(repository).values_list("uid", "kind"), "key", delivered))
    today = times.now().replace(hour=0, minute=0, second=0, microsecond=0)

    def channel(routes: list[str]) -> Json:
        by_record, kinds = counts.deliveries_by_record(routes), Counter[str]()
        for uid, count in by_record.items():
            if uid in kind_of:
                kinds[kind_of[uid] or "fact"] += count
        return _UNMEASURED_IN_A_CHANNEL | {
            "occurrences": sum(calls[route] for route in routes),
            "surfaces": {route: calls[route] for route in routes},
            "reported_placements": sum(placements[route] for route in routes),
            "retained_placements": by_record.total(),
            "unique_retained_records": len(by_record),
            "placement_kinds": dict(kinds),
            "unknown_session_occurrences": counts.calls_without_session(routes),
        }

    return about | {
        "mcp": channel([route for route in calls if route in ASKING]),
        "hooks": channel([route for route in calls if route not in ASKING]),
        "recording_since": (today - timedelta(counts.retained_days() - 1)).isoformat(),
        "by_route": dict(placements.most_common()),
        "most_delivered": _most(counts.deliveries_by_record(), "id"),
    }


def _reach(repository: Repository, counts: Counts | None) -> Json:
    if counts is None:
        names = ("files_touched", "files_touched_with_memory", "busiest_seeds", "busiest_without_memory")
        return dict.fromkeys((*names, "silent_domains"))
    files, bare = counts.files(), counts.files_without_memory()
    domains = Domain.objects.filter(repository=repository, status="accepted")
    return {
        "files_touched": len(files),
        "files_touched_with_memory": len(files.keys() - bare.keys()),
        "busiest_seeds": counts.files(ASKING).most_common(_MOST_LISTED),
        "busiest_without_memory": _most(bare, "path"),
        "silent_domains": sorted(
            domain.slug for domain in domains if not any(map(domain.covers, files.keys() - bare.keys()))
        ),
    }


def _most(counts: Counter[str], name: str) -> list[Json]:
    return [{name: subject, "count": count} for subject, count in counts.most_common(_MOST_LISTED)]


def _memory(repository: Repository, window: int, *, is_counted: bool) -> Json:
    rows, since = records.rows(repository), times.now() - timedelta(window)
    in_force = Counter(dict(rows.in_force().values_list("type").annotate(count=Count("*"))))
    surfaceable = set(rows.open().values_list("uid", flat=True))
    ratified, automatic = Q(ratified_at__gte=since), Q(ratified_by__startswith="auto:")
    totals = rows.aggregate(
        all=Count("*"),
        accepted_in_window=Count("pk", filter=ratified & ~automatic),
        auto_accepted_in_window=Count("pk", filter=ratified & automatic),
        rejected_in_window=Count("pk", filter=Q(status="rejected", valid_to__gte=since)),
    )
    delivered = Counts(repository).deliveries_by_record()
    return {
        "decisions": in_force["decision"],
        "facts": in_force["fact"],
        "domains": Domain.objects.filter(repository=repository, status="accepted").count(),
        "proposed": len(surfaceable) - in_force.total(),
        "historical": totals.pop("all") - len(surfaceable),
        "surfaceable": len(surfaceable),
        "no_recorded_showing": len(surfaceable - delivered.keys()) if is_counted else None,
        **totals,
    }


def _graph(code: Code, results: list[Result]) -> Json:
    found = {result.check for result in results if result.problem}
    is_stale, waiting = "graph-stale" in found, len(code.unindexed())
    return {
        "available": "graph-missing" not in found,
        "unreadable": False,
        "files": len(code.listing.parse_keys) + waiting,
        # Parsed when an answer needs them, so they make no answer stale.
        "unparsed_files": waiting,
        "freshness": "stale" if is_stale else "fresh",
        "built_at": None if is_stale else code.head or None,
        **dict.fromkeys(("commits_behind", "stale_files"), None if is_stale else 0),
        **dict.fromkeys(("nodes", "communities", "graph_version")),
    }
