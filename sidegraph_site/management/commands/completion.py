from argparse import ArgumentParser
from typing import Any

from memory.management.base import Verb
from sidegraph_site.completion import SHELLS
from sidegraph_site.completion.levels import levels


class Command(Verb):
    help = "Print a script that completes verbs, flags and choices. Save it again after an upgrade."
    example = "sidegraph completion fish > ~/.config/fish/completions/sidegraph.fish"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("shell", choices=SHELLS, help="the shell that will load it")

    def handle(self, *args: Any, shell: str, **options: Any) -> None:
        self.stdout.write(SHELLS[shell](levels()))
