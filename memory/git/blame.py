"""Which commit last changed each line of a file."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from memory.git.runner import GitError, Process, run

# A line of the file starts with a tab, so it cannot be taken for a header.
_HEADER = re.compile(rb"^([0-9a-f]{40,64}) \d+ (\d+) (\d+)$", re.MULTILINE)


class Hunk(NamedTuple):
    start: int
    end: int
    commit: str  # All zeros for lines that are not committed.


class Commit(NamedTuple):
    date: str
    message: str


def hunks(file: Path, lines: tuple[int, int] | None) -> list[Hunk]:
    limits = [f"-L{lines[0]},{lines[1]}"] if lines else []
    # This command takes one plain path, and no pathspec.
    options = ("--porcelain", "--no-textconv", *limits, "--", f"./{file.name}")
    try:
        output = run(file.parent, "blame", *options)
    except GitError as error:
        # People set `blame.ignoreRevsFile` for all their repositories, and git fails in one that lacks it.
        if "object name" not in error.transcript:
            raise
        output = run(file.parent, "blame", "--no-ignore-revs-file", *options)
    found: list[Hunk] = []
    for commit, first, count in _HEADER.findall(output):
        hunk = Hunk(int(first), int(first) + int(count) - 1, commit.decode())
        if found and found[-1].commit == hunk.commit:
            hunk = hunk._replace(start=found.pop().start)
        found.append(hunk)
    return found


def commits(folder: Path, ids: Collection[str]) -> dict[str, Commit]:
    if not ids:
        return {}
    process = Process(folder, "log", "--no-walk", "--stdin", "-z", "--format=%H%n%aI%n%B", piped=True)
    output = process.output(given="".join(f"{commit}\n" for commit in ids).encode())
    rows = (entry.split("\n", 2) for entry in output.decode(errors="replace").split("\0")[:-1])
    return {commit: Commit(date, message) for commit, date, message in rows}
