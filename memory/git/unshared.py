"""The files that a checkout has and its remote's default branch lacks."""

from collections.abc import Sequence
from pathlib import Path

from memory.git.branches import ORIGIN, list_branches
from memory.git.layout import head_commit
from memory.git.runner import TIMEOUT_SECONDS, fields, run


def uncommitted(top: Path, folders: Sequence[str]) -> list[str]:
    """Those that HEAD lacks, whether they are staged, untracked or ignored."""
    present = fields(run(top, "ls-files", "-z", "--cached", "--others", paths=folders))
    head = head_commit(top)
    listing = run(top, "ls-tree", "-r", "-z", "--name-only", revisions=[head], paths=folders) if head else b""
    committed = set(fields(listing))
    return [path for path in dict.fromkeys(present) if path not in committed and (top / path).exists()]


def unmerged(top: Path, folders: Sequence[str]) -> list[str]:
    """Those that HEAD or a local branch has added. With no such remote, all that were ever committed."""
    if not (head := head_commit(top)):
        return []
    branches = list_branches(top, timeout=TIMEOUT_SECONDS)
    merged = [f"^{branches.default_tip}"] if branches.default.startswith(ORIGIN) else []
    options = ("--branches", "-z", "--format=", "--name-only", "--no-renames", "--diff-filter=A")
    return list(dict.fromkeys(fields(run(top, "log", *options, revisions=[head, *merged], paths=folders))))
