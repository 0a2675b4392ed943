from argparse import ArgumentParser
from typing import Any

from memory.management import printing
from memory.management.base import RepositoryVerb, add_json_flag
from memory.models import Repository
from memory.recall import records
from memory.store import schema


class Command(RepositoryVerb):
    help = "List the decisions and facts, oldest first."
    example = "sidegraph list --status proposed"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--status",
            action="append",
            default=[],
            type=str.lower,
            choices=schema.STATUSES,
            help="default: every one",
        )
        add_json_flag(parser, "an array of record objects")

    def run(self, repository: Repository, *, status: list[str], as_json: bool, **options: Any) -> None:
        found = records.record_objects(records.list_records(repository, statuses=status))
        if as_json:
            self.say_json(found)
        elif found:
            self.say("\n".join(map(printing.row, found)))
        else:
            self.warn(
                "No record has that status." if status else "No records yet. `sidegraph add` writes one."
            )
        self.warn_of_damage(repository)
