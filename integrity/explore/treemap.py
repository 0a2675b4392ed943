"""One folder as nested rectangles. The area of the drawing bounds their number, whatever the folder holds."""

from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

import squarify

from integrity.explore import addresses, parts
from integrity.explore.folders import Entry
from integrity.explore.lettering import FIXED, PROPORTIONAL, fitted
from memory.errors import NotFound
from memory.models import Repository
from memory.recall.text import counted

# One drawing for wide screens and one for narrow: scaled down, the first could not be read.
SCREENS = {"wide": (1180, 600), "narrow": (340, 520)}
_DEPTH = 3
_SMALLEST_TILE = 1500  # Square pixels.
_SMALLEST_OPENED = 0.02  # Of the whole.
_HEADER, _MARGIN, _LINE = 20, 3, 16


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int


class Tile(NamedTuple):
    box: Box
    level: str  # An entry's; or "opened" for a folder that shows its contents; or "rest".
    url: str
    description: str
    name: str
    detail: str


class Treemap:
    def __init__(self, repository: Repository, folder: str, *, by_files: bool, has_history: bool) -> None:
        self.repository, self.folder, self.by_files, self.has_history = (
            repository,
            folder,
            by_files,
            has_history,
        )
        self.listing = parts.read_one(repository, parts.folder(folder))
        if self.listing is None:
            raise NotFound("There is no such folder.")
        self.total = Entry(*self.listing["total"])
        self.by_changes = bool(self.total.changes) and not by_files
        self.entries = self._largest_first(self.listing["entries"])
        self.neglected = [Entry(*row) for row in self.listing["neglected"]]

    def url(self, entry: Entry) -> str:
        if entry.is_folder:
            return addresses.of_folder(self.repository.pk, entry.path, by_files=self.by_files)
        return addresses.of_code(self.repository.pk, entry.path)

    def drawings(self) -> list[tuple[str, Box, list[Tile]]]:
        boxes = {screen: Box(0, 0, *size) for screen, size in SCREENS.items()}
        return [
            (screen, box, list(self._tiles(self.total, self.entries, box))) for screen, box in boxes.items()
        ]

    def _largest_first(self, rows: list[list[object]]) -> list[Entry]:
        entries = list(map(Entry._make, rows))
        return entries if self.by_changes else sorted(entries, key=lambda entry: -entry.files)

    @cached_property
    def _contents(self) -> dict[str, list[Entry]]:
        """Of the folders that are large enough to show theirs. One query for each depth."""
        contents: dict[str, list[Entry]] = {}
        entries, least = self.entries, _SMALLEST_OPENED * self.total.size(self.by_changes)
        for _ in range(_DEPTH):
            large = [each.path for each in entries if each.is_folder and each.size(self.by_changes) >= least]
            listings, entries = parts.read(self.repository, map(parts.folder, large)), []
            for path in large:
                if listing := listings.get(parts.folder(path)):
                    contents[path] = self._largest_first(listing["entries"])
                    entries += contents[path]
        return contents

    def _tiles(self, folder: Entry, entries: list[Entry], box: Box) -> Iterator[Tile]:
        whole = folder.size(self.by_changes)
        shown = self._large_enough(entries, whole, box)
        sizes = [entry.size(self.by_changes) for entry in shown]
        rest = whole - sum(sizes)
        boxes = _divided(box, [*sizes, rest] if rest else sizes)
        for entry, own in zip(shown, boxes, strict=False):
            inner = Box(
                own.x + _MARGIN, own.y + _HEADER, own.width - 2 * _MARGIN, own.height - _HEADER - _MARGIN
            )
            contents = (
                self._contents.get(entry.path, []) if min(inner.width, inner.height) >= 3 * _LINE else []
            )
            is_opened = bool(self._large_enough(contents, entry.size(self.by_changes), inner))
            yield self._tile(entry, folder, own, is_opened=is_opened)
            if is_opened:
                yield from self._tiles(entry, contents, inner)
        if rest:
            count = sum(1 for entry in entries[len(shown) :] if entry.size(self.by_changes))
            url = "#contents" if folder is self.total else self.url(folder)
            description = f"{count:,} more in {folder.path or 'the repository'}, too small to draw"
            yield Tile(boxes[-1], "rest", url, description, _lettered(f"{count:,} more", boxes[-1], 1), "")

    def _large_enough(self, entries: list[Entry], whole: int, box: Box) -> list[Entry]:
        least = _SMALLEST_TILE * whole / max(1, box.width * box.height)
        shown = list(takewhile(lambda entry: entry.size(self.by_changes) >= least, entries))
        # A tile for "1 more" would be no smaller than that one.
        left = [each for each in entries[len(shown) : len(shown) + 2] if each.size(self.by_changes)]
        return shown + left if shown and len(left) == 1 else shown

    def _tile(self, entry: Entry, folder: Entry, box: Box, *, is_opened: bool) -> Tile:
        mark = "/" if entry.is_folder else ""
        records = counted(entry.records, "record") if entry.records else "no records"
        facts = [
            *([counted(entry.changes, "change")] if self.has_history else []),
            *([counted(entry.files, "file")] if entry.is_folder else []),
            records,
        ]
        fullest = f"{facts[0]} · {records}" if len(facts) > 1 else records
        detail = next(
            (text for text in (fullest, records) if _lettered(text, box, 2, PROPORTIONAL) == text), ""
        )
        return Tile(
            box,
            "opened" if is_opened else entry.level(self.by_changes),
            self.url(entry),
            f"{entry.path}{mark}: {', '.join(facts)}",
            _lettered(entry.path.removeprefix(f"{folder.path}/") + mark, box, 1),
            "" if is_opened else detail,
        )


def _lettered(text: str, box: Box, line: int, letter: float = FIXED) -> str:
    return fitted(text, box.width - 8, letter) if box.height >= line * _LINE + 4 else ""


def _divided(box: Box, sizes: list[int]) -> list[Box]:
    areas = squarify.normalize_sizes(sizes, box.width, box.height) if sizes else []
    boxes = []
    for part in squarify.squarify(areas, *box):
        left, top = round(part["x"]), round(part["y"])
        boxes.append(
            Box(left, top, round(part["x"] + part["dx"]) - left, round(part["y"] + part["dy"]) - top)
        )
    return boxes
