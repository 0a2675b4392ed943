"""Which files a project has, and who is working on it."""

import os
from pathlib import Path

from memory.git.layout import Layout, find_layout
from memory.git.runner import GitError, as_text, fields, read_config, run
from memory.git.status import literal_pattern

# Without git there are no ignore rules to go by.
DEPENDENCY_FOLDERS = frozenset(
    {"__pycache__", "bower_components", "build", "dist", "node_modules", "site-packages", "target"}
    | {"vendor", "venv"}
)
_UNTRACKED = "? "
_SUBMODULE_MODE = "160000"


def list_files(root: Path, exclude: str = "") -> list[str]:
    """Sorted: tracked files, even deleted ones, and untracked ones not ignored. None under `exclude`."""
    return list_or_guess_files(root, exclude)[0]


def list_or_guess_files(root: Path, exclude: str = "") -> tuple[list[str], bool]:
    """The same, and whether that is a guess, because git would not say."""
    layout = find_layout(root)
    if layout is None:
        return _walk(root, exclude), False
    try:
        files = _ask_git(root, exclude, untracked_options(layout, root, exclude))
    except GitError:
        return _walk(root, exclude), True
    # A project in a folder that an outer repository ignores is, in effect, not in git.
    return files if files or layout.top == root.resolve() else _walk(root, exclude), False


def user_name(root: Path) -> str:
    """git's `user.name` here, or ""."""
    try:
        name = read_config(root).get("user.name", "")
    except GitError:
        return ""
    return as_text(name).strip()


def untracked_options(layout: Layout, root: Path, exclude: str) -> list[str]:
    """For `ls-files`. git walks a folder that a pathspec excludes, but not one that it is told to ignore."""
    folder = (root.resolve().relative_to(layout.top) / exclude).as_posix()
    return [
        "--others",
        "--exclude-standard",
        *([f"--exclude=/{literal_pattern(folder)}/"] if exclude else []),
    ]


def _ask_git(root: Path, exclude: str, untracked: list[str]) -> list[str]:
    options = ("-z", "-t", "--stage", "--cached", *untracked)
    files = set()
    # These options compare no content, so no filter can run and the config need not be read.
    for entry in fields(run(root, "ls-files", *options, exclude=exclude, config={})):
        if entry.startswith(_UNTRACKED):
            if not entry.endswith("/"):  # A repository inside this one.
                files.add(entry.removeprefix(_UNTRACKED))
        elif not entry.startswith(_SUBMODULE_MODE, 2):
            files.add(entry.partition("\t")[2])
    return sorted(files)


def _walk(root: Path, exclude: str) -> list[str]:
    files: list[str] = []
    for folder, folders, names in os.walk(root):
        here = Path(folder).relative_to(root)
        if here.parts and (".git" in folders or ".git" in names or "pyvenv.cfg" in names):
            folders.clear()
            continue
        folders[:] = [
            name
            for name in folders
            if not name.startswith(".") and name not in DEPENDENCY_FOLDERS and here / name != Path(exclude)
        ]
        files += ((here / name).as_posix() for name in names if name != ".git")
    return sorted(files)
