"""Writing the API's answers to the shelf, each with the stamps of what it was made from."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from memory import system
from memory.git.discovery import find_work_tree
from memory.store import config, times
from memory.store.layout import PACK_SUFFIXES, Folder
from sidegraph_site.clients.hooks import conversation, shelf
from sidegraph_site.clients.hooks.source import Source

if TYPE_CHECKING:
    from sidegraph_site.clients.hooks.dialects import Json
    from sidegraph_site.clients.hooks.project import Project

_SECOND = 10**9
# The checks go by the clock too, and by things that no stamp here shows, such as a newly installed program.
START_LIFE_SECONDS = 10 * 60
FAILURE_LIFE_SECONDS = 30
_GIT_FILES = ("HEAD", "index", "config", "config.worktree", "packed-refs", "shallow", "info", "hooks")


def known(project: Project) -> Json:
    """The cards that need not be sent again. One that a hook could not read has been removed."""
    names = (name.removesuffix(".json") for name in os.listdir(project.folder(shelf.CARDS)))
    return {"known": list(names), "edition": system.stamp(__file__)}


def put_cards(project: Project, began: int, stock: Json, overview: Json) -> None:
    folder = project.folder(shelf.CARDS)
    for name, card in stock["cards"].items():
        source = Source(f"{project.root}/{card['path']}") if card["spans"] else None
        marks = {
            symbol: [source.mark(first, last, symbol) for first, last in spans]
            for symbol, spans in card["spans"].items()
            if source
        }
        project.save(f"{shelf.CARDS}/{name}", card | {"spans": marks})
    project.save(shelf.MAP, overview)
    expires = int(times.read(stock["expires"]).timestamp() * _SECOND)
    contents = {"cards": stock["names"], **{key: stock[key] for key in ("decided", "lost", "guard")}}
    project.save(shelf.INDEX, _entry(began, expires, _store_paths(project)) | contents)
    for name in set(os.listdir(folder)) - {f"{name}.json" for name in stock["names"].values()}:
        os.unlink(f"{folder}/{name}")


def put_nothing(project: Project) -> None:
    """While the store cannot be opened, no tool call should wait to be told so again."""
    began = time.time_ns()
    entry = _entry(began, began + FAILURE_LIFE_SECONDS * _SECOND, _store_paths(project))
    project.save(shelf.MAP, {})
    project.save(shelf.INDEX, entry | {"cards": {}, "decided": [], "lost": [], "guard": False})


def put_start(project: Project, began: int, answer: Json) -> None:
    from django.db import connection

    conversation.prune(project)
    if connection.vendor != "sqlite":  # No stamp shows a change to its pending changes.
        return
    paths = (*_store_paths(project), *_checkout_paths(project), *_git_paths(project))
    entry = _entry(began, began + START_LIFE_SECONDS * _SECOND, paths)
    connection.close()
    database = connection.settings_dict["NAME"]
    entry["watched"] |= {file: system.stamp(file) for file in (str(database), f"{database}-wal")}
    project.save(shelf.START, entry | {"path": os.environ.get("PATH")} | {"answer": answer | {"notice": ""}})


def _entry(began: int, expires: int, paths: Iterable[str]) -> Json:
    return {
        "began": began,
        "expires": expires,
        "settings": shelf.settings(),
        "watched": {path: system.settled(system.stamp(path), began) for path in (__file__, *paths)},
    }


def _store_paths(project: Project) -> Iterator[str]:
    """Git and our writer replace files, which touches their folder."""
    for name in (*Folder, "format", config.FILE):
        yield f"{project.store}/{name}"
    for name in PACK_SUFFIXES:
        yield from _with_contents(f"{project.store}/{name}")


def _checkout_paths(project: Project) -> Iterator[str]:
    from integrity.hosts.catalog import EVERY_FILE
    from memory.sync import freshness, listing

    repository = freshness.open_repository(project.root)
    yield str(listing.graphify_file(repository))
    yield f"{project.store}/.gitignore"
    # A host's files are often ignored by git, and so are not in the listing.
    for path in (*listing.remembered(repository).stamps, *EVERY_FILE):
        yield f"{project.root}/{path}"


def _git_paths(project: Project) -> Iterator[str]:
    top, *git_dirs = find_work_tree(project.root) or (project.root,)
    yield from (f"{top}/.gitignore", os.path.expanduser("~/.gitconfig"))
    for git_dir in set(git_dirs):
        for name in _GIT_FILES:
            yield from _with_contents(f"{git_dir}/{name}")
        # A ref is replaced, never rewritten.
        for refs in ("refs", "reftable"):
            yield from (folder for folder, _, _ in os.walk(f"{git_dir}/{refs}"))


def _with_contents(path: str) -> Iterator[str]:
    yield path
    with suppress(OSError):
        yield from [f"{path}/{name}" for name in os.listdir(path)]
