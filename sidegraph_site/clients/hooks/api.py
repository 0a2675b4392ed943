"""Calling the API under a deadline. It runs in a process of its own, which a hook can walk away from."""

from __future__ import annotations

import json
import subprocess
import sys
import threading
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sidegraph_site.clients.hooks.dialects import Json
    from sidegraph_site.clients.hooks.project import Project

# Well inside the timeouts that `install` writes.
DEADLINE_SECONDS = 8.0
START_DEADLINE_SECONDS = 20.0


def call(project: Project, route: str, data: Json | None = None, *, deadline: float = 0) -> Json | None:
    """None if there is no answer in time. The worker then finishes alone, so that the next call is quick."""
    request = {"root": project.root, "store": project.store, "route": route, "asked": time.time_ns()}
    # -P keeps the current folder, which may hold a package named `memory`, off the path.
    worker = subprocess.Popen(
        [sys.executable, "-P", "-m", "sidegraph_site.clients.hooks.worker"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,  # A host waits for whoever holds its pipes.
        start_new_session=True,
    )
    answers: list[bytes] = []

    def converse() -> None:
        answers.append(worker.communicate(json.dumps(request | {"data": data or {}}).encode())[0])

    waiting = threading.Thread(target=converse, daemon=True)
    waiting.start()
    waiting.join(deadline or DEADLINE_SECONDS)
    answer: Json = json.loads(answers[0]) if answers and answers[0] else {"failure": "no answer in time"}
    if "failure" in answer:
        print(f"sidegraph hook: {answer['failure']!a}", file=sys.stderr)
        return None
    return answer
