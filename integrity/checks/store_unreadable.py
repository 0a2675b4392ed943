"""The store, or the database that mirrors it, cannot be opened."""

import os
from pathlib import Path

from integrity.checks.inspection import Inspection
from integrity.checks.registry import EVERYWHERE, check
from integrity.checks.results import Problem, Result, Severity, command
from memory.errors import LockHeld, SidegraphError
from memory.recall.text import echo
from memory.store.layout import SUFFIXES

ID = "store-unreadable"
_DATABASE_HELD = ("database is locked", "database table is locked")


@check(ID, shows=EVERYWHERE)
def store_unreadable(inspection: Inspection) -> Problem | None:
    """Checks run on a store that has opened. For one that has not, there is `result_of`."""
    if blocked := _blocked_folder(inspection.store):
        message = f"{blocked} is not a folder, so memory lacks all that belongs there."
        return Problem(Severity.BROKEN, message, _folder_fix(blocked))
    return None


def _blocked_folder(store: Path) -> Path | None:
    """A file or a dead link in a folder's place, which a sync takes for an empty folder."""
    folders = (store / name for name in SUFFIXES)
    return next((folder for folder in folders if os.path.lexists(folder) and not folder.is_dir()), None)


def _folder_fix(folder: Path) -> str:
    from integrity.checks.evidence import good_copies

    aside = command("mv", folder, good_copies.spare_name(folder))
    return " && ".join(filter(None, (aside, good_copies.restoring_folder(folder))))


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
    folders = [store / name for name in ("", "format", *SUFFIXES)]
    if any(os.path.exists(path) and not os.access(path, os.R_OK) for path in folders):  # noqa: PTH110
        return command("chmod", "-R", "u+rwX", f"{store}/")
    if blocked := _blocked_folder(store):
        return _folder_fix(blocked)
    advice = error.fix if isinstance(error, SidegraphError) else ""
    if advice.startswith("Upgrade"):
        return "pipx upgrade sidegraph-site"
    if advice.startswith("Restore it from git"):
        return _marker_fix(root, store)
    return "sidegraph verify"


def _marker_fix(root: Path, store: Path) -> str:
    """Without a copy, only a store that has no shards is known to suit a new marker."""
    from integrity.checks.evidence import good_copies

    marker, here = store / "format", ("--repo", root, "--db", store)
    if restore := good_copies.restoring(store, marker.name):
        return restore
    if (store / "shards").exists():
        return command("sidegraph", "verify", *here)
    aside = command("mv", marker, good_copies.spare_name(marker))
    return f"{aside} && {command('sidegraph', 'doctor', '--fix', *here)}"
