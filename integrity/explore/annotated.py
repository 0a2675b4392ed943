"""One page of a file's code, in sections, each with the records on the symbol that begins it."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import islice, pairwise

from django.core.paginator import Paginator

from memory.errors import NotFound
from memory.git.blob_ids import blob_id
from memory.graph.content import as_utf8
from memory.graph.parses import Parses, Source
from memory.graph.places import FOUND, Place
from memory.graph.symbols import Outline
from memory.graph.tree import folders_of
from memory.models import Anchor, Record, Repository
from memory.models.records import unexpired
from memory.pages.excerpts import Excerpt, excerpt
from memory.recall import sources
from memory.store import times
from memory.store.standing import OPEN
from memory.sync import tables
from memory.sync.memos import DatabaseCache

LINES = 800
# Shared out among the places: those beside the code, and those of each list below it.
ROOM_BESIDE, ROOM_BELOW = 120, 20
_OPEN_AT_FIRST = 3


@dataclass
class Notes:
    """The open records on one place: accepted first, and then newest first."""

    place: Place
    is_found: bool
    keys: list[str]
    line: int = 0
    page: int = 0
    records: list[Record] = field(default_factory=list)  # Those that are shown.

    @property
    def first(self) -> list[Record]:
        return self.records[:_OPEN_AT_FIRST]

    @property
    def rest(self) -> list[Record]:
        return self.records[_OPEN_AT_FIRST:]

    @property
    def cut(self) -> int:
        return len(self.keys) - len(self.records)


class AnnotatedFile:
    def __init__(self, repository: Repository, path: str, *, page: str = "", symbol: str = "") -> None:
        """With no `page`, the one that has `symbol`."""
        self.path = path
        outline, length = _read(repository, path)
        starts = _page_starts(outline, length)
        notes = _notes(repository, [path, *folders_of(path), "."])
        here = [each for each in notes if each.place.path == path]
        self.above = [each for each in notes if each.place.path != path]
        for each in here:
            each.line = _line(outline, each.place.name) if each.is_found and length else 0
            each.page = bisect_right(starts, each.line)
        self.count, self.count_above = _count(here), _count(self.above)
        self.placed = sorted((each for each in here if each.line), key=lambda each: each.line)
        self.unplaced = [each for each in here if not each.line]
        self.wanted_line = _line(outline, symbol) if symbol else 0
        self.page = Paginator(starts, 1).get_page(page or bisect_right(starts, self.wanted_line) or 1)
        self.beside = [each for each in self.placed if each.page == self.page.number]
        first, end = [*starts, length + 1][self.page.number - 1 : self.page.number + 1]
        self._code = excerpt(repository, Place(path), end - first, first=first)
        self.span, self.length = (first, end - 1), length
        _load([(self.beside, ROOM_BESIDE), (self.unplaced, ROOM_BELOW), (self.above, ROOM_BELOW)])

    def sections(self) -> list[tuple[Excerpt, list[Notes]]]:
        if not self._code.lines:
            return [(self._code, [])]
        first, last = self.span
        by_line: dict[int, list[Notes]] = defaultdict(list, {first: []})
        for notes in self.beside:
            by_line[notes.line].append(notes)
        sections = [
            (
                Excerpt(
                    Place(f"{self.path}, from line {start}"), self._code.lines[start - first : end - first]
                ),
                by_line[start],
            )
            for start, end in pairwise([*by_line, last + 1])
        ]
        sections[-1][0].is_huge = self._code.is_huge and not self.page.has_next()
        return sections


def _read(repository: Repository, path: str) -> tuple[Outline, int]:
    """Its symbols, which a refresh has left in the cache, and how many lines can be shown."""
    try:
        content = sources.read(repository, path)
    except NotFound:
        return Outline(), 0
    if not (text := as_utf8(content)):
        return Outline(), 0
    source, parses = Source(path, blob_id(content)), Parses(DatabaseCache())
    outline = parses.outlines([source], lambda _: content)[source] if parses.handles(path) else Outline()
    return outline, text.removesuffix(b"\n").count(b"\n") + 1


def _page_starts(outline: Outline, length: int) -> list[int]:
    """Where it can, a page begins with a symbol, and so not inside a string or a comment."""
    symbols, starts = sorted(symbol.line for symbol in outline.symbols), [1]
    while (limit := starts[-1] + LINES) <= length:
        nearest = symbols[: bisect_right(symbols, limit)][-1:]
        starts.append(nearest[0] if nearest and nearest[0] > limit - LINES // 2 else limit)
    return starts


def _line(outline: Outline, name: str) -> int:
    """0 if it is not there."""
    symbol = outline.get(name)
    return symbol.line if symbol else int(not name)


def _notes(repository: Repository, paths: list[str]) -> list[Notes]:
    anchors = Anchor.objects.filter(
        unexpired(times.now(), "record__"), repository=repository, record__status__in=OPEN
    )
    rows = anchors.order_by("record__status", "-record_id").values_list("path", "name", "state", "record_id")
    keys: dict[tuple[Place, bool], dict[str, None]] = defaultdict(dict)
    for path, name, state, key in tables.among(rows, "path", paths):
        keys[Place(path, name), state in FOUND][key] = None
    return [Notes(place, is_found, list(keys[place, is_found])) for place, is_found in sorted(keys)]


def _count(notes: list[Notes]) -> int:
    return len({key for each in notes for key in each.keys})


def _load(groups: list[tuple[list[Notes], int]]) -> None:
    """Each place gets one record in its turn, until its group's room is full."""
    chosen: list[tuple[Notes, str]] = []
    for notes, room in groups:
        turns = ((each, each.keys[turn]) for turn in range(room) for each in notes if turn < len(each.keys))
        chosen += islice(turns, room)
    records = Record.objects.in_bulk({key for _, key in chosen})
    for each, key in chosen:
        if key in records:
            each.records.append(records[key])
