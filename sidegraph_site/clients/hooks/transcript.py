"""What Claude Code's transcript says that a session edited, for when no tool hook saw it."""

from __future__ import annotations

import json
import os
import time
from contextlib import suppress

from sidegraph_site.clients.hooks.project import is_within
from sidegraph_site.clients.hooks.touches import touches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sidegraph_site.clients.hooks.project import Project

MOST_BYTES = 16 * 1024 * 1024


def files_edited_in(transcript: str, project: Project) -> tuple[int, set[str]]:
    """When the session began, and the paths that it edited."""
    began, edited = time.time_ns(), set[str]()
    if not os.path.isfile(transcript):
        return began, edited
    with open(transcript, "rb") as stream:
        lines = stream.read(MOST_BYTES).split(b"\n")
    for line in lines[:20]:
        with suppress(ValueError, LookupError, TypeError):
            from datetime import datetime

            began = min(began, int(datetime.fromisoformat(json.loads(line)["timestamp"]).timestamp() * 10**9))
    for line in (line for line in lines if b'"tool_use"' in line):
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            for block in json.loads(line)["message"]["content"]:
                touches = touches_of(block.get("name", ""), block.get("input", {}))
                files = (os.path.realpath(os.path.join(project.root, t.path)) for t in touches if t.edits)
                edited.update(project.relative(file) for file in files if is_within(file, project.root))
    return began, edited
