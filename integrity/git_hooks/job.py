"""The background job that a hook starts: one refresh at a time, and one more if asked meanwhile."""

import math
import os
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

from integrity.git_hooks.helper import PYTHON_OPTIONS, Helper
from memory import system
from memory.errors import LockHeld
from memory.git.layout import Layout, find_layout
from memory.store.layout import DEFAULT_NAME, Project

# A step that hangs must not hold back every later refresh.
STEP_SECONDS = 1800
LOG_BYTES = 100_000

_SIDEGRAPH = (
    sys.executable,
    *PYTHON_OPTIONS,
    "-c",
    "from sidegraph_site.clients.launcher import main; main()",
)
# These describe the git command or the agent's session that fired the hook, not the checkout to refresh.
_NOT_INHERITED = (
    *("GIT_DIR", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"),
    *("CLAUDE_PROJECT_DIR", "SIDEGRAPH_DB", "SIDEGRAPH_DIR"),
)


def refresh_in_turn(layout: Layout) -> None:
    """Each checkout has one place in the queue, and the repository one turn.

    A job that finds the place taken can leave, because the one that waits has not yet looked at the files.
    Both locks end with their process, so none is ever stale.
    """
    helper = Helper(layout)
    if not helper.projects():
        return
    place = helper.folder / f"queue-{layout.worktree}".rstrip("-")
    place.mkdir(exist_ok=True)
    with ExitStack() as turn:
        try:
            with system.locked(place, patience=0):
                turn.enter_context(system.locked(helper.folder, patience=math.inf))
        except LockHeld:
            return
        is_long = helper.log.exists() and helper.log.stat().st_size > LOG_BYTES
        if is_long:
            helper.log.unlink()
        with helper.log.open("ab", buffering=0) as log:
            for project in helper.projects():
                _refresh(project, log)


def _refresh(project: Project, log: BinaryIO) -> None:
    log.write(os.fsencode(f"{time.strftime('%Y-%m-%d %H:%M:%S')} Refreshing {project.store}\n"))
    status = _run(project, "refresh", output=log)
    if status == 0:
        # If this fails, the agent's next hook call builds the cache itself.
        _run(project, "hook", "warm", output=subprocess.DEVNULL)
    outcome = {0: "Done.", None: f"Ended after {STEP_SECONDS} seconds."}.get(status, f"Failed ({status}).")
    log.write(f"{outcome}\n".encode())


def _run(project: Project, *arguments: str, output: BinaryIO | int) -> int | None:
    environment = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}
    if project.store != project.root / DEFAULT_NAME:
        is_inside = project.store.is_relative_to(project.root)
        environment["SIDEGRAPH_DIR"] = str(
            project.store.relative_to(project.root) if is_inside else project.store
        )
    try:
        return subprocess.call(
            [*_SIDEGRAPH, *arguments],
            cwd=project.root,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            timeout=STEP_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return None


def main() -> None:
    # Out of git's process group, so that a Ctrl-C meant for a later command does not reach it.
    system.leave_group()
    # git runs a hook at the top of the checkout that it is about.
    if layout := find_layout(Path()):
        refresh_in_turn(layout)


if __name__ == "__main__":
    main()
