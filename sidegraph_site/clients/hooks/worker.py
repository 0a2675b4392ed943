"""The process in which a hook calls the API: `worker ROOT STORE ROUTE`, with the request on stdin."""

import faulthandler
import json
import marshal
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sidegraph_site.clients import launcher, quick_imports

if TYPE_CHECKING:
    from sidegraph_site.clients.hooks.project import Project

Json = dict[str, Any]

LOCK_PATIENCE_SECONDS = 2.0
# It may outlast the hook, to finish a first sync, but not by long.
LONGEST_LIFE_SECONDS = 300


def main() -> None:
    faulthandler.dump_traceback_later(LONGEST_LIFE_SECONDS, exit=True)
    launcher.isolate()
    launcher.collect_garbage_rarely()
    # Only now is `memory` sure to be ours.
    from memory import system
    from sidegraph_site.clients.hooks.project import Project

    system.LOCK_PATIENCE_SECONDS = LOCK_PATIENCE_SECONDS
    root, store, route = sys.argv[1:]
    try:
        answer = respond(Project(root, store), route, lambda: marshal.loads(sys.stdin.buffer.read()))
    except Exception as error:
        answer = {"failure": f"{type(error).__name__}: {error}"[:300]}
    with suppress(OSError):
        sys.stdout.write(json.dumps(answer))
        sys.stdout.flush()
    os._exit(0)  # Tearing Django down would only keep the hook waiting.


def respond(project: "Project", route: str, read_request: Callable[[], Json]) -> Json:
    """The request is read last, because the hook is still making it."""
    from memory import system
    from memory.store.discovery import SHELF
    from memory.switches import setting
    from sidegraph_site.clients.hooks import api, shelf, team

    if route not in api.STOCKING_ROUTES:
        _load_api()
        return _post(project, route, read_request()["data"])
    # The team site is asked first, and answers while Django loads.
    news = team.ask_for_news(project) if route == "session-start" and setting("URL") else None
    index = f"{project.private}/{shelf.INDEX}.json"
    before = system.stamp(index)
    with system.locked(project.folder(SHELF), patience=api.START_DEADLINE_SECONDS):
        # Of the hooks of parallel tool calls, one does the work.
        if route == "cards" and system.stamp(index) != before:
            return {"is_shared": True}
        answer = _restock(project, route, read_request)
    return answer | {"team": news()} if news and "map" in answer else answer


def _restock(project: "Project", route: str, read_request: Callable[[], Json]) -> Json:
    from memory.errors import LockHeld, SidegraphError
    from sidegraph_site.clients.hooks import stocking

    try:
        _load_api()
        from memory.sync import scan

        request = read_request()
        scan.take_glimpse(request["glimpse"])
        answer = _post(project, route, stocking.known(project))
    except LockHeld:
        raise
    except (SidegraphError, OSError) as error:
        stocking.put_nothing(project)
        if route == "cards":
            return {}
        from integrity import notices

        status = notices.for_unreadable(Path(project.root), Path(project.store), error)
        return {"status": status.lines, "notice": status.notice}
    stocking.put_cards(project, request["began"], answer.pop("stock"), answer["map"])
    if route == "cards":
        return {}
    stocking.put_start(project, request["began"], answer)
    return answer


def _load_api() -> None:
    """`django.setup()` without its logging, whose mail handler is slow to import."""
    from django.apps import apps
    from django.conf import settings

    from memory import system

    apps.populate(settings.INSTALLED_APPS)
    if "sqlite" in settings.DATABASES["default"]["ENGINE"]:
        settings.DATABASES["default"]["OPTIONS"]["timeout"] = system.LOCK_PATIENCE_SECONDS
    quick_imports.rest_framework()
    import integrity.api.hooks  # noqa: F401


def _post(project: "Project", route: str, data: Json) -> Json:
    from integrity.api.hooks import VIEWS
    from memory.api.in_process import post
    from memory.errors import LockHeld, SidegraphError
    from memory.sync import freshness
    from memory.sync.database import with_database

    def run() -> Json:
        repository = freshness.open_repository(project.root)
        return post(VIEWS[route].as_view(), data, via="hook", slug=repository.pk)

    try:
        return with_database(run)
    except SidegraphError as error:
        # A busy database is not a broken store, which would be remembered.
        if "database is locked" in str(error):
            raise LockHeld("Another process holds the database.", fix="Let it finish.") from error
        raise


if __name__ == "__main__":
    main()
