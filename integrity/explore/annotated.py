"""A file's code in sections, each with the records on the symbol that begins it."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

from memory.errors import NotFound
from memory.graph.parses import Parses, Source
from memory.graph.places import FOUND, Place
from memory.graph.symbols import Outline
from memory.graph.tree import blob_id, folders_of
from memory.models import Anchor, Record, Repository
from memory.pages.excerpts import Excerpt, excerpt
from memory.recall import sources
from memory.sync.memos import DatabaseCache

MOST_LINES = 2500
MOST_RECORDS = 200
MOST_FROM_ABOVE = 10
_OPEN_AT_FIRST = 3


@dataclass
class Notes:
    """The records on one place."""

    place: Place
    records: list[Record] = field(default_factory=list)
    line: int = 0

    @property
    def first(self) -> list[Record]:
        return self.records[:_OPEN_AT_FIRST]

    @property
    def rest(self) -> list[Record]:
        return self.records[_OPEN_AT_FIRST:]


class AnnotatedFile:
    def __init__(self, repository: Repository, path: str) -> None:
        self.repository, self.path = repository, path
        self.whole = excerpt(repository, Place(path), MOST_LINES)
        self.count, anchors = self._anchors([path], MOST_RECORDS)
        self.cut = self.count - len({anchor.record_id for anchor in anchors})
        self.count_above, above = self._anchors([*folders_of(path), "."], MOST_FROM_ABOVE)
        self.above = _by_place(above)
        self.cut_above = self.count_above - len({anchor.record_id for anchor in above})
        self.lost = _by_place([anchor for anchor in anchors if anchor.state not in FOUND])
        found = _by_place([anchor for anchor in anchors if anchor.state in FOUND])
        outline = self._outline() if any(notes.place.name for notes in found) else Outline()
        for notes in found:
            symbol = outline.get(notes.place.name)
            notes.line = symbol.line if symbol else 0 if notes.place.name else 1
        is_shown = range(1, len(self.whole.lines) + 1).__contains__
        self.elsewhere = [notes for notes in found if not is_shown(notes.line)]
        self.beside = sorted((notes for notes in found if is_shown(notes.line)), key=lambda notes: notes.line)

    def sections(self) -> list[tuple[Excerpt, list[Notes]]]:
        by_line = defaultdict(list)
        for notes in self.beside:
            by_line[notes.line].append(notes)
        starts = sorted({1, *by_line})
        sections = []
        for start, end in zip(starts, [*starts[1:], None], strict=True):
            lines = self.whole.lines[start - 1 : end and end - 1]
            part = (
                Excerpt(Place(f"{self.path}, from line {start}"), lines)
                if end
                else replace(self.whole, lines=lines)
            )
            sections.append((part, by_line[start]))
        return sections

    def _anchors(self, paths: list[str], most: int) -> tuple[int, list[Anchor]]:
        """How many open records are on these paths, and the anchors of the first: accepted, then newest."""
        here = Anchor.objects.filter(repository=self.repository, path__in=paths)
        records = Record.objects.filter(pk__in=here.values("record")).open().order_by("status", "-key")
        shown = here.filter(record__in=list(records.values_list("pk", flat=True)[:most]))
        return records.count(), list(shown.select_related("record").order_by("record__status", "-record_id"))

    def _outline(self) -> Outline:
        """Following the anchors left this file's parse in the cache."""
        try:
            content = sources.read(self.repository, self.path)
        except NotFound:
            return Outline()
        source, parses = Source(self.path, blob_id(content)), Parses(DatabaseCache())
        return (
            parses.outlines([source], lambda _: content)[source] if parses.handles(self.path) else Outline()
        )


def _by_place(anchors: list[Anchor]) -> list[Notes]:
    places: dict[Place, dict[str, Record]] = defaultdict(dict)
    for anchor in anchors:
        places[anchor.place][anchor.record_id] = anchor.record
    return [Notes(place, list(places[place].values())) for place in sorted(places)]
