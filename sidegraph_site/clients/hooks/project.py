"""Which project a hook call is about, and the files that the hooks keep for it."""

from __future__ import annotations

import json
import os
from contextlib import suppress

from memory.git.discovery import find_work_tree
from memory.store import discovery

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sidegraph_site.clients.hooks.dialects import Event, Json


class Project:
    def __init__(self, root: str, store: str) -> None:
        self.root, self.store = root, os.path.normpath(store)
        self.private = discovery.private_folder(root, store)

    def relative(self, file: str) -> str:
        return file[len(self.root) :].lstrip(os.sep).replace(os.sep, "/")

    def folder(self, name: str) -> str:
        """A private folder, which is made if need be."""
        folder = f"{self.private}/{name}"
        if not os.path.isdir(folder):
            os.makedirs(folder, exist_ok=True)
        return folder

    def load(self, name: str) -> Json:
        """Empty for a file that is absent or damaged."""
        with suppress(OSError, ValueError), open(f"{self.private}/{name}.json", "rb") as stream:
            if isinstance(value := json.loads(stream.read()), dict):
                return value
        return {}

    def save(self, name: str, value: Json) -> None:
        """The caller holds the lock of the file's folder. Nothing here need survive a power cut."""
        file = f"{self.private}/{name}.json"
        with open(f"{file}.tmp", "wb") as stream:
            stream.write(json.dumps(value, separators=(",", ":")).encode())
        os.replace(f"{file}.tmp", file)


def around(folder: str) -> Project | None:
    """None where there is no store, which is no fault: a host runs its hooks in every project."""
    found = discovery.locate(folder)
    return Project(*found) if found and os.path.lexists(found[1]) else None


def of_session(event: Event) -> Project | None:
    return next(filter(None, map(around, filter(os.path.isdir, event.folders))), None)


def of_file(file: str, event: Event) -> Project | None:
    """The nearest store, but not that of some other repository that the agent is only looking at."""
    project = around(os.path.dirname(file))
    if project is None or not is_within(file, project.root) or is_within(file, project.store):
        return None
    for folder in map(os.path.realpath, event.folders):
        if is_within(folder, project.root) or is_within(project.root, folder):
            return project
    # Another worktree of the session's repository can be anywhere.
    return project if any(share_a_repository(project.root, folder) for folder in event.folders) else None


def share_a_repository(one: str, other: str) -> bool:
    first, second = find_work_tree(one), find_work_tree(other)
    return bool(first and second and first[2] == second[2])


def is_home_of(project: Project, event: Event) -> bool:
    """Whether every folder of the session leads to this project."""
    return all((found := discovery.locate(folder)) and found[0] == project.root for folder in event.folders)


def folders_of(store: str) -> list[str]:
    with os.scandir(store) as entries:
        return [f"{store}/{entry.name}" for entry in entries if entry.is_dir() and entry.name[0] != "."]


def is_within(path: str, folder: str) -> bool:
    return f"{path}{os.sep}".startswith(folder.rstrip(os.sep) + os.sep)
