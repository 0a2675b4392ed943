from argparse import ArgumentParser
from typing import Any

from memory.management.base import RepositoryVerb
from memory.models import Repository
from memory.recall.impact import wording
from memory.recall.impact.report import impact
from memory.recall.impact.sarif import as_sarif
from memory.recall.text import counted

_FAILED = 2


class Command(RepositoryVerb):
    help = "Show the records on the code that a diff changes or deletes, and the constraints on its callers."
    example = "sidegraph impact origin/main...HEAD --check"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "span",
            nargs="?",
            default="",
            metavar="RANGE",
            help="BASE..HEAD, COMMIT^!, or BASE to the working tree (default: the default branch to it)",
        )
        output = parser.add_mutually_exclusive_group()
        output.add_argument(
            "--format",
            choices=("text", "json", "markdown", "sarif"),
            default="text",
            help="markdown is for a comment on a pull request (default: text)",
        )
        output.add_argument(
            "--json", action="store_const", const="json", dest="format", help="as --format json"
        )
        parser.add_argument(
            "--check",
            action="store_true",
            help=f"exit with {_FAILED} if no person confirmed a touched constraint, or that is unknown",
        )

    def run(self, repository: Repository, *, span: str, format: str, check: bool, **options: Any) -> int:
        report = impact(repository, span)
        if format in ("json", "sarif"):
            self.say_json(as_sarif(report) if format == "sarif" else report)
        else:
            self.say(
                wording.as_markdown(report) if format == "markdown" else "\n".join(wording.as_lines(report))
            )
        self.warn_of_damage(repository)
        if not check:
            return 0
        if waiting := report["unconfirmed"]:
            self.warn(
                f"The check failed: no person has confirmed {counted(len(waiting), 'touched constraint')}."
            )
        elif reason := report["completeness"]["reason"]:
            self.warn(f"The check failed, because the answer is not complete. {reason}")
        return _FAILED if waiting or not report["completeness"]["complete"] else 0
