"""Where a checkout keeps its git files, and what HEAD is. Runs before every answer, so it avoids git."""

import os
from pathlib import Path
from typing import NamedTuple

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
    folder = os.path.realpath(start)
    while True:
        if git_dir := _git_dir(folder):
            shared = _first_line(f"{git_dir}/commondir")
            return Layout(Path(folder), Path(git_dir), Path(_resolve(git_dir, shared) if shared else git_dir))
        parent = str(Path(folder).parent)
        if parent == folder:
            return None
        folder = parent


def head_commit(root: Path) -> str:
    """The full id of HEAD, or "" outside git and before the first commit."""
    layout = find_layout(root)
    if layout is None:
        return ""
    value = _first_line(f"{layout.git_dir}/HEAD")
    for _ in range(_SYMBOLIC_DEPTH):
        if is_object_id(value):
            return value
        ref = value.removeprefix("ref:").strip()
        # A reftable repository has a placeholder here, which is not a valid branch.
        if not ref.startswith(_BRANCHES) or "/." in ref:
            break
        value = _first_line(f"{layout.common_dir}/{ref}") or _packed(layout, ref)
        if not value:
            return ""
    return _ask_git(root)


def is_object_id(text: str) -> bool:
    """Whether this is a whole SHA-1 or SHA-256 id."""
    return len(text) in (40, 64) and _HEX.issuperset(text)


def _git_dir(folder: str) -> str:
    marker = str(Path(folder, ".git"))
    if (pointer := _first_line(marker)).startswith("gitdir:"):
        marker = _resolve(folder, pointer.removeprefix("gitdir:").strip())
    return marker if _first_line(f"{marker}/HEAD") else ""


def _resolve(folder: str, path: str) -> str:
    return os.path.realpath(Path(folder, path.replace("\0", "")))


def _first_line(path: str) -> str:
    return os.fsdecode(_read(path).partition(b"\n")[0].rstrip(b"\r"))


def _read(path: str) -> bytes:
    file = Path(path)
    try:
        return file.read_bytes() if file.is_file() else b""
    except (OSError, ValueError):
        return b""


def _packed(layout: Layout, ref: str) -> str:
    refs = _read(f"{layout.common_dir}/packed-refs")
    end = refs.find(b" %b\n" % os.fsencode(ref))
    return os.fsdecode(refs[refs.rfind(b"\n", 0, end) + 1 : end]) if end > 0 else ""


def _ask_git(root: Path) -> str:
    from memory.git.runner import GitError, run  # Importing subprocess costs more than all the rest.

    try:
        return run(root, "rev-parse", "--verify", "--quiet", revisions=["HEAD"]).decode().strip()
    except GitError:
        return ""
