import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from integrity import stats
from memory.errors import SidegraphError
from memory.management.base import Verb, add_json_flag
from memory.recall.text import counted, one_line
from memory.store.encoding import Json
from memory.store.layout import Project, find_project
from memory.sync import freshness
from memory.sync.database import with_database

FAILED = 2  # The peer's status for every failure of this verb.
_MOST_SHOWN = 3


class Command(Verb):
    help = "Show the memory's health, size and use. Exits 2 if it cannot."
    example = "sidegraph stats --window 7"

    def add_arguments(self, parser: ArgumentParser) -> None:
        about = f"the days of use to count (default: {stats.WINDOW_DAYS})"
        parser.add_argument("--window", type=int, default=stats.WINDOW_DAYS, metavar="N", help=about)
        add_json_flag(parser, "the report")

    def handle(self, *args: Any, repo: Path, db: str, window: int, as_json: bool, **options: Any) -> None:
        project: Project | None = None
        try:
            stats.check_window(window)
            project = find_project(repo, db)
            report = with_database(lambda: stats.report(freshness.open_repository(repo, store=db), window))
        except SidegraphError as error:
            if project:
                self._show(stats.report_without_store(project, window, error), as_json)
            self.warn(f"sidegraph: {error}")
            sys.exit(FAILED)
        self._show(report, as_json)

    def _show(self, report: Json, as_json: bool) -> None:
        if as_json:
            self.say_json(report)
            return
        sections = {"HEALTH": _health(report)}
        if report["memory"]:
            sections |= {
                "MEMORY": _memory(report),
                "ANCHORS": _anchors(report["anchors"]),
                "GRAPH": _graph(report["graph"]),
                "USE": _use(report),
            }
        for label, lines in sections.items():
            for number, line in enumerate(lines):
                self.say(f"{'' if number else label:<9}{one_line(line)}")


def _health(report: Json) -> Iterator[str]:
    problems, skipped = report["health"], report["health_skipped"]
    if problems:
        yield f"{problems[0]['severity']}: {', '.join(problem['check'] for problem in problems)}"
    else:
        yield "unknown" if report["memory"] is None else "no problem found" if skipped else "ok"
    for problem in problems:
        yield f"[{problem['check']}] {problem['summary']}" + (
            f" Fix: `{problem['fix']}`" if problem["fix"] else ""
        )
    if skipped:
        yield f"not checked: {', '.join(skipped)}; `sidegraph doctor` says why"


def _memory(report: Json) -> Iterator[str]:
    memory = report["memory"]
    in_force = ", ".join(counted(memory[f"{noun}s"], noun) for noun in ("decision", "fact", "domain"))
    yield f"{in_force} in force; {memory['proposed']:,} proposed; {memory['historical']:,} ended"
    verdicts = (
        f"{memory[f'{name}_in_window']:,} {name.replace('_', '-')}"
        for name in ("accepted", "auto_accepted", "rejected")
    )
    yield f"proposals in {counted(report['window_days'], 'day')}: {', '.join(verdicts)}"


def _anchors(anchors: Json) -> Iterator[str]:
    yield "{live:,} found ({moved:,} of them moved), {degraded:,} ambiguous, {orphaned:,} orphaned".format(
        **anchors
    )


def _graph(graph: Json) -> Iterator[str]:
    waiting = f"; {graph['unparsed_files']:,} are parsed when needed" if graph["unparsed_files"] else ""
    yield f"{counted(graph['files'], 'source file')}, {graph['freshness']}{waiting}"


def _use(report: Json) -> Iterator[str]:
    activation, deliveries, reach = report["activation"], report["delivery_evidence"], report["reach"]
    if not deliveries["available"]:
        cause = (
            "nothing has been counted yet" if report["telemetry_enabled"] else "SIDEGRAPH_TELEMETRY is off"
        )
        yield f"unknown: {cause}"
        return
    days = counted(min(report["window_days"], report["retained_days"]), "day")
    sessions = counted(activation["sessions_total"], "session")
    share = f"{activation['sessions_with_memory']:,} of {sessions} got memory"
    yield f"in {days}: {share if activation['sessions_total'] else 'no hook has named a session'}"
    routes = ", ".join(f"{count:,} by {route}" for route, count in deliveries["by_route"].items())
    yield f"records delivered: {routes or 'none'}"
    yield f"{report['memory']['no_recorded_showing']:,} of the open records have no delivery on record"
    touched = counted(reach["files_touched"], "touched file")
    yield f"{reach['files_touched_with_memory']:,} of {touched} had memory"
    if bare := reach["busiest_without_memory"][:_MOST_SHOWN]:
        yield "most touched with none: " + ", ".join("{path} ({count:,})".format(**file) for file in bare)
