from argparse import ArgumentParser
from typing import Any

from memory.actions import maintain
from memory.management import printing
from memory.management.base import RepositoryVerb
from memory.models import Repository


class Command(RepositoryVerb):
    help = "End a record that no longer holds and has no successor. Its file stays."
    example = 'sidegraph retire 01JB2Y5T7K3M9QWERTYASDFGHJ --reason "We left that gateway."'

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("id", metavar="ID")
        parser.add_argument("--reason", default="", metavar="TEXT", help="why it no longer holds")

    def run(self, repository: Repository, *, id: str, reason: str, **options: Any) -> None:
        self.say(
            printing.outcome(
                maintain.retire(repository, id, by=self.actor(repository), reason=reason), "Retired"
            )
        )
