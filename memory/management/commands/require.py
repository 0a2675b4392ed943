from argparse import ArgumentParser
from typing import Any

from memory.management.base import Verb


class Command(Verb):
    help = "The peer's command that locks its older releases out. It is not needed here, and changes nothing."
    example = "sidegraph require --sidegraph 0.18.0"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--sidegraph", required=True, metavar="X.Y.Z", help="has no effect")

    def handle(self, *args: Any, **options: Any) -> None:
        self.say(
            "No version floor is needed: records are written in the format that the peer's releases share. "
            "Nothing was changed.\n"
            "To lock older releases of the peer out of this store, run the peer's own command."
        )
