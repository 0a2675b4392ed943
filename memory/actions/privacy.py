"""Keeping a store out of git, for someone whose team does not use it; and the way back."""

import os
import re
import shlex
from pathlib import Path

from memory.errors import Conflict, InvalidInput, SidegraphError
from memory.git import settings, tracking
from memory.git.discovery import read
from memory.git.layout import Layout, find_layout
from memory.git.runner import GitError
from memory.git.status import literal_pattern
from memory.models import Repository
from memory.store.layout import Project

_NOTE = b"# A private store. `sidegraph init --shared` removes this line and the next."


def make_private(project: Project) -> None:
    """Only this clone's own files change, so the team sees nothing."""
    layout = _layout(project)
    if path := _path_in_git(layout, project):
        if tracking.tracked(layout.top, path):
            raise Conflict(
                f"git already tracks {path}, and goes on tracking it whatever is ignored.",
                fix=f"To stop that and keep your files, run `git rm -r --cached -- {shlex.quote(path)}` "
                f"in {layout.top}, and then this again. Committing that removes the store for everyone else.",
            )
        rules = read(str(_exclude_file(layout)))
        if not _entry_pattern(path).search(rules):
            # After a last line that has no end, ours has none, so that taking it out restores every byte.
            is_open = bool(rules) and not rules.endswith(b"\n")
            _write(layout, rules + (b"\n" + _entry(path) if is_open else _entry(path) + b"\n"))
        if tracking.untracked(layout.top, path):
            _write(layout, rules)
            raise Conflict(
                f"A `!` rule in a .gitignore makes git see {path}, whatever else is ignored.",
                fix=f"Remove the rule, which `git check-ignore -v {shlex.quote(path)}` names.",
            )
    settings.set_switch(layout.top, settings.PRIVATE, True)


def make_shared(project: Project) -> None:
    layout = _layout(project)
    rules = read(str(_exclude_file(layout)))
    if (path := _path_in_git(layout, project)) and (found := _entry_pattern(path).search(rules)):
        before = rules[: found.start()]
        rules = (before if found[0].endswith(b"\n") else before.removesuffix(b"\n")) + rules[found.end() :]
        _write(layout, rules)
    # The setting is the whole clone's, and another of its stores may still be private.
    if _NOTE not in rules:
        settings.unset(layout.top, settings.PRIVATE)
        if is_private(project.root):
            settings.set_switch(layout.top, settings.PRIVATE, False)


def is_private(root: Path) -> bool:
    try:
        return bool(find_layout(root) and settings.switch(settings.read(root), settings.PRIVATE))
    except GitError:
        return False


def folder_to_commit(repository: Repository) -> str:
    """Empty where git would not commit records: outside git, when private, or through a link out of it."""
    real = repository.store_path.resolve()
    layout = find_layout(repository.root_path if repository.store_prefix else repository.store_path.parent)
    if layout is None or not real.is_relative_to(layout.top) or is_private(repository.root_path):
        return ""
    # Behind a link, the files to commit are those that it leads to.
    return (real.relative_to(repository.root) if real.is_relative_to(repository.root) else real).as_posix()


def _layout(project: Project) -> Layout:
    if layout := find_layout(project.root):
        return layout
    raise InvalidInput(
        f"{project.root} is not inside a git repository, so git shares nothing of it.",
        fix="Run `sidegraph init` without --private or --shared.",
    )


def _path_in_git(layout: Layout, project: Project) -> str:
    """Of the link, if the store is one. Empty if the store lies outside the checkout."""
    store = project.store.parent.resolve() / project.store.name
    return store.relative_to(layout.top).as_posix() if layout.top in store.parents else ""


def _exclude_file(layout: Layout) -> Path:
    return layout.common_dir / "info" / "exclude"


def _entry(path: str) -> bytes:
    # With no closing slash, so that it matches a link too. A rule cannot hold a line break.
    rule = literal_pattern(path).replace("\n", "?").replace("\r", "?")
    return _NOTE + b"\n/" + os.fsencode(rule)


def _entry_pattern(path: str) -> re.Pattern[bytes]:
    lines = map(re.escape, _entry(path).split(b"\n"))
    return re.compile(rb"^%b\r?(?:\n|\Z)" % rb"\r?\n".join(lines), re.MULTILINE)


def _write(layout: Layout, rules: bytes) -> None:
    file = _exclude_file(layout)
    try:
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(rules)
    except OSError as error:
        raise SidegraphError(
            f"{file} cannot be written: {error.strerror}.", fix="Give yourself access to it, and try again."
        ) from None
