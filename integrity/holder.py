"""The repository that holds a store's files. For a link or a submodule, that is not the project's."""

import posixpath
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from memory.errors import SidegraphError
from memory.git.layout import Layout, find_layout


class Holder(NamedTuple):
    layout: Layout
    folder: str  # The store, from the top of that work tree; "." if it is the top.

    def path(self, name: str) -> str:
        """A file of the store, as git names it."""
        return posixpath.normpath(f"{self.folder}/{name}")

    def git(self, *arguments: str | PathLike[str]) -> tuple[str | PathLike[str], ...]:
        """The words of a git command that works from any folder."""
        return "git", "-C", self.layout.top, *arguments


def holder_of(store: Path) -> Holder:
    layout = find_layout(store)
    if layout is None:
        raise SidegraphError("The store's files are not in a git repository.")
    return Holder(layout, store.resolve().relative_to(layout.top).as_posix())
