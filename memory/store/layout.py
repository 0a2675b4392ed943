"""Where a project's store is, and what its files are called."""

import re
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from memory.errors import StoreUnavailable
from memory.store import discovery

DEFAULT_NAME = discovery.DEFAULT_NAME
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
SUFFIXES = {folder.value: ".json" for folder in Folder} | PACK_SUFFIXES
RECORD_FOLDERS = {"decision": Folder.DECISIONS, "fact": Folder.FACTS, "domain": Folder.DOMAINS}


class Key(NamedTuple):
    """One stored object, whether it is a loose file or a line of a pack."""

    folder: Folder
    id: str

    @property
    def path(self) -> str:
        return f"{self.folder}/{self.id}.json"


_FOLDERS = {folder.value: folder for folder in Folder}


def key_of(path: str) -> Key | None:
    """The object that a loose file's path promises. None if its name is not an id."""
    folder, _, name = path.partition("/")
    return Key(_FOLDERS[folder], uid) if (uid := id_of(name)) else None


def id_of(name: str) -> str:
    """Empty unless the name is an id followed by `.json`."""
    return name[:-5] if name.endswith(".json") and ID.fullmatch(name[:-5]) else ""


def is_pack(path: str) -> bool:
    return path.partition("/")[0] in PACK_SUFFIXES


class Project(NamedTuple):
    root: Path  # Anchors are relative to it.
    store: Path


def find_project(start: Path, store: str = "") -> Project:
    """The project around `start`. Its store may not exist yet."""
    if not start.is_dir():
        raise StoreUnavailable(f"{start} is not a folder.", fix="Give the path of a repository.")
    if found := discovery.locate(str(start), store):
        return Project(*map(Path, found))
    raise StoreUnavailable(
        f"{start.resolve()} is not inside a git repository.",
        fix="Change to a repository or pass --repo PATH; `git init` starts a new one.",
    )
