"""The log of what was delivered. It holds ids and paths, never a prompt or code, and stays on this machine.

Appending takes no lock and no database. `memory.actions.usage` folds the log into rows.
"""

from __future__ import annotations

import json
import os
import time
from contextlib import suppress

from memory.store.discovery import private_folder, short_hash
from memory.switches import is_off

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

# A log that nothing folds stops growing here.
MOST_BYTES = 16 * 1024 * 1024


def is_on() -> bool:
    return not is_off("TELEMETRY")


def log_file(root: str, store: str) -> str:
    return os.path.join(private_folder(root, store), "usage.jsonl")


def note(
    root: str,
    store: str,
    route: str,
    *,
    session: str = "",
    records: Iterable[str] = (),
    files: Iterable[str] = (),
    bare: Iterable[str] = (),
) -> None:
    """`files` were touched or asked about, and `bare` are those of them that have no memory. Never raises."""
    if not is_on():
        return
    entry = {
        "at": int(time.time()),
        "route": route,
        "session": session and short_hash(session),
        "records": list(records),
        "files": list(files),
        "bare": list(bare),
    }
    file = log_file(root, store)
    with suppress(OSError):
        os.makedirs(os.path.dirname(file), exist_ok=True)
        with open(file, "ab", buffering=0) as log:
            if log.tell() < MOST_BYTES:
                log.write(f"{json.dumps(entry)}\n".encode())
