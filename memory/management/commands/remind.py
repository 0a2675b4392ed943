from argparse import ArgumentParser
from typing import Any

from memory.actions import reminders
from memory.management import printing
from memory.management.base import RepositoryVerb
from memory.models import Repository


class Command(RepositoryVerb):
    help = "Set the day on which a record enters the review queue, to be looked at again."
    example = 'sidegraph remind 01JB2Y5T7K3M9QWERTYASDFGHJ 3 months --reason "The old API is gone by then."'

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("id", metavar="ID")
        parser.add_argument(
            "when", nargs="+", metavar="WHEN", help="a date, a span such as `6 weeks`, or `never`"
        )
        parser.add_argument("--reason", default="", metavar="TEXT", help="what to check then")

    def run(self, repository: Repository, *, id: str, when: list[str], reason: str, **options: Any) -> None:
        outcome = reminders.remind(repository, id, " ".join(when), by=self.actor(repository), reason=reason)
        self.say(
            printing.outcome(outcome, "Set the reminder of" if outcome.notes else "Cleared the reminder of")
        )
