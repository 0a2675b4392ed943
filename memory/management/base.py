"""What all verbs share: finding the repository, output that is safe for a terminal, and exit statuses."""

import json
import os
import sys
from argparse import SUPPRESS, ArgumentParser, RawDescriptionHelpFormatter
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from memory.git.files import user_name
from memory.models import Repository
from memory.recall import records
from memory.recall.refs import Ref
from memory.recall.text import as_json, counted, one_line, printable
from memory.store.encoding import Json
from memory.store.events import Actor
from memory.sync import freshness
from memory.sync.database import with_database

_MOST_PROBLEMS = 20


class Verb(BaseCommand):
    example = ""
    requires_system_checks = []
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath"),
        *("--traceback", "--no-color", "--force-color"),
    }

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(
            prog_name,
            subcommand,
            epilog=f"example:\n  {self.example}",
            formatter_class=RawDescriptionHelpFormatter,
        )
        here = "any folder of the repository (default: this one)"
        parser.add_argument("--repo", type=Path, default=Path(), metavar="PATH", help=here)
        parser.add_argument("--db", default="", metavar="DIR", help="the store (default: .sidegraph)")
        parser.add_argument("--graph", default="", help=SUPPRESS)
        return parser

    def execute(self, *args: Any, **options: Any) -> Any:
        if options.get("graph"):
            os.environ["SIDEGRAPH_GRAPH"] = str(Path(options["graph"]).absolute())
        return super().execute(*args, **options | {"repo": Path(options["repo"])})

    def say(self, text: str) -> None:
        self.stdout.write(printable(text))

    def warn(self, text: str) -> None:
        self.stderr.write(printable(text), style_func=str)

    def is_at_terminal(self) -> bool:
        """Agents and scripts run commands too, but not with a terminal at both ends."""
        return all(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stdout))

    def say_json(self, value: object) -> None:
        is_utf8 = (getattr(self.stdout, "encoding", None) or "utf-8").lower().replace("-", "") == "utf8"
        self.stdout.write(as_json(value, indent=2) if is_utf8 else json.dumps(value, indent=2))

    def warn_of(self, problems: list[Json]) -> None:
        for problem in problems[:_MOST_PROBLEMS]:
            self.warn(one_line(f"Left out {problem['path']}: {problem['cause']}."))
        if more := problems[_MOST_PROBLEMS:]:
            self.warn(f"And {counted(len(more), 'more problem')}; `sidegraph sync --json` lists all.")


class RepositoryVerb(Verb):
    def handle(self, *args: Any, repo: Path, db: str, **options: Any) -> None:
        self.folder = repo.resolve()
        if status := with_database(lambda: self.run(self.open(repo, db), **options)):
            sys.exit(status)

    def open(self, folder: Path, store: str) -> Repository:
        return freshness.open_repository(folder, store=store)

    def run(self, repository: Repository, *args: Any, **options: Any) -> int | None:
        """Do the work, and return an exit status if it is not 0."""
        raise NotImplementedError

    def actor(self, repository: Repository) -> Actor:
        at_terminal = self.is_at_terminal()
        return Actor(user_name(repository.root_path), "terminal" if at_terminal else "script", at_terminal)

    def ref(self, repository: Repository, text: str) -> Ref:
        """A path means what it means to the shell, if that exists; else it is from the root."""
        ref = Ref.read(text)
        if (
            ref.path
            and self.folder != repository.root_path
            and os.path.lexists(self.folder / ref.path.partition(":")[0])
        ):
            return ref._replace(path=os.path.normpath(self.folder / ref.path))
        return ref

    def warn_of_damage(self, repository: Repository) -> None:
        self.warn_of(records.problems(repository))


def add_json_flag(parser: ArgumentParser, what: str) -> None:
    parser.add_argument("--json", action="store_true", dest="as_json", help=f"print {what} as JSON")
