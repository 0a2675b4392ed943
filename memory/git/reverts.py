"""The commits that undo others, and the lines that they changed."""

import codecs
import os
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from memory.git.runner import GitTimeout, fields, run

# Long enough for a history of a million commits.
PATIENCE_SECONDS = 300.0
_FORMAT = ("-z", "--format=%H%n%P%n%at%n%B")
_UNDOING = r"revert|back(ed|ing)? ?out|roll(ed)? ?back|^undo|re-?land|re-?appl(y|ied)|re-?merge"
_HUNK = re.compile(rb"@@ -\d+(?:,\d+)? \+(\d+)(?:,(\d+))? @@")
_LATEST_SECOND = 2**34


class Commit(NamedTuple):
    id: str
    parents: list[str]
    at: datetime
    subject: str
    body: str


@dataclass
class FileChange:
    path: str = ""
    lines: list[int] = field(default_factory=list)  # After the commit: each changed one, and each gap.
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)


def undoing_commits(root: Path, head: str, *, seconds: float = 0) -> list[Commit]:
    """Those that speak of undoing or redoing, newest first. With `seconds`, as many as that time finds."""
    options = (*_FORMAT, "--regexp-ignore-case", "--extended-regexp", f"--grep={_UNDOING}")
    try:
        return _commits(run(root, "log", *options, revisions=[head], timeout=seconds or PATIENCE_SECONDS))
    except GitTimeout as late:
        if not seconds:
            raise
        return _commits(late.output)


def read_commit(root: Path, commit: str) -> Commit:
    return _commits(run(root, "log", *_FORMAT, "--max-count=1", revisions=[commit]))[0]


def changes(root: Path, commit: Commit) -> list[FileChange]:
    """Against its first parent, with paths from `root`."""
    options = ("-r", "--patch", "--unified=0", "--relative", "--no-renames", "--no-prefix", "--no-color")
    output = run(root, "diff-tree", *options, revisions=[commit.parents[0], commit.id])
    found: list[FileChange] = []
    in_header = False
    for line in output.split(b"\n"):
        if line.startswith(b"diff --git "):
            found.append(FileChange())
            in_header = True
        elif hunk := _HUNK.match(line):
            in_header, first = False, int(hunk[1])
            found[-1].lines += range(first, first + max(int(hunk[2] or 1), 1))
        elif in_header and line.startswith((b"--- ", b"+++ ")) and line[4:] != b"/dev/null":
            found[-1].path = _unquoted(line[4:].removesuffix(b"\t"))
        elif not in_header and line.startswith((b"+", b"-")):
            (found[-1].added if line[:1] == b"+" else found[-1].removed).append(
                line[1:].decode(errors="replace")
            )
    return [change for change in found if change.path]


def renamed_since(root: Path, commit: str, head: str, paths: Collection[str]) -> dict[str, str]:
    """Where those of these files are that git sees as renamed between two commits."""
    options = ("-r", "-z", "--name-status", "--relative", "--find-renames", "--diff-filter=R")
    rest = iter(fields(run(root, "diff-tree", *options, revisions=[commit, head])))
    return {old: new for _, old, new in zip(rest, rest, rest, strict=True) if old in paths}


def _commits(output: bytes) -> list[Commit]:
    commits = []
    for entry in output.decode(errors="replace").split("\0")[:-1]:
        commit, parents, second, message = entry.split("\n", 3)
        subject, _, body = message.replace("\r\n", "\n").strip().partition("\n")
        at = datetime.fromtimestamp(min(int(second or 0), _LATEST_SECOND), UTC)
        commits.append(Commit(commit, parents.split(), at, subject.strip(), body.strip()))
    return commits


def _unquoted(name: bytes) -> str:
    """git writes an unusual name as a C string."""
    if name.startswith(b'"'):
        name = codecs.decode(name[1:-1], "unicode_escape").encode("latin-1")
    return os.fsdecode(name)
