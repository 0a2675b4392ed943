import os
import threading
from argparse import ArgumentParser
from contextlib import suppress
from pathlib import Path
from typing import Any

from memory import system
from memory.errors import LockHeld, SidegraphError
from memory.git import settings, tracking
from memory.git.layout import find_layout
from memory.management.base import Verb
from memory.recall import trailers
from memory.sync import freshness
from memory.sync.database import with_database

DEADLINE_SECONDS = 5.0


class Command(Verb):
    help = "Suggest Sidegraph-Decision trailers, as comments in the message that git is about to show."
    example = 'sidegraph prepare-commit-msg "$@"'

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="the commit message")
        parser.add_argument(
            "source", nargs="?", metavar="SOURCE", help="nothing is added unless empty or `template`"
        )
        parser.add_argument("sha", nargs="?", metavar="SHA", help="ignored")

    def handle(self, *args: Any, repo: Path, db: str, file: Path, source: str | None, **options: Any) -> None:
        # The pre-commit framework passes the source in a variable. git says `:` when no editor will open.
        source = source or os.environ.get("PRE_COMMIT_COMMIT_MSG_SOURCE")
        if (source and source != "template") or os.environ.get("GIT_EDITOR") == ":":
            return
        # A sync can be ended at any point, and a commit must not wait for a long one.
        deadline = threading.Timer(DEADLINE_SECONDS, os._exit, [0])
        deadline.start()
        try:
            titles = with_database(lambda: _candidates(repo, db))
        except SidegraphError:
            return  # Such as a branch with no store, which is no reason to speak at every commit.
        finally:
            deadline.cancel()
        message = file.read_bytes()
        if (prepared := trailers.with_suggestions(message, titles, settings.read(repo))) != message:
            system.replace_file(file, prepared)


def _candidates(folder: Path, store: str) -> dict[str, str]:
    repository = freshness.open_repository(folder, store=store)
    layout = find_layout(repository.root_path)
    if layout is None:
        return {}
    # While another process holds the store, the mirror is good enough as it is.
    with suppress(LockHeld), system.locked(repository.store_path, patience=0):
        freshness.catch_up(repository)
    return trailers.candidates(repository, tracking.staged(repository.root_path, layout))
