"""The domains in a ring, or on a phone in a column. Each label has a row of its own, so no two can meet."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from integrity.explore import parts
from integrity.explore.lettering import fitted
from memory.models import Domain, Repository

_WIDE, _NARROW = 1100, 340
_ROW, _LOWEST_RING, _COLUMN_X = 62, 440, 112
_SMALLEST, _LARGEST = 6, 28  # Radii.
_NEAREST, _FARTHEST = 40, 250  # From the middle of the ring.
_THICKEST = 6
_BOLD_LETTER = 8.4
# Each kind of line bends by its own amount, so that both can be seen between one pair.
_BENDS = {"edges": 0.7, "records": 0.35}


class Tie(NamedTuple):
    other: Domain
    records: int
    edges: int


class Row(NamedTuple):
    domain: Domain
    records: int
    files: int
    ties: list[Tie] | None  # None if it is not drawn.


class Circle(NamedTuple):
    row: Row
    x: int
    y: int
    radius: int
    is_left: bool
    label_x: int
    label: str


class Line(NamedTuple):
    kind: str
    path: str
    width: str
    ends: tuple[Domain, Domain]
    strength: int


class Drawing(NamedTuple):
    screen: str
    width: int
    height: int
    circles: list[Circle]
    lines: list[Line]


class DomainMap:
    def __init__(self, repository: Repository) -> None:
        chart = parts.read_one(repository, parts.DOMAINS)
        domains = {domain.uid: domain for domain in Domain.objects.filter(repository=repository)}
        ties: dict[str, list[Tie]] = {uid: [] for uid in chart["ring"] if uid in domains}
        for one, other, *counts in chart["links"]:
            if one in ties and other in ties:
                ties[one].append(Tie(domains[other], *counts))
                ties[other].append(Tie(domains[one], *counts))
        rows = {
            uid: Row(domains[uid], records, files, ties.get(uid))
            for uid, records, files in chart["domains"]
            if uid in domains
        }
        self.rows, self._ring = list(rows.values()), [rows[uid] for uid in ties]
        self.more_domains, self.more_links = len(rows) - len(ties), chart["more_links"]

    def drawings(self) -> list[Drawing]:
        return [self._as_ring(), self._as_column()]

    def _as_ring(self) -> Drawing:
        """Down the right side and up the left."""
        half, circles = math.ceil(len(self._ring) / 2), []
        height = max(half * _ROW, min(half * 3 * _ROW, _LOWEST_RING))
        for side, rows in ((1, self._ring[:half]), (-1, self._ring[half:][::-1])):
            for number, row in enumerate(rows):
                down = (number + 0.5) / len(rows)
                out = _NEAREST + (_FARTHEST - _NEAREST) * math.sqrt(1 - (2 * down - 1) ** 2)
                circles.append(self._circle(row, _WIDE / 2 + side * out, down * height, side, _WIDE))
        return Drawing("wide", _WIDE, height, circles, list(_lines(circles, _WIDE / 2, height / 2 + _ROW)))

    def _as_column(self) -> Drawing:
        circles = [
            self._circle(row, _COLUMN_X, (number + 0.5) * _ROW, 1, _NARROW)
            for number, row in enumerate(self._ring)
        ]
        return Drawing(
            "narrow", _NARROW, len(circles) * _ROW, circles, list(_lines(circles, -1.7 * _COLUMN_X))
        )

    def _circle(self, row: Row, x: float, y: float, side: int, width: int) -> Circle:
        most = max(each.records for each in self._ring) or 1
        radius = max(_SMALLEST, round(_LARGEST * math.sqrt(row.records / most)))
        label_x = round(x + side * (radius + 8))
        label = fitted(row.domain.title, label_x if side < 0 else width - label_x, _BOLD_LETTER)
        return Circle(row, round(x), round(y), radius, side < 0, label_x, label)


def _lines(circles: list[Circle], towards_x: float, towards_y: float | None = None) -> Iterator[Line]:
    by_uid = {circle.row.domain.uid: circle for circle in circles}
    pairs = [
        (one, tie) for one in circles for tie in one.row.ties or () if one.row.domain.uid < tie.other.uid
    ]
    for kind, bend in _BENDS.items():
        largest = max((getattr(tie, kind) for _, tie in pairs), default=0)
        for one, tie in pairs:
            if count := getattr(tie, kind):
                other = by_uid[tie.other.uid]
                x, y = (one.x + other.x) / 2, (one.y + other.y) / 2
                x, y = x + bend * (towards_x - x), y + bend * ((towards_y or y) - y)
                width = 1 + (_THICKEST - 1) * (count - 1) / max(largest - 1, _THICKEST)
                path = f"M{one.x} {one.y}Q{x:.0f} {y:.0f} {other.x} {other.y}"
                yield Line(kind, path, f"{width:.1f}", (one.row.domain, tie.other), count)
