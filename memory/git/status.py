"""Which files of a folder git has not been given, and which it is told to leave out."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from memory.git.layout import Layout
from memory.git.runner import GitError, Process, fields

_OPTIONS = ("--porcelain=v1", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching")


class Unstaged(NamedTuple):
    """Paths from the top of the work tree. A file that is staged as it stands is in none of these."""

    new: list[str]
    modified: list[str]
    deleted: list[str]
    ignored: list[str]


class IgnoreRule(NamedTuple):
    file: Path
    line: int
    pattern: str


def literal_pattern(path: str) -> str:
    """A pattern for an ignore or attributes file that matches this path alone."""
    return re.sub(r"[\\*?\[ ]", r"\\\g<0>", path)


def index_file(layout: Layout) -> Path:
    """`git commit -a` stages into an index of its own, and names it to its hooks."""
    named = Path(os.path.realpath(layout.top / os.environ.get("GIT_INDEX_FILE", "")))
    return named if named.parent == layout.git_dir and named.is_file() else layout.git_dir / "index"


def unstaged(layout: Layout, folder: str, *, config: dict[str, str], timeout: float) -> Unstaged:
    variables = {"GIT_INDEX_FILE": str(index_file(layout))}
    status = Process(layout.top, "status", *_OPTIONS, paths=[folder], config=config, variables=variables)
    found = Unstaged([], [], [], [])
    for entry in fields(status.output(timeout=timeout)):
        code, path = entry[:2], entry[3:]
        if code == "!!":
            found.ignored.append(path)
        elif code[1] == " " or "U" in code or code in ("AA", "DD"):
            continue  # Being committed now, or part of a merge that is not finished.
        elif code[1] == "D":
            found.deleted.append(path)
        else:
            (found.new if code == "??" or "A" in code else found.modified).append(path)
    return found


def ignore_rules(top: Path, paths: Sequence[str], *, timeout: float) -> dict[str, IgnoreRule]:
    """The rule that would keep each path out of git if it were new. The files need not exist."""
    options = ("--stdin", "-z", "--verbose", "--no-index")
    # This command takes no globs, and refuses to be told so. `./` keeps a name from reading as magic.
    variables = {"GIT_NOGLOB_PATHSPECS": "0"}
    process = Process(top, "check-ignore", *options, config={}, piped=True, variables=variables)
    try:
        output = process.output(timeout=timeout, given=os.fsencode("".join(f"./{path}\0" for path in paths)))
    except GitError as error:
        if error.status != 1:
            raise
        return {}
    rows = zip(*[iter(fields(output))] * 4, strict=True)
    return {
        path.removeprefix("./"): IgnoreRule(top / source, int(line), pattern)
        for source, line, pattern, path in rows
        if not pattern.startswith("!")
    }
