"""A breadth-first walk within budgets, which remembers how it came to each place and why it stopped."""

from collections import deque
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from memory.graph.edges import Edge
from memory.graph.places import Place

# The edges at a place. Each leads to its other end, whichever way it points.
EdgesAt = Callable[[Place], Iterable[Edge]]


class Budgets(NamedTuple):
    depth: int
    nodes: int  # Places reached, beside the roots.
    edges: int  # Edges looked at.


class Cut(StrEnum):
    """The budget that ended a walk."""

    DEPTH = "depth"
    NODES = "nodes"
    EDGES = "edges"


class Arrival(NamedTuple):
    depth: int
    parent: Place | None = None  # A root has neither a parent nor an edge.
    edge: Edge | None = None


@dataclass
class Walk:
    arrivals: dict[Place, Arrival] = field(default_factory=dict)  # Nearest first.
    cut: Cut | None = None
    goal: Place | None = None
    edges: int = 0

    @property
    def reached(self) -> list[Place]:
        return [place for place, arrival in self.arrivals.items() if arrival.depth]

    def route(self, place: Place) -> list[Place]:
        """A shortest way from a root to this place, with both ends."""
        route = [place]
        while parent := self.arrivals[route[-1]].parent:
            route.append(parent)
        return route[::-1]

    def chain(self, place: Place) -> list[Edge]:
        return [edge for stop in self.route(place) if (edge := self.arrivals[stop].edge)]


def walk(roots: Iterable[Place], edges_at: EdgesAt, budgets: Budgets, goals: Container[Place] = ()) -> Walk:
    """It ends at the first goal. A budget counts as a cut only if there was more to do."""
    found = Walk(dict.fromkeys(roots, Arrival(0)))
    found.goal = next((root for root in found.arrivals if root in goals), None)
    waiting, most = deque(found.arrivals), len(found.arrivals) + budgets.nodes
    while waiting and not found.goal:
        here = waiting.popleft()
        depth = found.arrivals[here].depth + 1
        for edge in edges_at(here):
            if found.edges == budgets.edges:
                found.cut = Cut.EDGES
                return found
            found.edges += 1
            there = edge.target if edge.source == here else edge.source
            if there in found.arrivals:
                continue
            if depth > budgets.depth or len(found.arrivals) == most:
                found.cut = Cut.DEPTH if depth > budgets.depth else Cut.NODES
                return found
            found.arrivals[there] = Arrival(depth, here, edge)
            waiting.append(there)
            if there in goals:
                found.goal = there
                break
    return found
