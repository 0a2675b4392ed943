"""The order in which several new records land, so that the store is valid wherever a writer is stopped."""

import json
from collections.abc import Callable, Mapping

from memory.store import encoding
from memory.store.layout import RECORD_FOLDERS

_RECORDS = tuple(f"{folder}/" for folder in RECORD_FOLDERS.values())


def steps(files: Mapping[str, str], is_new: Callable[[str], bool]) -> list[tuple[str, str]]:
    """Each path with its text, in the order given, but with a new record before any that names it.

    An import can bring a superseded record with its successor, and neither is valid without the other. So
    the older one lands twice: first as `stand_in` gives it, and at the end as it is.
    """
    paths = [path for path in files if path.startswith(_RECORDS)]
    if len(paths) < 2:
        return list(files.items())
    needs = {
        path: [kin for kin in _named(path, files[path]) if kin in files and is_new(kin)] for path in paths
    }
    needed = {kin for named in needs.values() for kin in named}
    first: dict[str, str] = {}
    for path in files:
        waiting = {path: None}  # A stack, in which a loop of links ends.
        while waiting:
            last = next(reversed(waiting))
            if kin := next((k for k in needs.get(last, ()) if k not in first and k not in waiting), None):
                waiting[kin] = None
            else:
                del waiting[last]
                first[last] = stand_in(files[last]) if last in needed else files[last]
    return [*first.items(), *((path, files[path]) for path in first if first[path] != files[path])]


def stand_in(text: str) -> str:
    """A superseded record as it was one legal step earlier. Its end date keeps it from being served."""
    record = json.loads(text)
    is_superseded = isinstance(record, dict) and record.get("status") == "superseded"
    return encoding.serialise(record | {"status": "accepted"}) if is_superseded else text


def _named(path: str, text: str) -> list[str]:
    record, folder = json.loads(text), path.partition("/")[0]
    return [f"{folder}/{record[name]}.json" for name in ("supersedes", "parent_id") if record.get(name)]
