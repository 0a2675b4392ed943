"""Where a project's store is, and what its files are called."""

import os
import re
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from memory.errors import StoreUnavailable
from memory.git.layout import find_layout

DEFAULT_NAME = ".sidegraph"
ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,127}")


class Folder(StrEnum):
    """The folders of loose files, in the order that a write lands them: records come last."""

    ENTITIES = "entities"
    INITIATIVES = "initiatives"
    VERIFICATIONS = "verifications"
    EVENTS = "events"
    BINDINGS = "bindings"
    DOMAINS = "domains"
    DECISIONS = "decisions"
    FACTS = "facts"


PACK_SUFFIXES = {"archive": ".jsonl", "shards": ".shard"}
RECORD_FOLDERS = {"decision": Folder.DECISIONS, "fact": Folder.FACTS, "domain": Folder.DOMAINS}


class Key(NamedTuple):
    """One stored object, whether it is a loose file or a line of a pack."""

    folder: Folder
    id: str

    @property
    def path(self) -> str:
        return f"{self.folder}/{self.id}.json"


class Project(NamedTuple):
    root: Path  # Anchors are relative to it.
    store: Path


def find_project(start: Path, store: str = "") -> Project:
    """The project around `start`. Its store may not exist yet.

    The nearest store wins, but never one beyond the repository's top: that belongs to another project.
    """
    if not start.is_dir():
        raise StoreUnavailable(f"{start} is not a folder.", fix="Give the path of a repository.")
    start = start.resolve()
    name = store or os.environ.get("SIDEGRAPH_DIR") or os.environ.get("SIDEGRAPH_DB") or DEFAULT_NAME
    wanted = Path(name).expanduser()
    if wanted.suffix == ".db":  # The peer's older setting named a database inside the store.
        wanted = wanted.parent
    layout = find_layout(start)
    if wanted.is_absolute():
        return Project(layout.top if layout else start, wanted)
    for folder in (start, *start.parents):
        if os.path.lexists(folder / wanted):
            return Project(folder, folder / wanted)
        if layout and folder == layout.top:
            return Project(folder, folder / wanted)
    raise StoreUnavailable(
        f"{start} is not inside a git repository.",
        fix="Change to a repository or pass --repo PATH; `git init` starts a new one.",
    )
