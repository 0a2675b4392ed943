from argparse import ArgumentParser
from typing import Any

from memory.actions.pin import pin
from memory.management.base import RepositoryVerb
from memory.models import Repository
from memory.recall.text import counted, one_line


class Command(RepositoryVerb):
    help = "Write the places that anchors were followed to into the store, for tools that do not follow code."
    example = "sidegraph pin --dry-run"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--dry-run", action="store_true", help="say what would be written")

    def run(self, repository: Repository, *, dry_run: bool, **options: Any) -> None:
        pins = pin(repository, by=self.actor(repository), dry_run=dry_run)
        for pinned in pins:
            self.say(one_line(f"{pinned.source} -> {pinned.destination}"))
        self.say(f"{'Would pin' if dry_run else 'Pinned'} {counted(len(pins), 'anchor')}.")
