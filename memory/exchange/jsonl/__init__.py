"""The whole memory as one file, out and in."""

from dataclasses import asdict
from pathlib import Path
from typing import Any, Protocol

from memory.models import Repository
from memory.recall.text import counted, one_line
from memory.store.events import Actor

_OUTCOMES = ("added", "proposed", "updated", "unchanged", "kept")


class Verb(Protocol):
    def say(self, text: str) -> None: ...
    def warn(self, text: str) -> None: ...
    def say_json(self, value: object) -> None: ...
    def actor(self, repository: Repository) -> Actor: ...


def run_import(verb: Verb, repository: Repository, file: Path, **options: Any) -> int | None:
    from memory.exchange.jsonl.importing import import_file  # An export does not need it.

    dry_run, propose = bool(options.get("dry_run")), bool(options.get("propose"))
    report = import_file(repository, file, by=verb.actor(repository), dry_run=dry_run, propose=propose)
    counts = report.counts
    if options.get("as_json"):
        summary = {outcome: counts[outcome] for outcome in _OUTCOMES}
        records = list(map(asdict, report.entries))
        verb.say_json(
            {"dry_run": dry_run, "summary": summary, "redacted": report.redacted, "records": records}
        )
        return None
    for entry in report.entries:
        if entry.reason or (dry_run and entry.outcome != "unchanged"):
            reason = f" ({entry.reason})" if entry.reason else ""
            verb.say(f"{entry.outcome:<9} {entry.id}  {one_line(entry.title, 80)}{reason}")
    parts = ", ".join(f"{counts[outcome]:,} {outcome}" for outcome in _OUTCOMES if counts[outcome])
    total = counted(len(report.entries), "record") + (f": {parts}." if parts else ".")
    verb.say(f"Dry run, so nothing was written. {total}" if dry_run else f"Read {total}")
    if not dry_run and (counts["added"] or counts["proposed"]):
        verb.say("They are `external` until a person here accepts them: `sidegraph ratify --accept ID`.")
    if report.redacted:
        verb.warn(f"Secrets were blanked in {counted(report.redacted, 'line')}.")
    return None
