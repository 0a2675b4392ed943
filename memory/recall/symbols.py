"""What a half-typed anchor can mean. It reads the index and the cached parses, and parses nothing."""

import heapq
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from memory.graph.parses import Parses
from memory.graph.places import Place
from memory.graph.symbols import Outline
from memory.graph.terms import defines_term
from memory.graph.tree import folders_of
from memory.models import Repository, SourceFile, Term
from memory.sync import listing
from memory.sync.memos import DatabaseCache

MOST = 12
_FILES_OPENED = 60


class Suggestion(NamedTuple):
    place: Place
    kind: str  # A symbol's kind, `file` or `directory`.


class Suggestions(NamedTuple):
    best: list[Suggestion]
    has_more: bool
    is_complete: bool  # Whether every source file has been parsed.


def suggest(repository: Repository, typed: str) -> Suggestions:
    """`typed` is part of a path, part of a name, or both with `::` between them."""
    files = listing.remembered(repository)
    path, separator, name = typed.strip().casefold().removeprefix("./").partition("::")
    if separator:
        paths = _shortest((each for each in files.parse_keys if path in each.casefold()), path)
        if name and len(paths) > _FILES_OPENED:
            paths = [each for each in _defining(repository, name) if path in each.casefold()]
        found = list(_symbols(files, paths, name))
    else:
        name = path
        found = list(_paths(files, name))
        if name and "/" not in name:
            found += _symbols(files, _defining(repository, name), name)
    best = heapq.nsmallest(MOST, found, key=lambda suggestion: _rank(suggestion.place, name))
    return Suggestions(best, len(found) > MOST, bool(files.stamps) and not files.unparsed_sources)


def _paths(files: listing.Listing, part: str) -> Iterator[Suggestion]:
    matches = [path for path in files.blobs if part in path.casefold()]
    parents = {path.rpartition("/")[0] for path in matches} - {""}
    folders = (each for each in parents.union(*map(folders_of, parents)) if part in f"{each}/".casefold())
    yield from (Suggestion(Place(path), "file") for path in _shortest(matches, part))
    yield from (Suggestion(Place(path), "directory") for path in _shortest(folders, part))


def _shortest(paths: Iterable[str], part: str) -> list[str]:
    return heapq.nsmallest(_FILES_OPENED + 1, paths, key=lambda path: _rank(Place(path), part))


def _defining(repository: Repository, name: str) -> list[str]:
    """The files that define a name whose last segment begins as this one's does, nearest match first."""
    start = defines_term(name)
    # A range can use the index. This end of it holds in any collation, as letters are ordered alike in all.
    stem = re.sub("[^a-y]+$", "", start)
    own = SourceFile.objects.filter(repository=repository).exclude(parse_key="")
    terms = Term.objects.filter(
        term__gte=start, term__lt=stem[:-1] + chr(ord(stem[-1]) + 1), term__startswith=start
    ).filter(parse_key__in=own.values("parse_key"))
    keys = terms.order_by("term", "parse_key").values_list("parse_key", flat=True)[: _FILES_OPENED * 10]
    nearness = {key: index for index, key in reversed(list(enumerate(keys)))}
    parse_keys = listing.remembered(repository).parse_keys
    paths = [path for path, key in parse_keys.items() if key in nearness]
    return sorted(paths, key=lambda path: (nearness[parse_keys[path]], path))


def _symbols(files: listing.Listing, paths: list[str], part: str) -> Iterator[Suggestion]:
    keys = {path: files.parse_keys.get(path, "") for path in paths[:_FILES_OPENED]}
    outlines = Parses(DatabaseCache()).known(set(keys.values()))
    for path, key in keys.items():
        for symbol in outlines.get(key, Outline()).symbols:
            if part in symbol.name.casefold():
                yield Suggestion(Place(path, symbol.name), symbol.kind)


def _rank(place: Place, part: str) -> tuple[bool, bool, bool, int, Place]:
    whole = (place.name or place.path).casefold()
    last = whole.rpartition("." if place.name else "/")[2]
    begins = last.startswith(part) or whole.startswith(part)
    return part not in (whole, last), not begins, "test" in place.path, len(whole), place
