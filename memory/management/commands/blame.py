import re
from argparse import ArgumentParser
from typing import Any

from memory.errors import InvalidInput
from memory.management.base import RepositoryVerb, add_json_flag
from memory.models import Repository
from memory.recall.blame import blame
from memory.recall.text import counted, echo, one_line
from memory.store.encoding import Json


class Command(RepositoryVerb):
    help = "Show the commit behind each line of a file, and the records that it names or that date from it."
    example = "sidegraph blame shop/payments.py --range 10,42"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", help="a path from the current folder")
        parser.add_argument("--range", dest="lines", metavar="A,B", help="only the lines from A to B")
        add_json_flag(parser, "the hunks")

    def run(
        self, repository: Repository, *, file: str, lines: str | None, as_json: bool, **options: Any
    ) -> None:
        report = blame(repository, self.folder / file, None if lines is None else _range(lines))
        if as_json:
            self.say_json({"file": file, **report})
        else:
            self.say(one_line(file))
            for hunk in report["hunks"]:
                self.say(_row(hunk))
            if report["omitted"]:
                self.say(f"And {counted(report['omitted'], 'more hunk')}; narrow it with --range.")
        if any(hunk["history_cut"] for hunk in report["hunks"]):
            self.warn(
                "This clone is shallow, so some lines' commits are unknown. Run `git fetch --unshallow`."
            )
        self.warn_of_damage(repository)


def _range(text: str) -> tuple[int, int]:
    found = re.fullmatch(r" *([0-9]{1,9}) *, *([0-9]{1,9}) *", text)
    first, last = sorted(map(int, found.groups())) if found else (0, 0)
    if not first:
        raise InvalidInput(f"--range is `{echo(text)}`.", fix="Give two line numbers from 1, such as 10,42.")
    return first, last


def _row(hunk: Json) -> str:
    lines = f"{hunk['start']}-{hunk['end']}" if hunk["end"] > hunk["start"] else hunk["start"]
    nothing = "(unknown: the history is cut here)" if hunk["history_cut"] else "(no record)"
    about = "; ".join(map(_record, hunk["records"])) or nothing
    return f"  {lines}\t{hunk['sha'][:12]}\t{hunk['date'] or 'not committed'}\t{about}"


def _record(record: Json) -> str:
    if not record["resolved"]:
        state = "unresolved"
    elif record["superseded_by"]:
        state = f"superseded by {record['superseded_by']}"
    else:
        state = record["kind"] if record["status"] == "accepted" else f"{record['status']} {record['kind']}"
    return f"{record['id']} ({state}): {record['label']}".removesuffix(": ")
