"""Where an anchor was when it was written, and where it is now."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple


class Target(StrEnum):
    SYMBOL = "symbol"
    FILE = "file"
    DIRECTORY = "directory"
    REPOSITORY = "repository"


class State(StrEnum):
    LIVE = "live"  # Where it was written.
    MOVED = "moved"  # Followed to another place.
    AMBIGUOUS = "ambiguous"
    ORPHANED = "orphaned"


FOUND = (State.LIVE, State.MOVED)
LOST = (State.ORPHANED, State.AMBIGUOUS)


class Place(NamedTuple):
    path: str  # From the project root, with slashes. "." is the repository.
    name: str = ""  # A qualified symbol name; empty for a file or a directory.

    def __str__(self) -> str:
        return f"{self.path}::{self.name}" if self.path and self.name else self.path or self.name

    @classmethod
    def read(cls, text: str) -> "Place":
        """The reverse of `str`, for a place that has a path."""
        path, _, name = text.partition("::")
        return cls(path, name)


@dataclass(frozen=True)
class Origin:
    """What is known about an anchor's code at the time of capture or of the last confirmation."""

    target: Target
    place: Place
    commit: str = ""  # HEAD at the time. The code may have been uncommitted, and the commit may be gone.
    fingerprint: dict[str, Any] | None = None  # From `follow.take_fingerprint`. The peer stores none.
    lookalikes: tuple[Place, ...] | None = None  # Namesakes and copies at the time; None if unknown.
    record_file: str = ""  # The commit that added this file stands in for a missing `commit`.
    pinned: Place | None = None  # Where the store says it is now, if that differs from `place`.


class Move(NamedTuple):
    """One step that an anchor took, with its evidence."""

    source: Place
    destination: Place
    why: str
    confidence: float
    commit: str = ""  # Empty when the step is not tied to one commit.


@dataclass(frozen=True)
class Location:
    state: State
    place: Place  # Today's place; for a lost anchor, where its code would be looked for today.
    drifted: bool | None = None  # None means unknown.
    moves: tuple[Move, ...] = ()
    candidates: tuple[Place, ...] = ()
    # False: only a change to HEAD, or to the file at the origin or at `place`, can change this answer.
    volatile: bool = False
