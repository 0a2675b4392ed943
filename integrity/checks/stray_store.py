"""An empty store in a subfolder hides the one above it, which has the records."""

import os
from pathlib import Path

from integrity.checks.inspection import Inspection
from integrity.checks.registry import Where, check
from integrity.checks.results import CannotTell, Problem, Severity, command
from memory.store.layout import PACK_SUFFIXES, RECORD_FOLDERS


@check("stray-store", where=Where.CHECKOUT)
def stray_store(inspection: Inspection) -> Problem | None:
    layout, name = inspection.layout, inspection.repository.store_prefix
    if layout is None:
        raise CannotTell("The project is not in a git repository, so no store above it is its own.")
    above = [folder / name for folder in inspection.root.parents if folder.is_relative_to(layout.top)]
    if not name or not above or _has_records(inspection.store):
        return None
    hidden = next((store for store in above if _has_records(store)), None)
    if hidden is None:
        return None
    return Problem(
        Severity.DEGRADED,
        f"The empty store {inspection.store} is in use, and hides {hidden}, which has the records.",
        command("rm", "-r", inspection.store),
    )


def _has_records(store: Path) -> bool:
    """An unreadable folder raises: the fix deletes a store, so it must be known to be empty."""
    for folder in (*RECORD_FOLDERS.values(), *PACK_SUFFIXES):
        if (store / folder).is_dir():
            with os.scandir(store / folder) as entries:
                if any(not entry.name.startswith(".") for entry in entries):
                    return True
    return False
