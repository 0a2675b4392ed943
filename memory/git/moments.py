"""Where a commit stands in time, and how far the checkout has come since."""

import re
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from memory.git.layout import find_layout
from memory.git.runner import GitError, GitTimeout, as_text, fields, run


class Distance(NamedTuple):
    commits: int
    is_ancestor: bool  # False after a rebase or an amend.
    files: list[str]  # Changed since, committed or not.


def commit_and_time(root: Path, revision: str) -> tuple[str, datetime] | None:
    """None unless the name means exactly one commit."""
    if not re.fullmatch(r"[^\s:^-][^\s:]*", revision) or ".." in revision or not find_layout(root):
        return None
    try:
        output = run(root, "log", "-1", "--format=%H %ct", revisions=[f"{revision}^{{commit}}"])
        commit, seconds = output.decode().split()
        return commit, datetime.fromtimestamp(int(seconds), UTC)
    except GitTimeout:
        raise
    except (GitError, ValueError, OverflowError):
        return None


def distance(root: Path, commit: str, *, exclude: str) -> Distance | None:
    """None if this clone lacks the commit."""
    try:
        counts = run(root, "rev-list", "--left-right", "--count", revisions=[f"{commit}...HEAD"])
        options = ("--name-only", "--relative", "--no-renames", "-z")
        changed = run(root, "diff", *options, revisions=[commit], paths=["."], exclude=exclude)
    except GitError:
        return None
    behind, ahead = map(int, counts.split())
    return Distance(ahead, not behind, [as_text(path) for path in fields(changed)])
