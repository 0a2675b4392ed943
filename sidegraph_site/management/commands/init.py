from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from memory.actions import upkeep
from memory.management.base import RepositoryVerb
from memory.management.commands.refresh import refresh_or_queue, summary
from memory.models import Repository
from memory.recall import records
from memory.recall.text import counted


class Command(RepositoryVerb):
    help = "Create the store, if there is none, and build the code graph. Safe to run again."
    example = "sidegraph init"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--no-hooks", action="store_true", help="install no git hooks")
        parser.add_argument("--no-settings", action="store_true", help="write no agent host's settings")

    def open(self, folder: Path, store: str) -> Repository:
        repository, self.is_new = upkeep.initialise(folder, store=store)
        return repository

    def run(self, repository: Repository, **options: Any) -> None:
        report = refresh_or_queue(repository)
        if self.is_new:
            self.say(f"Created {repository.store}. Commit it, so that your team shares it.")
        else:
            upkeep.sync(repository)
            self.say(f"Opened {repository.store}: {counted(records.rows(repository).count(), 'record')}.")
        self.say(summary(report))
        self.say("Agents connect by running `sidegraph mcp`. You review with `sidegraph serve`.")
        self.warn_of_damage(repository)
