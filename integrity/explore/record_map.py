"""A record's neighbourhood in columns: its story to the left, its code and what else is on it to the right.

Each leaf of the spanning tree has a row of its own, so no two boxes can meet.
"""

from typing import NamedTuple

import networkx
from django.urls import reverse

from integrity.explore.lettering import FIXED, fitted, in_two_lines
from integrity.explore.neighbourhood import CENTRE, Neighbourhood, Node
from memory.graph.places import Place
from memory.models import Record
from memory.pages.labels import url_of

BOX_WIDTH, BOX_HEIGHT = 212, 58
_COLUMN, _ROW, _MARGIN = 252, 68, 4
_TEXT_WIDTH = BOX_WIDTH - 18


class Card(NamedTuple):
    x: int
    y: int
    look: str
    caption: str
    lines: list[str]
    description: str
    url: str


class Branch(NamedTuple):
    """The same graph as nested lists."""

    node: Node
    relation: str
    children: list["Branch"]


class RecordMap:
    box_width, box_height = BOX_WIDTH, BOX_HEIGHT

    def __init__(self, record: Record) -> None:
        self._around = Neighbourhood(record)
        graph = self._around.graph
        self._tree: networkx.DiGraph[str] = networkx.DiGraph()
        self._tree.add_node(CENTRE)
        self._tree.add_edges_from(edge for edge in graph.edges if graph.edges[edge]["is_first"])
        cells = self._cells()
        left, top = (min(cell[axis] for cell in cells.values()) for axis in (0, 1))
        self._corners = {
            name: (round((column - left) * _COLUMN) + _MARGIN, round((row - top) * _ROW) + _MARGIN)
            for name, (column, row) in cells.items()
        }
        self.width = max(x for x, _ in self._corners.values()) + BOX_WIDTH + _MARGIN
        self.height = max(y for _, y in self._corners.values()) + BOX_HEIGHT + _MARGIN
        self.cards = [self._card(name) for name in networkx.dfs_preorder_nodes(self._tree, CENTRE)]
        # A longer line would pass behind the boxes of the column between. The list has those ties too.
        short = (edge for edge in graph.edges if abs(cells[edge[0]][0] - cells[edge[1]][0]) == 1)
        self.lines = [(self._curve(*edge), self._tree.has_edge(*edge)) for edge in short]
        self.branches = self._branches(CENTRE)

    def _cells(self) -> dict[str, tuple[int, float]]:
        depths = networkx.single_source_shortest_path_length(self._tree, CENTRE)
        cells = {CENTRE: (0, 0.0)}
        for side in (-1, 1):
            roots = [name for name in self._tree[CENTRE] if self._is_code(name) == (side == 1)]
            rows = self._rows(roots)
            middle = (rows[roots[0]] + rows[roots[-1]]) / 2 if roots else 0
            cells |= {name: (side * depths[name], row - middle) for name, row in rows.items()}
        return cells

    def _is_code(self, name: str) -> bool:
        node = self._around.node(name)
        return node.kind == "place" or node.relation == "anchors"

    def _rows(self, roots: list[str]) -> dict[str, float]:
        """Each leaf takes the next row, and a parent sits halfway along its children."""
        rows: dict[str, float] = {}
        leaves = 0
        for root in roots:
            for name in networkx.dfs_postorder_nodes(self._tree, root):
                children = [rows[child] for child in self._tree[name]]
                rows[name] = (min(children) + max(children)) / 2 if children else leaves
                leaves += not children
        return rows

    def _card(self, name: str) -> Card:
        node = self._around.node(name)
        item, look, caption, url = node.item, node.kind, node.relation, node.url
        text = item.title if item else node.text
        lines = in_two_lines(text, _TEXT_WIDTH)
        if item:
            is_neighbour = isinstance(item, Record) and name != CENTRE
            url = reverse("record-map", args=[item.repository_id, item.uid]) if is_neighbour else url_of(item)
            caption += "" if item.status == "accepted" else f", {item.status}"
            look = "centre" if name == CENTRE else f"{look} {item.status}"
        elif node.kind == "place":
            place = Place.read(text)
            lines = [
                fitted(part, _TEXT_WIDTH, FIXED, keep_end=True) for part in (place.name, place.path) if part
            ]
            look += " lost" if node.is_lost else ""
        return Card(
            *self._corners[name], look, fitted(caption, _TEXT_WIDTH, 6), lines, f"{caption}: {text}", url
        )

    def _curve(self, one: str, other: str) -> str:
        (x, y), (far_x, far_y) = sorted((self._corners[one], self._corners[other]))
        start, y, far_y = x + BOX_WIDTH, y + BOX_HEIGHT // 2, far_y + BOX_HEIGHT // 2
        bend = (start + far_x) // 2
        return f"M{start} {y}C{bend} {y} {bend} {far_y} {far_x} {far_y}"

    def _branches(self, name: str) -> list[Branch]:
        return [
            Branch(
                self._around.node(child), edge["relation"], self._branches(child) if edge["is_first"] else []
            )
            for child, edge in self._around.graph[name].items()
        ]
