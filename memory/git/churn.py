"""How often each file has changed lately."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from memory.git.history import shallow_commits
from memory.git.runner import GitTimeout, run

DAYS = 365
MOST_COMMITS = 5000
PATIENCE_SECONDS = 60.0
# Telling renames by content costs the square of the files added and removed; exact ones are always found.
_OPTIONS = ("-z", "--format=/%H %ct", "--name-status", "--relative", "--find-renames", "-l200", "--no-merges")


class Churn(NamedTuple):
    changes: dict[str, int]  # By today's path, with those under its earlier names.
    commits: int
    since: int  # The time of the oldest commit counted.
    # Why less than the year was counted: "shallow", "many" (commits) or "slow". Empty if it all was.
    cut: str


def churn(root: Path, head: str, *, exclude: str = "") -> Churn:
    """The year before `head`, and not before today, so that the answer holds for as long as `head` does."""
    newest = int(run(root, "log", "--max-count=1", "--format=%ct", revisions=[head]) or 0)
    since = [f"--max-age={newest - DAYS * 86400}"] if newest > DAYS * 86400 else []
    options, cut = (
        (*_OPTIONS, *since, "--date-order", "--full-history", f"--max-count={MOST_COMMITS + 1}"),
        "",
    )
    try:
        output = run(root, "log", *options, revisions=[head], exclude=exclude, timeout=PATIENCE_SECONDS)
    except GitTimeout as late:
        output, cut = late.output[: late.output.rfind(b"\0/") + 1], "slow"
    edges, changes, commits, oldest = shallow_commits(root), Counter[str](), 0, newest
    today: dict[str, str] = {}
    for commit, time, files in _commits(output):
        if commit in edges:  # It only seems to add every file.
            cut = "shallow"
        elif commits == MOST_COMMITS:
            cut = "many"
        else:
            commits, oldest = commits + 1, min(oldest, time)
            renamed = {before: today.get(after, after) for before, after in files}
            changes.update(today.get(after, after) for _, after in files)
            today |= renamed
    return Churn(dict(changes), commits, oldest, cut)


def _commits(output: bytes) -> Iterator[tuple[str, int, list[tuple[str, str]]]]:
    """Each with its time, and each file's path before and after. No path starts with a slash."""
    for block in os.fsdecode(b"\0" + output).split("\0/")[1:]:
        header, *rest = block.removesuffix("\0").split("\0")
        commit, _, time = header.partition(" ")
        fields, files = iter(rest), []
        for status in fields:
            before = next(fields, "")
            files.append((before, next(fields, "") if status.strip().startswith("R") else before))
        yield commit, int(time or 0), files
