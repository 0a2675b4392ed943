from argparse import ArgumentParser
from typing import Any

from memory.management import printing
from memory.management.arguments import add_window_flags
from memory.management.base import RepositoryVerb, add_json_flag
from memory.models import Repository
from memory.recall.past import changes
from memory.recall.window import Window, closing_lines


class Command(RepositoryVerb):
    help = "List the records that were added, accepted, ended, confirmed or flagged since a date or a commit."
    example = "sidegraph changes v2.1"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("since", metavar="TIME", help="a commit, a tag, a date, or `2 weeks ago`")
        add_window_flags(parser, "records", 50)
        add_json_flag(parser, "`results`, `counts` and `completeness`")

    def run(
        self, repository: Repository, *, since: str, limit: int, offset: int, as_json: bool, **_: Any
    ) -> None:
        answer = changes.since(repository, since, Window(limit or None, offset))
        if as_json:
            self.say_json(answer)
            return
        rows = [f"{', '.join(each['changes']):<12}  {printing.row(each)}" for each in answer["results"]]
        counts = ", ".join(f"{count:,} {change}" for change, count in answer["counts"].items())
        summary = f"Since {answer['since']['time'][:16]}: {counts or 'no change'}."
        self.say("\n".join(filter(None, (*rows, summary, *closing_lines(answer["completeness"])))))
