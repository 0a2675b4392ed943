"""The domains in a ring. Each has a row of its own on the left or the right, so no two labels can meet."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from integrity.explore import parts
from integrity.explore.lettering import fitted
from memory.models import Domain, Repository

WIDTH = 1100
_ROW, _MARGIN = 64, 20
_SMALLEST, _LARGEST = 6, 28  # Radii.
_NEAREST, _FARTHEST = 90, 250  # From the middle.
_THICKEST = 7


@dataclass
class Node:
    domain: Domain
    records: int
    files: int
    ties: list["Tie"] = field(default_factory=list)
    x: int = 0
    y: int = 0
    radius: int = 0

    @property
    def is_left(self) -> bool:
        return self.x < WIDTH / 2

    @property
    def label_x(self) -> int:
        return self.x + (self.radius + 8) * (-1 if self.is_left else 1)

    @property
    def label(self) -> str:
        return fitted(self.domain.title, (self.label_x if self.is_left else WIDTH - self.label_x) / 1.2)


class Tie(NamedTuple):
    other: Domain
    records: int
    edges: int


class Line(NamedTuple):
    kind: str  # "records" or "code".
    path: str
    width: str
    ends: tuple[Domain, Domain]
    strength: int


class DomainMap:
    def __init__(self, repository: Repository) -> None:
        chart = parts.read_one(repository, parts.DOMAINS)
        domains = {domain.uid: domain for domain in Domain.objects.filter(repository=repository)}
        nodes = {uid: Node(domains[uid], *counts) for uid, *counts in chart["domains"] if uid in domains}
        self.nodes = list(nodes.values())
        self.drawn = [nodes[uid] for uid in chart["ring"] if uid in nodes]
        self.more_domains, self.more_links = len(self.nodes) - len(self.drawn), chart["more_links"]
        self.width, self.height = WIDTH, math.ceil(len(self.drawn) / 2) * _ROW + 2 * _MARGIN
        self._place()
        links = [
            (nodes[one], nodes[other], *counts)
            for one, other, *counts in chart["links"]
            if {one, other} <= nodes.keys()
        ]
        self.lines = []
        for kind, column, pull in (("code", 3, 0.75), ("records", 2, 0.45)):
            largest = max((link[column] for link in links), default=0)
            self.lines += [
                self._line(kind, link[0], link[1], link[column], largest, pull)
                for link in links
                if link[column]
            ]
        for one, other, records, edges in links:
            one.ties.append(Tie(other.domain, records, edges))
            other.ties.append(Tie(one.domain, records, edges))

    def _place(self) -> None:
        """Down the right side and up the left."""
        half, most = math.ceil(len(self.drawn) / 2), max((node.records for node in self.drawn), default=0)
        for side, nodes in ((1, self.drawn[:half]), (-1, self.drawn[half:][::-1])):
            for row, node in enumerate(nodes):
                height = (row + 0.5) / len(nodes)
                bulge = math.sqrt(1 - (2 * height - 1) ** 2)
                node.x = round(WIDTH / 2 + side * (_NEAREST + (_FARTHEST - _NEAREST) * bulge))
                node.y = round(_MARGIN + height * half * _ROW)
                node.radius = max(_SMALLEST, round(_LARGEST * math.sqrt(node.records / (most or 1))))

    def _line(self, kind: str, one: Node, other: Node, count: int, largest: int, pull: float) -> Line:
        """Each kind bends by its own amount, so that both can be seen between one pair."""
        x, y = (one.x + other.x) / 2, (one.y + other.y) / 2
        bend = f"{x + pull * (WIDTH / 2 - x):.0f} {y + pull * (self.height / 2 - y + 40):.0f}"
        width = f"{1 + (_THICKEST - 1) * math.sqrt(count / largest) * (count > 1):.1f}"
        return Line(
            kind, f"M{one.x} {one.y}Q{bend} {other.x} {other.y}", width, (one.domain, other.domain), count
        )
