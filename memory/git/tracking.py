"""What git tracks, ignores, and has yet to commit."""

import os
from pathlib import Path
from typing import NamedTuple

from memory.git.layout import find_layout
from memory.git.runner import fields, run


class Changed(NamedTuple):
    path: str  # From the folder that was asked about.
    staged: str  # git's status letters. A space means unchanged.
    unstaged: str

    @property
    def is_unmerged(self) -> bool:
        return "U" in (self.staged, self.unstaged) or self.staged + self.unstaged in ("AA", "DD")


def changes(folder: Path, *, untracked: bool) -> list[Changed]:
    """The files under a folder that differ from HEAD."""
    layout = find_layout(folder)
    prefix = "".join(f"{part}/" for part in folder.resolve().relative_to(layout.top).parts) if layout else ""
    options = ("--porcelain", "-z", "--no-renames", f"--untracked-files={'all' if untracked else 'no'}")
    entries = fields(run(folder, "status", *options, paths=["."]))
    return [Changed(entry[3:].removeprefix(prefix), entry[0], entry[1]) for entry in entries]


def being_committed(folder: Path) -> list[Changed]:
    """What the commit whose hook is running will hold.

    For `git commit -a` and `git commit PATH`, git fills a temporary index. Any changed file may be in that.
    """
    takes_unstaged = os.environ.get("GIT_INDEX_FILE", "").endswith(".lock")
    return [change for change in changes(folder, untracked=False) if takes_unstaged or change.staged != " "]


def tracked(folder: Path, *paths: str) -> list[str]:
    return _listed(folder, paths, "--cached")


def untracked(folder: Path, *paths: str, ignored: bool) -> list[str]:
    return _listed(folder, paths, "--others", "--exclude-standard", *(["--ignored"] if ignored else []))


def _listed(folder: Path, paths: tuple[str, ...], *options: str) -> list[str]:
    # These options compare no content, so no filter can run and the config need not be read.
    return fields(run(folder, "ls-files", "-z", *options, paths=paths, config={}))
