"""Calling the API under a deadline. It runs in a process of its own, which a hook can walk away from."""

from __future__ import annotations

import json
import marshal
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress

from memory import system
from sidegraph_site.clients.hooks.project import folders_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sidegraph_site.clients.hooks.dialects import Json
    from sidegraph_site.clients.hooks.project import Project

# Well inside the timeouts that `install` writes.
DEADLINE_SECONDS = 8.0
START_DEADLINE_SECONDS = 20.0
# These write the shelf, and so look at every file of the store.
STOCKING_ROUTES = ("cards", "session-start")


def call(project: Project, route: str, data: Json | None = None, *, deadline: float = 0) -> Json | None:
    """None if there is no answer in time. The worker then finishes alone, so that the next call is quick."""
    # -P keeps the current folder, which may hold a package named `memory`, off the path.
    worker = subprocess.Popen(
        [
            sys.executable,
            "-P",
            "-m",
            "sidegraph_site.clients.hooks.worker",
            project.root,
            project.store,
            route,
        ],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,  # A host waits for whoever holds its pipes.
        **system.OWN_GROUP,
    )
    answers: list[bytes] = []

    def converse() -> None:
        began = time.time_ns()
        # While the worker loads Django, this process has nothing else to do.
        glimpse = _glimpse(project.store, began) if route in STOCKING_ROUTES else {}
        request = {"data": data or {}, "began": began, "glimpse": glimpse}
        answers.append(worker.communicate(marshal.dumps(request))[0])

    waiting = threading.Thread(target=converse, daemon=True)
    waiting.start()
    waiting.join(deadline or DEADLINE_SECONDS)
    answer: Json = json.loads(answers[0]) if answers and answers[0] else {"failure": "no answer in time"}
    if "failure" in answer:
        print(f"sidegraph hook: {answer['failure']!a}", file=sys.stderr)
        return None
    return answer


def _glimpse(store: str, began: int) -> dict[str, tuple[str, dict[str, str]]]:
    folders = {}
    with suppress(OSError):
        for folder in folders_of(store):
            stamp = system.settled(system.stamp(folder), began)
            folders[folder] = stamp, system.stamps_in(folder, os.listdir(folder))
    return folders
