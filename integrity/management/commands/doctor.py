import sys
from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from integrity.checks.inspection import STALE_DAYS
from integrity.doctor import Diagnosis, check_stale_days, diagnose, store_snapshot
from integrity.verify.command import VIOLATED, add_against_flag
from memory.errors import SidegraphError
from memory.management.base import Verb, add_json_flag
from memory.recall.text import counted, one_line
from memory.store.encoding import Json
from memory.store.layout import find_project
from memory.sync.database import with_database

_MOST_OF_ONE_CODE = 20


class Command(Verb):
    help = "Report what is wrong with the memory. Exits 2 on a violation, and 1 if the store does not open."
    example = "sidegraph doctor --fix"

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_against_flag(parser)
        parser.add_argument("--check", action="store_true", help="exit 2 on a finding too")
        about = f"a proposal older than this is a finding (default: {STALE_DAYS})"
        parser.add_argument("--stale-days", type=int, default=STALE_DAYS, metavar="N", help=about)
        parser.add_argument("--fix", action="store_true", help="first make the safe repairs")
        add_json_flag(parser, "the report")

    def handle(self, *args: Any, repo: Path, db: str, stale_days: int, fix: bool, **options: Any) -> None:
        check_stale_days(stale_days)
        repairs = _repair(repo, db) if fix else {}
        for line in _repair_lines(repairs):
            (self.warn if options["as_json"] else self.say)(line)
        project = find_project(repo, db)
        diagnosis = diagnose(project, against=options["against"], stale_days=stale_days)
        store_snapshot(project, diagnosis)
        if options["as_json"]:
            self.say_json(diagnosis.as_json() | repairs)
        else:
            self.say("\n".join(_lines(diagnosis)))
        for note in filter(None, (*diagnosis.notes, diagnosis.error)):
            self.warn(one_line(note))
        if diagnosis.violations or (options["check"] and diagnosis.findings):
            sys.exit(VIOLATED)
        if diagnosis.error:
            sys.exit(1)


def _repair(repo: Path, db: str) -> Json:
    from integrity.doctor.repairs import Repairs, repair

    repairs = Repairs()
    try:
        with_database(lambda: repair(repo, db, repairs))
    except SidegraphError as error:
        repairs.failed.append(str(error))
    return repairs.as_json()


def _repair_lines(repairs: Json) -> Iterator[str]:
    if not repairs:
        return
    yield from map(one_line, repairs["fixed"])
    yield from (one_line(f"Not repaired: {cause}") for cause in repairs["not_fixed"])
    yield from (one_line(f"What was replaced or removed is kept in {folder}") for folder in repairs["kept"])
    if not (repairs["fixed"] or repairs["not_fixed"]):
        yield "There was nothing that is safe to repair."
    yield ""


def _lines(diagnosis: Diagnosis) -> Iterator[str]:
    by_code = defaultdict(list)
    for finding in diagnosis.findings:
        by_code[finding.code].append(one_line(f"{finding.code}: {finding.path}: {finding.detail}"))
    skipped = defaultdict(list)
    for check, reason in diagnosis.skipped.items():
        skipped[reason].append(check)
    sections = {
        "Violations": [violation.line for violation in diagnosis.violations],
        "Problems": [f"{each.problem.severity}: {each.line}" for each in diagnosis.results if each.problem],
        "Findings": [line for code, lines in by_code.items() for line in _capped(code, lines)],
        "Not checked": [one_line(f"{', '.join(checks)}: {reason}") for reason, checks in skipped.items()],
    }
    for heading, lines in sections.items():
        if lines:
            yield from (heading, *(f"  {line}" for line in lines), "")
    counts = {
        "violation": len(diagnosis.violations),
        "problem": len(diagnosis.problems),
        "finding": len(diagnosis.findings),
    }
    found = ", ".join(counted(count, noun) for noun, count in counts.items() if count)
    verdict = found or ("The memory's health is unknown" if diagnosis.error else "Nothing is wrong")
    unchecked = f"; {counted(len(diagnosis.skipped), 'check')} did not run" if diagnosis.skipped else ""
    yield f"{verdict}{unchecked}."


def _capped(code: str, lines: list[str]) -> list[str]:
    more = len(lines) - _MOST_OF_ONE_CODE
    return (
        [*lines[:_MOST_OF_ONE_CODE], f"{code}: and {more:,} more, which --json lists"] if more > 0 else lines
    )
