import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from integrity.verify import command, verify
from memory.management.base import Verb, add_json_flag
from memory.store.layout import find_project


class Command(Verb):
    help = command.HELP
    example = command.EXAMPLE

    def add_arguments(self, parser: ArgumentParser) -> None:
        command.add_against_flag(parser)
        add_json_flag(parser, "the report")

    def handle(self, *args: Any, repo: Path, db: str, against: str | None, **options: Any) -> None:
        report = verify(find_project(repo, db), against)
        if status := command.show(report, self.say, self.warn, in_json=options["as_json"]):
            sys.exit(status)
