"""The cards that the API wrote, one for each path that has mistakes or constraints, and whether they hold.

Only `worker` writes them. Nothing here is trusted on age alone: each use looks at the files that could have
changed the answer, and what cannot be shown to hold is asked for again.
"""

from __future__ import annotations

import os
import time
from contextlib import suppress

from memory import system
from memory.store.discovery import SHELF, short_hash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sidegraph_site.clients.hooks.dialects import Json
    from sidegraph_site.clients.hooks.project import Project
    from sidegraph_site.clients.hooks.source import Source

INDEX = f"{SHELF}/index"
CARDS = f"{SHELF}/cards"
MAP = f"{SHELF}/map"
START = f"{SHELF}/start"
# These settings are the hook's own, and change no answer of the API.
_OF_THE_HOOK = ("SIDEGRAPH_HOST", "SIDEGRAPH_TELEMETRY")
# More edited files than this is a checkout or a pull, and asking the API costs less than reading them all.
_MOST_EDITED_FILES = 24


class Stale(Exception):
    """The shelf may be out of date."""


def settings() -> str:
    """A checksum, since a setting can hold a password."""
    ours = (name for name in os.environ if name.startswith("SIDEGRAPH_") and name not in _OF_THE_HOOK)
    return short_hash(repr(sorted((name, os.environ[name]) for name in ours)))


def holds(entry: Json) -> bool:
    """Whether all that an answer was made from is as it was."""
    return (
        bool(entry)
        and entry["began"] <= time.time_ns() < entry["expires"]
        and entry["settings"] == settings()
        and all(system.stamp(path) == stamp for path, stamp in entry["watched"].items())
    )


class Shelf:
    def __init__(self, project: Project, *, is_new: bool = False) -> None:
        """A shelf that was written a moment ago is taken as it is. Raises Stale."""
        self.project, self.is_new = project, is_new
        self.index = project.load(INDEX)
        self._sources: dict[str, Source] = {}
        self._looked_for_moves = False
        if not self.index or not (is_new or holds(self.index)):
            raise Stale

    def card(self, path: str) -> Json | None:
        if path not in self.index["cards"]:
            return None
        name = f"{CARDS}/{self.index['cards'][path]}"
        if (card := self.project.load(name)).get("path") != path:
            with suppress(OSError):
                os.unlink(f"{self.project.private}/{name}.json")
            raise Stale
        return card

    def source(self, path: str) -> Source:
        from sidegraph_site.clients.hooks.source import Source

        if path not in self._sources:
            self._sources[path] = Source(f"{self.project.root}/{path}")
        return self._sources[path]

    def is_as_carded(self, card: Json) -> bool:
        return self.is_new or system.stamp(f"{self.project.root}/{card['path']}") == str(card["stamp"])

    def check_records(self, notes: list[Json]) -> None:
        """An editor that saves a record in place leaves its folder as it was."""
        files = (
            f"{self.project.store}/{folder}/{note['id']}.json"
            for note in notes
            for folder in ("decisions", "bindings")
        )
        if not self.is_new and any(system.changed_since(file, self.index["began"]) for file in files):
            raise Stale

    def check_arrivals(self, path: str) -> None:
        """Code that has a record may have been moved into this file, or the file moved here."""
        began, root = self.index["began"], self.project.root
        if self.is_new or not any(system.changed_since(f"{root}/{each}", began) for each in lineage(path)):
            return
        if self.index["lost"] and system.changed_since(f"{root}/{path}", began):
            text = self.source(path).text + os.fsencode(f"\n{path}")
            if any(all(word.encode() in text for word in words) for words in self.index["lost"]):
                raise Stale
        if not self._looked_for_moves:
            self._looked_for_moves = True
            self._check_departures()

    def edited_since(self, moment: int) -> list[str]:
        """The files with a card that have changed or gone."""
        root = self.project.root
        return [
            path
            for path in self.index["cards"]
            if not path.endswith("/")
            and (system.changed_since(f"{root}/{path}", moment) or not os.path.lexists(f"{root}/{path}"))
        ]

    def _check_departures(self) -> None:
        edited = self.edited_since(self.index["began"])
        folders = (path for path in self.index["cards"] if path.endswith("/"))
        if len(edited) > _MOST_EDITED_FILES or not all(
            os.path.lexists(f"{self.project.root}/{path}") for path in (*edited, *folders)
        ):
            raise Stale
        for card in filter(None, map(self.card, edited)):
            marks = (mark for marks in card["spans"].values() for mark in marks)
            if not all(map(self.source(card["path"]).still_defines, marks)):
                raise Stale


def lineage(path: str) -> list[str]:
    """A file, and then the directories above it, nearest first, as their cards are named."""
    parts = path.split("/")
    return [path, *("/".join(parts[:depth]) + "/" for depth in range(len(parts) - 1, 0, -1))]
