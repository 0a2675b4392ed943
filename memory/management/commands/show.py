from argparse import ArgumentParser
from typing import Any

from memory.management import printing
from memory.management.base import RepositoryVerb, add_json_flag
from memory.models import Repository
from memory.recall import records


class Command(RepositoryVerb):
    help = "Show one record: its text, its history, where its code went, and how that code changed."
    example = "sidegraph show 01JB2Y5T7K3M9QWERTYASDFGHJ"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("id", metavar="ID")
        add_json_flag(parser, "its record object")

    def run(self, repository: Repository, *, id: str, as_json: bool, **options: Any) -> None:
        record = records.show(repository, id)
        if as_json:
            self.say_json(record)
        else:
            self.say(printing.in_full(record))
