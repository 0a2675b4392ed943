"""Where a checkout keeps its git files, and what HEAD is. Runs before every answer, so it avoids git."""

import os
from pathlib import Path
from typing import NamedTuple

from memory.git.discovery import find_work_tree, first_line, read

_HEX = frozenset("0123456789abcdef")
_SYMBOLIC_DEPTH = 5  # As in git.
_BRANCHES = "refs/heads/"


class Layout(NamedTuple):
    top: Path  # The top of the work tree.
    git_dir: Path  # This work tree's own HEAD and index.
    common_dir: Path  # Objects, refs, hooks and config, which linked worktrees share.

    @property
    def worktree(self) -> str:
        """git's name for a linked worktree; empty for the main one."""
        return self.git_dir.name if self.git_dir != self.common_dir else ""


def find_layout(start: Path) -> Layout | None:
    """The innermost work tree around `start`, with symbolic links resolved."""
    found = find_work_tree(os.fspath(start))
    return Layout(*map(Path, found)) if found else None


def head_commit(root: Path) -> str:
    """The full id of HEAD, or "" outside git and before the first commit."""
    layout = find_layout(root)
    if layout is None:
        return ""
    value = first_line(f"{layout.git_dir}/HEAD")
    for _ in range(_SYMBOLIC_DEPTH):
        if is_object_id(value):
            return value
        ref = value.removeprefix("ref:").strip()
        # A reftable repository has a placeholder here, which is not a valid branch.
        if not ref.startswith(_BRANCHES) or "/." in ref:
            break
        value = first_line(f"{layout.common_dir}/{ref}") or _packed(layout, ref)
        if not value:
            return ""
    return _ask_git(root)


def is_object_id(text: str) -> bool:
    """Whether this is a whole SHA-1 or SHA-256 id."""
    return len(text) in (40, 64) and _HEX.issuperset(text)


def _packed(layout: Layout, ref: str) -> str:
    refs = read(f"{layout.common_dir}/packed-refs")
    end = refs.find(b" %b\n" % os.fsencode(ref))
    return os.fsdecode(refs[refs.rfind(b"\n", 0, end) + 1 : end]) if end > 0 else ""


def _ask_git(root: Path) -> str:
    from memory.git.runner import GitError, run  # Importing subprocess costs more than all the rest.

    try:
        return run(root, "rev-parse", "--verify", "--quiet", revisions=["HEAD"]).decode().strip()
    except GitError:
        return ""
