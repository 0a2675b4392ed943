"""The store, or the database that mirrors it, cannot be opened."""

import os
from pathlib import Path

from integrity.checks.inspection import Inspection
from integrity.checks.registry import EVERYWHERE, check
from integrity.checks.results import Problem, Result, Severity, command
from memory.errors import LockHeld, SidegraphError
from memory.recall.text import echo
from memory.store.layout import PACK_SUFFIXES, Folder

ID = "store-unreadable"
_DATABASE_HELD = ("database is locked", "database table is locked")


@check(ID, shows=EVERYWHERE)
def store_unreadable(inspection: Inspection) -> None:
    """Checks run on a store that has opened. For one that has not, there is `result_of`."""


def result_of(root: Path, store: Path, error: Exception) -> Result:
    if isinstance(error, LockHeld) or any(sign in str(error) for sign in _DATABASE_HELD):
        return Result(ID, reason="Another process holds the store, and will let go of it.")
    if not os.path.lexists(store):
        return Result(ID, reason=f"There is no store at {store}. `sidegraph init` creates one.")
    cause = str(error) if isinstance(error, SidegraphError) else f"{type(error).__name__}: {error}."
    message = f"Memory is off and its tools will fail, because {store} cannot be opened. {echo(cause, 600)}"
    return Result(ID, Problem(Severity.BROKEN, message, _fix(root, store, error)))


def _fix(root: Path, store: Path, error: Exception) -> str:
    if not store.is_dir() and not store.is_symlink():
        aside = command("mv", store, f"{store}.aside")
        return f"{aside} && {command('sidegraph', 'init', '--repo', root, '--db', store)}"
    folders = [store / name for name in ("", "format", *Folder, *PACK_SUFFIXES)]
    if any(os.path.exists(path) and not os.access(path, os.R_OK) for path in folders):  # noqa: PTH110
        return command("chmod", "-R", "u+rwX", f"{store}/")
    advice = error.fix if isinstance(error, SidegraphError) else ""
    if advice.startswith("Upgrade"):
        return "pipx upgrade sidegraph-site"
    if advice.startswith("Restore it from git"):
        return command("git", "-C", store, "checkout", "HEAD", "--", "format")
    return "sidegraph verify"
