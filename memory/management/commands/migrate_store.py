from argparse import ArgumentParser
from typing import Any

from memory.management.base import Verb


class Command(Verb):
    help = "The peer's command that packs a store into shards. It is not needed here, and changes nothing."
    example = "sidegraph migrate"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--shards", choices=("16", "64", "256"), help="has no effect")
        for flag in ("--dry-run", "--any-branch"):
            parser.add_argument(flag, action="store_true", help="has no effect")

    def handle(self, *args: Any, **options: Any) -> None:
        self.say(
            "No migration is needed: loose, archived and sharded stores are all read as they are. "
            "Nothing was changed.\n"
            "`sidegraph compact` packs old records. `manage.py migrate` migrates a site's database."
        )
