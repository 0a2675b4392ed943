"""Where the code of a lost anchor may be now. These are guesses, for a person to judge."""

import difflib
from collections.abc import Iterator
from typing import NamedTuple

from memory.graph.places import Place, Target
from memory.models import Anchor, Repository
from memory.recall import sights, symbols
from memory.sync import listing

MOST = 3


class Guess(NamedTuple):
    place: Place
    why: str


def guesses(repository: Repository, anchor: Anchor) -> list[Guess]:
    """Likeliest first. It parses at most the anchor's own file."""
    found: dict[Place, Guess] = {}
    for guess in _guesses(repository, anchor):
        if guess.place != anchor.place:
            found.setdefault(guess.place, guess)
        if len(found) == MOST:
            break
    return list(found.values())


def _guesses(repository: Repository, anchor: Anchor) -> Iterator[Guess]:
    for candidate in (anchor.trail or {}).get("candidates", ()):
        yield Guess(Place.read(candidate), "Its code or its name resembles what was lost.")
    if own_name := _last_part(anchor.place):
        for suggestion in symbols.suggest(repository, own_name).best:
            if _last_part(suggestion.place) == own_name:
                yield Guess(suggestion.place, "It has the same name.")
    files = listing.remembered(repository).blobs
    if anchor.target == Target.SYMBOL and anchor.path in files:
        names = [symbol.name for symbol in sights.tree_of(repository, [anchor]).outline(anchor.path).symbols]
        for name in difflib.get_close_matches(anchor.name, names, n=2, cutoff=0.7):
            yield Guess(Place(anchor.path, name), "It has a similar name, in the same file.")
        yield Guess(Place(anchor.path), "The file that held it is still there.")
    elif (folder := anchor.path.rpartition("/")[0]) and any(path.startswith(f"{folder}/") for path in files):
        yield Guess(Place(folder), "The folder that held it is still there.")


def _last_part(place: Place) -> str:
    return place.name.rpartition(".")[2] or place.path.rpartition("/")[2]
