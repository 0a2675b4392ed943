from argparse import ArgumentParser
from typing import Any

from memory.actions import disputes
from memory.errors import InvalidInput
from memory.management import printing
from memory.management.arguments import add_window_flags
from memory.management.base import RepositoryVerb, add_json_flag
from memory.models import Repository
from memory.recall import suggestions
from memory.recall.text import one_line
from memory.recall.window import Window, closing_lines
from memory.store.encoding import Json


class Command(RepositoryVerb):
    help = (
        "Flag a record as wrong, or two as contradicting: they are served marked, and wait for a person. "
        "With no id, list the records on the same code that may repeat or contradict each other."
    )
    example = 'sidegraph flag 01JB2Y5T7K3M9QWERTYASDFGHJ --reason "The limit is 50 since March."'

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("id", nargs="?", default="", metavar="ID")
        parser.add_argument(
            "other", nargs="?", default="", metavar="OTHER", help="the record that it contradicts"
        )
        parser.add_argument("--reason", default="", metavar="TEXT", help="what is wrong; needed to flag")
        parser.add_argument(
            "--dismiss", action="store_true", help="at a terminal: the flags, or the suggestion, are mistaken"
        )
        add_window_flags(parser, "pairs", 25)
        add_json_flag(parser, "the suggestions")

    def run(self, repository: Repository, *, id: str, other: str, reason: str, **options: Any) -> None:
        if id and options["dismiss"]:
            outcome = disputes.dismiss(repository, id, by=self.actor(repository), other=other, reason=reason)
            self.say(printing.outcome(outcome, "Let stand"))
        elif id:
            outcome = disputes.flag(
                repository, id, by=self.actor(repository), reason=reason, contradicts=other
            )
            self.say(printing.outcome(outcome, "Flagged"))
        elif reason or options["dismiss"]:
            raise InvalidInput("No record is named.", fix="Give its id.")
        else:
            answer = suggestions.listed(repository, Window(options["limit"] or None, options["offset"]))
            if options["as_json"]:
                self.say_json(answer)
                return
            blocks = [*map(_pair, answer["results"]), *closing_lines(answer["completeness"])]
            self.say(
                "\n\n".join(filter(None, blocks)) or "No two records on the same code look alike or opposed."
            )


def _pair(pair: Json) -> str:
    heading = one_line(f"Likely {pair['kind']} on {pair['place']}: {pair['why']}")
    return "\n  ".join((heading, *map(printing.row, pair["records"])))
