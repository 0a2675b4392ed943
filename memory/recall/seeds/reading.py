"""What became of one seed."""

from dataclasses import dataclass
from typing import NamedTuple

from memory.graph.places import Place
from memory.recall.refs import Ref, Resolution

UNLISTED = "it is on disk, but ignored, empty, or a link that leads elsewhere"
REMOVED = "it was there once, and has been removed"


class Lead(NamedTuple):
    """What one rung of the ladder found. Only a single place is ever read."""

    places: tuple[Place, ...]
    why: str


class Folder(NamedTuple):
    files: list[str]  # At any depth.
    read: list[str]  # Empty if there are too many.
    records: dict[str, int]  # By file. Counted only if some files are not read.


@dataclass(frozen=True)
class Reading:
    ref: Ref  # As typed.
    literal: Resolution  # Without any guess. If nothing is there, its directories' records still hold.
    guess: Resolution | None = None
    why: str = ""  # The ground for the guess, or what is known about a seed that was not found.
    folder: Folder | None = None

    @property
    def meant(self) -> Resolution:
        return self.guess or self.literal
