"""The figures that are followed over time: as charts, and as a table."""

from collections.abc import Callable
from datetime import datetime, timedelta
from operator import attrgetter
from typing import Any, NamedTuple

from integrity.dashboard import history
from integrity.dashboard.charts import Line, Point, drawn
from integrity.dashboard.durations import duration, unit_of
from integrity.models.snapshots import Snapshot
from memory.models import Repository
from memory.store import times


class Span(NamedTuple):
    name: str
    label: str
    length: timedelta | None


SPANS = (
    Span("day", "Day", timedelta(days=1)),
    Span("week", "Week", timedelta(weeks=1)),
    Span("month", "Month", timedelta(days=30)),
    Span("all", "All", None),
)


class Series(NamedTuple):
    label: str
    tone: str
    value: Callable[[Snapshot], float | None]


class Trend(NamedTuple):
    title: str
    series: tuple[Series, ...]
    time: str = (
        "taken_at"  # What the checks measure is plotted when they ran, not when a sync carried it over.
    )
    is_duration: bool = False
    is_hosted_only: bool = False

    def text(self, value: float | None) -> str:
        if value is None:
            return "unknown"
        return duration(value) if self.is_duration else f"{value:,}"


class Chart(NamedTuple):
    title: str
    legend: list[tuple[Series, str]]  # With the latest value.
    svg: str  # Empty if nothing is known.


def _column(label: str, tone: str, name: str) -> Series:
    return Series(label, tone, attrgetter(name))


def _age(snapshot: Snapshot, moment: datetime | None) -> float | None:
    return max(0.0, (snapshot.taken_at - moment).total_seconds()) if moment else None


def _oldest(snapshot: Snapshot) -> float | None:
    return 0 if snapshot.waiting == 0 else _age(snapshot, snapshot.waiting_since)


def _stranded(snapshot: Snapshot) -> int | None:
    return snapshot.stranded if snapshot.is_scan_complete else None


TRENDS = (
    Trend("Proposals", (_column("Waiting", "info", "waiting"),)),
    Trend("Age of the queue", (Series("Oldest proposal", "info", _oldest),), is_duration=True),
    Trend("Time to a verdict", (_column("Median wait", "info", "verdict_seconds"),), is_duration=True),
    Trend(
        "Problems",
        (
            _column("Broken", "bad", "broken"),
            _column("Degraded", "warn", "degraded"),
            _column("Advisory", "info", "advisory"),
            _column("Not run", "unknown", "not_run"),
        ),
        "checked_at",
    ),
    Trend("Records on unmerged branches", (Series("Stranded", "info", _stranded),), "checked_at"),
    Trend(
        "Anchors that need a look",
        (
            _column("Not found", "bad", "anchors_orphaned"),
            _column("Code changed", "warn", "anchors_drifted"),
            _column("Ambiguous", "special", "anchors_ambiguous"),
        ),
        "checked_at",
    ),
    Trend("Freshness of the graph", (_column("Files not parsed", "info", "unparsed_files"),), "checked_at"),
    Trend(
        "Freshness of the sync",
        (
            _column("Files read in", "info", "files_behind"),
            _column("Changes pending", "warn", "pending_changes"),
        ),
    ),
    Trend(
        "Freshness of the fetch",
        (Series("Age of the fetch", "info", lambda snapshot: _age(snapshot, snapshot.fetched_at)),),
        is_duration=True,
        is_hosted_only=True,
    ),
)


def span_named(name: str) -> Span:
    return next((span for span in SPANS if span.name == name), SPANS[2])


def charts(repository: Repository, span: Span) -> list[Chart]:
    """None at all until there is a snapshot in the span."""
    start = times.now() - span.length if span.length else None
    snapshots = history.of(repository, since=start)
    return [_chart(trend, snapshots, start) for trend in _of(repository)] if snapshots else []


def table(repository: Repository) -> dict[str, Any]:
    """Every snapshot that is kept, newest first."""
    columns = [(trend, series) for trend in _of(repository) for series in trend.series]
    return {
        "trends": _of(repository),
        "rows": [
            (snapshot, [trend.text(series.value(snapshot)) for trend, series in columns])
            for snapshot in reversed(history.of(repository))
        ],
    }


def _of(repository: Repository) -> list[Trend]:
    return [trend for trend in TRENDS if repository.is_hosted or not trend.is_hosted_only]


def _chart(trend: Trend, snapshots: list[Snapshot], start: datetime | None) -> Chart:
    timed = ((getattr(snapshot, trend.time), snapshot) for snapshot in snapshots)
    by_time = {moment.timestamp(): each for moment, each in timed if moment and moment >= (start or moment)}
    points = [
        [(moment, series.value(by_time[moment])) for moment in sorted(by_time)] for series in trend.series
    ]
    legend = [(series, trend.text(series.value(snapshots[-1]))) for series in trend.series]
    known = [value for line in points for _, value in line if value is not None]
    if not known:
        return Chart(trend.title, legend, "")
    unit, size = unit_of(max(known)) if trend.is_duration else ("", 1)
    lines = tuple(
        Line(series.tone, tuple((moment, value and value / size) for moment, value in line))
        for series, line in zip(trend.series, points, strict=True)
    )
    about = " ".join(_summary(trend, *pair) for pair in zip(trend.series, points, strict=True))
    title = f"{trend.title}, in {unit}s" if unit else trend.title
    return Chart(title, legend, drawn(lines, about, is_whole=not trend.is_duration))


def _summary(trend: Trend, series: Series, points: list[Point]) -> str:
    if not (known := [value for _, value in points if value is not None]):
        return f"{series.label}: unknown."
    first, last, highest = map(trend.text, (known[0], points[-1][1], max(known)))
    return f"{series.label}: from {first} to {last}, and at most {highest}."
