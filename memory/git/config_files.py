"""The files that git reads its settings from, so that a change to one is noticed without running git."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path

from memory.git.discovery import find_work_tree, read

# Files that git was seen to read besides the usual ones: each build has its own place for the system's.
_others: set[str] = set()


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
    return {file: read(file) for file in (*files, *_others.copy())}


def parsed(entries: Iterable[str]) -> dict[str, str]:
    """Of `git config -z --list`. A key with no value is true. The last wins, but a remote's first URL."""
    config: dict[str, str] = {}
    for entry in entries:
        key, has_value, value = entry.partition("\n")
        is_for_pushing = value and config.get(key) and key.startswith("remote.") and key.endswith(".url")
        if not is_for_pushing:
            config[key] = value if has_value else "true"
    return config


def explain(files: Collection[str], root: Path, origins: Collection[str], keys: Collection[str]) -> bool:
    """Whether these files alone decide the settings. If others do, `contents` has them from now on."""
    # An include may name a file that is not there yet.
    if any(key.startswith(("include.", "includeif.")) for key in keys):
        return False
    top = (find_work_tree(os.fspath(root)) or [root])[0]
    read_from = {os.path.realpath(Path(top, origin)) for origin in origins}
    unknown = read_from.difference(map(os.path.realpath, files))
    _others.update(unknown)
    return not unknown
