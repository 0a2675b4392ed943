import difflib
import sys
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from typing import Any

from memory import limits
from memory.errors import InvalidInput, SidegraphError
from memory.exchange.documents import profiles
from memory.exchange.exports import adrs, destination
from memory.exchange.exports.selection import Selection, select
from memory.management.base import RepositoryVerb, add_json_flag
from memory.models import Repository
from memory.store import encoding, events
from memory.store.encoding import Damaged, Json

_FAILED = 2


class Command(RepositoryVerb):
    help = "Show how a folder of ADRs would change to hold the decisions. With --write, change it."
    example = "sidegraph export-adr --out docs/decision-log --write"

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add(
            "--profile",
            default="",
            metavar="NAME",
            help=f"sets the default folder: {', '.join(profiles.PROFILES)}",
        )
        add(
            "--out",
            type=Path,
            metavar="DIR",
            help="a new or empty folder, or an earlier export (default: docs/adr)",
        )
        add(
            "--template",
            type=Path,
            metavar="FILE",
            help="a body with $title, $context, $choice, $rejected and $consequences",
        )
        add(
            "--filename",
            default=adrs.FILENAME,
            metavar="PATTERN",
            help="of {id}, {slug}, {date} and {number:04d}",
        )
        add(
            "--audience",
            default="team",
            type=str.lower,
            choices=events.AUDIENCES,
            help="whom it is for (default: team)",
        )
        add("--allow-removals", action="store_true", help="go on even if over 30%% of the files would go")
        add("--write", action="store_true", help="make the changes")
        add_json_flag(parser, "the changes")

    def handle(self, *args: Any, **options: Any) -> None:
        self._has_begun = False
        try:
            super().handle(*args, **options)
        except SidegraphError as error:
            if options["as_json"]:
                failure = {"error": str(error), "applied": False, "partial_write_possible": self._has_begun}
                self.say_json(_answer(options["write"], [], [], {}) | failure)
            else:
                self.warn(f"sidegraph: {error}")
            sys.exit(_FAILED)

    def run(self, repository: Repository, *, out: Path | None, write: bool, **options: Any) -> int | None:
        usual = repository.root_path / profiles.named(options["profile"]).export_folder
        folder = out.absolute() if out else usual
        if folder.resolve().is_relative_to(repository.store_path.resolve()):
            raise InvalidInput(f"{folder} is inside the store.", fix="Give --out another folder.")
        template, selection = _template(options["template"]), select(repository, options["audience"])
        files = adrs.files(selection, filename=options["filename"], template=template)
        ids = {path: uid for uid, path in adrs.paths_of(selection, options["filename"]).items()}
        how = {"kind": "adr", "allow_removals": options["allow_removals"]}
        planned = destination.write_folder(folder, files, dry_run=True, **how)
        changes = _changes(folder, files, planned, ids | {adrs.INDEX: "@index"})
        if write:
            self._has_begun = True
            destination.write_folder(folder, files, **how)
        warnings = [f"{path} was left alone: {cause}." for path, cause in planned.kept.items()]
        answer = _answer(write, changes, warnings, _advisories(selection))
        if options["as_json"]:
            self.say_json(answer)
        else:
            self._print(answer, folder)
        return _FAILED if planned.kept else None

    def _print(self, answer: Json, folder: Path) -> None:
        for change in answer["changes"]:
            if change["action"] != "unchanged":
                self.say(f"{change['action']}: {change['path']}")
            if change["diff"] and not answer["applied"]:
                self.say(change["diff"])
        for warning in answer["warnings"]:
            self.warn(warning)
        counts = ", ".join(f"{action} {count:,}" for action, count in answer["summary"].items())
        closing = "" if answer["applied"] else " Nothing was written; add --write."
        self.say(f"{folder}: {counts}.{closing}")


def _template(file: Path | None) -> str:
    if file is None:
        return ""
    try:
        content = encoding.read_bytes(file)
        if not content or len(content) > limits.TEXT_BYTES:
            raise Damaged(f"it is empty, or larger than the limit of {limits.TEXT_BYTES // 1024} KB")
        return encoding.decode(content)
    except Damaged as damage:
        raise InvalidInput(f"The template {file} cannot be used: {damage}.") from None


def _changes(
    folder: Path, files: dict[str, str], planned: destination.Changes, ids: dict[str, str]
) -> list[Json]:
    actions = {
        **dict.fromkeys(planned.created, "add"),
        **dict.fromkeys(planned.updated, "update"),
        **dict.fromkeys(planned.removed, "remove"),
        **dict.fromkeys(planned.unchanged, "unchanged"),
        **dict.fromkeys(planned.kept, "conflict"),
    }
    changes = []
    for path, action in sorted(actions.items()):
        diff = ""
        if action in ("add", "update", "remove"):
            old = "" if action == "add" else (folder / path).read_text("utf-8-sig", "replace")
            sides = (text.splitlines(keepends=True) for text in (old, files.get(path, "")))
            names = ("/dev/null" if action == "add" else path, "/dev/null" if action == "remove" else path)
            diff = "".join(difflib.unified_diff(next(sides), next(sides), *names))
        told = {"diff": diff, "message": planned.kept.get(path)}
        changes.append({"path": path, "record_id": ids.get(path), "action": action, **told})
    return changes


def _advisories(selection: Selection) -> Json:
    """The decisions in force that a reader should not take at their word."""
    return {
        record["id"]: {"state": record["flags"][0], "reason": f"it is {' and '.join(record['flags'])}"}
        for record in selection.decisions
        if record["flags"] and record["status"] == "accepted"
    }


def _answer(write: bool, changes: list[Json], warnings: list[str], advisories: Json) -> Json:
    return {
        "mode": "write" if write else "preview",
        "changes": changes,
        "warnings": warnings,
        "advisories": advisories,
        "summary": dict(sorted(Counter(change["action"] for change in changes).items())),
        "applied": write,
        "partial_write_possible": False,
    }
