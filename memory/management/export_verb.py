"""What the verbs that export share: their flags, and saying what was written."""

import os
import sys
from argparse import ArgumentParser
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from memory.errors import InvalidInput, SidegraphError
from memory.exchange.exports import destination
from memory.exchange.exports.destination import Changes
from memory.exchange.exports.selection import Selection, select
from memory.management.base import RepositoryVerb
from memory.models import Repository
from memory.recall.text import counted, one_line
from memory.store.events import AUDIENCES

STANDARD_OUTPUT = "-"
# The exit status when an export is done but for files that someone edited.
INCOMPLETE = 2


def add_audience_flag(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--audience",
        type=str.lower,
        choices=AUDIENCES,
        default="team",
        help="who will read it: private holds everything, public only what is marked so (default: team)",
    )


def add_destination_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="list the changes, and write nothing")
    parser.add_argument(
        "--allow-removals",
        action="store_true",
        help=f"go on even if over {destination.MOST_REMOVED_PERCENT}%% of the last export's files would go",
    )


class ExportVerb(RepositoryVerb):
    def select(self, repository: Repository, audience: str) -> Selection:
        selection = select(repository, audience)
        self.warn_of_omissions(repository, selection.withheld, audience)
        return selection

    def warn_of_omissions(self, repository: Repository, withheld: int, audience: str) -> None:
        self.warn_of_damage(repository)
        if withheld:
            self.warn(f"Withheld from the {audience} audience: {counted(withheld, 'record')}.")

    def place(self, repository: Repository, out: str) -> Path:
        """`--out` as a path. Files inside the store would be read as records, and inside .git as git's."""
        if not out.strip():
            raise InvalidInput("There is no place to write to.", fix="Give --out PATH.")
        path = Path(out).expanduser()
        real = path.resolve()
        if real.is_relative_to(repository.store_path.resolve()) or ".git" in real.parts:
            raise InvalidInput(
                f"{path} is inside the store or git's folder.", fix="Give --out another place."
            )
        return path

    def write_folder(
        self, repository: Repository, files: Mapping[str, str], *, kind: str, out: str, **options: Any
    ) -> int:
        if out == STANDARD_OUTPUT:
            raise InvalidInput(f"The {kind} export is several files.", fix="Give --out a folder.")
        folder = self.place(repository, out)
        flags = {name: options[name] for name in ("dry_run", "allow_removals")}
        return self.report(destination.write_folder(folder, files, kind=kind, **flags), folder, **options)

    def write_file(self, repository: Repository, text: str, *, kind: str, out: str, **options: Any) -> int:
        if out == STANDARD_OUTPUT:
            self._print_exactly(text)
            return 0
        if out.endswith(("/", os.sep)):
            raise InvalidInput(
                f"The {kind} export is one file, not a folder.", fix="Give --out a file's name."
            )
        file = self.place(repository, out)
        changes = destination.write_file(file, text, kind=kind, dry_run=options["dry_run"])
        return self.report(changes, file, **options)

    def report(self, changes: Changes, out: Path, *, dry_run: bool, **options: Any) -> int:
        if options.get("as_json"):
            self.say_json({"out": str(out), "dry_run": dry_run, **asdict(changes)})
            return INCOMPLETE if changes.kept else 0
        groups = {"create": changes.created, "update": changes.updated, "remove": changes.removed}
        if dry_run:
            for action, paths in groups.items():
                for path in paths:
                    self.say(one_line(f"{action} {path}"))
        counts = [f"{len(paths):,} {action}d" for action, paths in groups.items() if paths]
        counts += [f"{len(changes.unchanged):,} unchanged"] if changes.unchanged else []
        opening = "Would export" if dry_run else "Exported"
        self.say(one_line(f"{opening} to {out}. Files: {', '.join(counts) or 'none'}."))
        for path, reason in changes.kept.items():
            self.warn(one_line(f"Left {path} alone: {reason}. Move it away, and export again."))
        return INCOMPLETE if changes.kept else 0

    def _print_exactly(self, text: str) -> None:
        """The bytes that a file would get, whatever the console's encoding. A terminal gets safe text."""
        if self.stdout.isatty():
            self.say(text.rstrip())
        elif buffer := getattr(self.stdout, "buffer", None):
            buffer.write(text.encode("utf-8", "backslashreplace"))
            buffer.flush()
        else:
            self.stdout.write(text, ending="")


class PeerExportVerb(ExportVerb):
    """The peer's exports exit with 2 on an error, and scripts count on that."""

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            super().handle(*args, **options)
        except SidegraphError as error:
            self.warn(f"sidegraph: {error}")
            sys.exit(2)
