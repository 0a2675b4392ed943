"""The process in which a hook calls the API: one request on stdin, one answer on stdout."""

import faulthandler
import gc
import json
import os
import sys
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from sidegraph_site.clients import launcher

if TYPE_CHECKING:
    from sidegraph_site.clients.hooks.project import Project

Json = dict[str, Any]

LOCK_PATIENCE_SECONDS = 2.0
# It may outlast the hook, to finish a first sync, but not by long.
LONGEST_LIFE_SECONDS = 300


def main() -> None:
    faulthandler.dump_traceback_later(LONGEST_LIFE_SECONDS, exit=True)
    launcher.isolate()
    gc.disable()
    from memory import system

    system.LOCK_PATIENCE_SECONDS = LOCK_PATIENCE_SECONDS
    try:
        answer = respond(json.load(sys.stdin))
    except Exception as error:
        answer = {"failure": f"{type(error).__name__}: {error}"[:300]}
    with suppress(OSError):
        sys.stdout.write(json.dumps(answer))
        sys.stdout.flush()
    os._exit(0)  # Tearing Django down would only keep the hook waiting.


def respond(request: Json) -> Json:
    from memory import system
    from sidegraph_site.clients.hooks import api, shelf
    from sidegraph_site.clients.hooks.project import Project

    project, route = Project(request["root"], request["store"]), request["route"]
    if route not in ("cards", "session-start"):
        _load_django()
        return _post(project, route, request["data"])
    # Of the hooks of parallel tool calls, one does the work.
    with system.locked(project.folder(shelf.FOLDER), patience=api.START_DEADLINE_SECONDS):
        index = project.load(shelf.INDEX)
        if route == "cards" and request["asked"] < index.get("began", 0) <= time.time_ns():
            return {}
        return _restock(project, route)


def _restock(project: "Project", route: str) -> Json:
    from pathlib import Path

    from memory.errors import LockHeld, SidegraphError
    from sidegraph_site.clients.hooks import stocking

    began = time.time_ns()
    try:
        _load_django()
        began = time.time_ns()
        answer = _post(project, route, stocking.known(project))
    except LockHeld:
        raise
    except (SidegraphError, OSError) as error:
        stocking.put_nothing(project, began)
        if route == "cards":
            return {}
        from integrity import notices

        status = notices.for_unreadable(Path(project.root), Path(project.store), error)
        return {"status": status.lines, "notice": status.notice}
    stocking.put_cards(project, began, answer.pop("stock"), answer["map"])
    if route == "cards":
        return {}
    stocking.put_start(project, began, answer)
    return answer


def _load_django() -> None:
    import django

    django.setup()


def _post(project: "Project", route: str, data: Json) -> Json:
    from integrity.api.hooks import VIEWS
    from memory.api.in_process import post
    from memory.sync import freshness
    from memory.sync.database import with_database

    def run() -> Json:
        repository = freshness.open_repository(project.root)
        return post(VIEWS[route].as_view(), data, via="hook", slug=repository.pk)

    return with_database(run)


if __name__ == "__main__":
    main()
