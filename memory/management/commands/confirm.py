from argparse import ArgumentParser
from typing import Any

from memory.actions import maintain
from memory.management import printing
from memory.management.base import RepositoryVerb
from memory.models import Repository


class Command(RepositoryVerb):
    help = "Say that a record is still true of its code as it is now. This clears its drift."
    example = 'sidegraph confirm 01JB2Y5T7K3M9QWERTYASDFGHJ --reason "Only the logging changed."'

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("id", metavar="ID")
        parser.add_argument("--reason", default="", metavar="TEXT", help="why it still holds")
        parser.add_argument(
            "--url-digest", default="", metavar="DIGEST", help="for a fact about a URL: the page now"
        )

    def run(self, repository: Repository, *, id: str, reason: str, url_digest: str, **options: Any) -> None:
        outcome = maintain.confirm(
            repository, id, by=self.actor(repository), reason=reason, url_digest=url_digest
        )
        self.say(printing.outcome(outcome, "Confirmed"))
