import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from memory.management.base import Verb
from memory.store import merge_driver


class Command(Verb):
    help = merge_driver.HELP
    example = merge_driver.EXAMPLE

    def add_arguments(self, parser: ArgumentParser) -> None:
        merge_driver.add_arguments(parser)

    def handle(self, *args: Any, base: Path, ours: Path, theirs: Path, path: str, **options: Any) -> None:
        if status := merge_driver.merge_file(base, ours, theirs, path):
            sys.exit(status)
