"""The files that git reads its settings from, so that a change to one is noticed without running git."""

import os
from collections.abc import Collection
from pathlib import Path

from memory.git.discovery import find_work_tree, read


def contents(root: Path) -> dict[str, bytes]:
    """By path. Empty outside a work tree."""
    if not (found := find_work_tree(os.fspath(root))):
        return {}
    _, git_dir, common_dir = found
    home, given = os.environ.get("HOME", ""), os.environ.get
    files = [f"{common_dir}/config", f"{git_dir}/config.worktree"]
    if (chosen := given("GIT_CONFIG_GLOBAL")) is not None:
        files.append(chosen)
    else:
        files += [f"{home}/.gitconfig", f"{given('XDG_CONFIG_HOME') or f'{home}/.config'}/git/config"]
    if not given("GIT_CONFIG_NOSYSTEM"):
        files.append(given("GIT_CONFIG_SYSTEM") or "/etc/gitconfig")
    return {file: read(file) for file in files}


def explain(files: Collection[str], root: Path, origins: Collection[str], keys: Collection[str]) -> bool:
    """Whether these files alone decide the settings. An include may name one that is not there yet."""
    known = set(map(os.path.realpath, files))
    top = (find_work_tree(os.fspath(root)) or [root])[0]
    return not any(key.startswith(("include.", "includeif.")) for key in keys) and all(
        os.path.realpath(Path(top, origin)) in known for origin in origins
    )
