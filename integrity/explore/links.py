"""The code's calls, imports and inheritance, reduced to what the maps draw."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from integrity.explore.domains import Areas, Pair
from memory import progress
from memory.graph.edges import Edge, Edges
from memory.graph.places import Place
from memory.sync import tables
from memory.sync.code import Code

MOST_FILES = 3000
_FILES_AT_A_TIME = 500
# How the other end stands to this one: when it is the target, and when it is the source.
_WORDS = {
    "calls": ("called by the anchor", "calls the anchor"),
    "inherits": ("a base of the anchor", "inherits from the anchor"),
    "imports": ("imported by the anchor", "imports the anchor"),
}


class Links(NamedTuple):
    # By the path and then the name of a place with a record: other such places, and how each stands to it.
    neighbours: dict[str, dict[str, dict[str, str]]]
    between_areas: Counter[Pair]
    left_out: int  # Files whose edges were not read.


def find(code: Code, anchored: set[Place], areas: Areas) -> Links:
    with_records = {place.path for place in anchored}
    wanted = [
        path for path in code.tree.files if (path in with_records or areas.of(path)) and code.is_graphed(path)
    ]
    # By checksum, so that what is left out is spread over the tree.
    wanted.sort(key=lambda path: (path not in with_records, zlib.crc32(path.encode())))
    found = Links(defaultdict(lambda: defaultdict(dict)), Counter(), max(0, len(wanted) - MOST_FILES))
    for edge in _edges(code, sorted(wanted[:MOST_FILES])):
        _note_neighbours(found, edge, anchored)
        ours, theirs = areas.of(edge.source.path), areas.of(edge.target.path)
        found.between_areas.update((min(pair), max(pair)) for pair in product(ours - theirs, theirs - ours))
    return found


def _edges(code: Code, paths: list[str]) -> Iterator[Edge]:
    """Only the certain ones: a guess would be drawn as a fact."""
    edges, done = Edges(code.tree), 0
    with progress.step("Linking the code") as report:
        for batch in tables.batches(paths, _FILES_AT_A_TIME):
            code.tree.outlines(batch)
            for path in batch:
                yield from (
                    edge for edge in edges.outgoing(path) if edge.relation in _WORDS and not edge.inferred
                )
                done += 1
                report(done, len(paths))


def _note_neighbours(found: Links, edge: Edge, anchored: set[Place]) -> None:
    around_source, around_target = _outwards(edge.source), _outwards(edge.target)
    # What holds both ends is no neighbour of either.
    sources = [place for place in around_source if place in anchored and place not in around_target]
    targets = [place for place in around_target if place in anchored and place not in around_source]
    if sources and targets:
        as_target, as_source = _WORDS[edge.relation]
        for places, other, words in ((sources, targets[0], as_target), (targets, sources[0], as_source)):
            for place in places:
                found.neighbours[place.path][place.name].setdefault(str(other), words)


def _outwards(place: Place) -> list[Place]:
    """A symbol, those around it, and then its file."""
    names = place.name.split(".") if place.name else []
    return [Place(place.path, ".".join(names[:depth])) for depth in range(len(names), -1, -1)]
