"""`sidegraph verify`. Starting Django would take longer than the whole of a usual run."""

import json
import sys
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Callable
from functools import partial
from pathlib import Path

from integrity.verify import Report, verify
from memory.recall.text import counted, one_line
from memory.store.layout import find_project

HELP = "Check the store's files against the format's rules. Exits 2 on a violation, and 1 if it cannot check."
EXAMPLE = "sidegraph verify --against origin/main"
VIOLATED = 2


def add_against_flag(parser: ArgumentParser) -> None:
    about = "also fail on what was deleted or rewritten since this branch left REF"
    parser.add_argument("--against", metavar="REF", help=about)


def main(arguments: list[str]) -> int:
    """Raises SidegraphError."""
    parser = ArgumentParser(
        "sidegraph verify",
        description=HELP,
        epilog=f"example:\n  {EXAMPLE}",
        formatter_class=RawDescriptionHelpFormatter,
    )
    add_against_flag(parser)
    parser.add_argument("--json", action="store_true", dest="as_json", help="print the report as JSON")
    here = "any folder of the repository (default: this one)"
    parser.add_argument("--repo", type=Path, default=Path(), metavar="PATH", help=here)
    parser.add_argument("--db", default="", metavar="DIR", help="the store (default: .sidegraph)")
    options = parser.parse_args(arguments)
    report = verify(find_project(options.repo, options.db), options.against)
    return show(report, print, partial(print, file=sys.stderr), in_json=options.as_json)


def show(report: Report, say: Callable[[str], None], warn: Callable[[str], None], *, in_json: bool) -> int:
    """Print a report, and return the exit status."""
    if in_json:
        text = json.dumps(report.as_json(), indent=2)
    else:
        count = len(report.violations)
        verdict = f"{counted(count, 'violation')}." if count else "The store is clean."
        text = "\n".join((*(each.line for each in report.violations), verdict))
    for note in report.notes:
        warn(one_line(note))
    say(text)
    return VIOLATED if report.violations else 0
