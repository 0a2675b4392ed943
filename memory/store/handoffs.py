"""Hand-offs: one file each, never changed, named so that a branch's latest is found without opening any."""

import hashlib
import os
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from memory.store import blanking, encoding, times
from memory.store.encoding import Damaged
from memory.store.fields import Fields
from memory.store.secrets import redacted

FOLDER = "handoffs"
VERSION = 1


class Handoff(NamedTuple):
    id: str
    branch: str
    text: str  # Empty if it only withdraws the one before it.
    by: str
    at: datetime
    commit: str
    dirty_count: int

    @property
    def path(self) -> str:
        return f"{FOLDER}/{_prefix(self.branch)}{self.id}.json"

    def serialised(self) -> str:
        return encoding.serialise(self._asdict() | {"version": VERSION, "at": times.write(self.at)})


def _prefix(branch: str) -> str:
    return f"{hashlib.sha256(branch.encode()).hexdigest()[:12]}-"


def last_id(store: Path, branch: str) -> str:
    names: list[str] = []
    with suppress(OSError):
        names = os.listdir(store / FOLDER)  # noqa: PTH208
    own = [name for name in names if name.startswith(_prefix(branch)) and name.endswith(".json")]
    return max(own, default="").removeprefix(_prefix(branch)).removesuffix(".json")


def latest(store: Path, branch: str) -> Handoff | None:
    """Raises Damaged. An older one is not given in its place."""
    if not (uid := last_id(store, branch)):
        return None
    fields = Fields(encoding.parse(encoding.read_text(store / FOLDER / f"{_prefix(branch)}{uid}.json")))
    if fields.number("version") > VERSION:
        raise Damaged("it was written by a newer release; upgrade Sidegraph")
    at = fields.time("at", required=True)
    assert at is not None
    texts = (redacted(fields.text("text", required=True)), fields.text("by"))
    return Handoff(uid, branch, *texts, at, fields.text("commit"), int(fields.number("dirty_count")))


def blanked(store: Path, secrets: Collection[str]) -> dict[str, str]:
    """By path, the new text of each file whose note holds one of these."""
    files = {}
    for file in sorted(store.glob(f"{FOLDER}/*.json")):
        with suppress(Damaged):
            value = encoding.parse(encoding.read_text(file))
            text = Fields(value).text("text")
            if (without := blanking.blank(text, secrets)) != text:
                files[f"{FOLDER}/{file.name}"] = encoding.serialise(value | {"text": without})
    return files
