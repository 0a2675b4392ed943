from argparse import ArgumentParser
from typing import Any

from memory.management.arguments import add_window_flags
from memory.management.base import RepositoryVerb, add_json_flag
from memory.models import Repository
from memory.recall.orientation.overview import as_lines, overview
from memory.recall.window import Window


class Command(RepositoryVerb):
    help = "Show which files belong together, and which symbols the code leans on most."
    example = "sidegraph orient shop --level 2"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "within", nargs="?", default="", metavar="WHERE", help="a path, or the id of a community to open"
        )
        parser.add_argument("--level", type=int, choices=(1, 2, 3), help="1 is the coarsest, and the default")
        add_window_flags(parser, "communities", 25)
        add_json_flag(parser, "the answer")

    def run(
        self, repository: Repository, *, within: str, level: int | None, as_json: bool, **options: Any
    ) -> None:
        window = Window(options["limit"] or None, options["offset"])
        answer = overview(repository, window, level=level, within=self.ref(repository, within).path)
        if as_json:
            self.say_json(answer)
        else:
            self.say("\n".join(as_lines(answer)))
