"""What files were like before a branch, or a session, changed them."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from memory.git.branches import list_branches
from memory.git.history import merge_base
from memory.git.layout import head_commit
from memory.git.objects import Objects
from memory.git.runner import fields, run

TIMEOUT_SECONDS = 2.0


def on_branch(root: Path, exclude: str) -> dict[str, str]:
    """The files that may differ from where HEAD left the default branch, each with its blob there or ""."""
    if not (head := head_commit(root)):
        return {}
    default_tip = list_branches(root, timeout=TIMEOUT_SECONDS).default_tip
    base = merge_base(root, head, default_tip) if default_tip not in ("", head) else ""
    options = ("--raw", "-z", "--relative", "--no-renames")
    output = run(
        root, "diff-index", *options, revisions=[base or head], exclude=exclude, timeout=TIMEOUT_SECONDS
    )
    rest = iter(fields(output))
    blobs = {path: status.split()[2] for status, path in zip(rest, rest, strict=True)}
    return {path: blob if blob.strip("0") else "" for path, blob in blobs.items()}


def blobs_at(root: Path, commit: str, paths: Iterable[str]) -> dict[str, str]:
    with closing(Objects(root, timeout=TIMEOUT_SECONDS)) as objects:
        return {path: entry.id for path in paths if (entry := objects.entry(commit, path)) and entry.is_file}
