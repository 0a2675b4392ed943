"""Which files belong together, at three levels, and which symbols the code leans on. The answers depend
on the graph alone: networkx is given numbers in sorted order, and a fixed seed."""

from collections import Counter
from collections.abc import Collection, Iterable
from math import log2

import networkx

from memory.graph.edges import Edge
from memory.graph.files import folder_of
from memory.graph.places import Place

LEVELS = 3
DAMPING = 0.85
# Being in one folder counts as much as one use. It gives a file with no edges a home.
_FOLDER_WEIGHT = 1.0
_SMALLEST_SPLIT = 5  # In files.


def pagerank(places: Iterable[Place], edges: Iterable[Edge]) -> dict[Place, float]:
    """Rank flows from a user to what it uses. The ranks add up to 1."""
    numbers = {place: number for number, place in enumerate(sorted(places))}
    pairs = sorted(
        {
            (numbers[source], numbers[target])
            for source, target, *_ in edges
            if numbers.keys() >= {source, target}
        }
    )
    uses = Counter(source for source, _ in pairs)
    graph: networkx.DiGraph[int] = networkx.DiGraph()
    graph.add_nodes_from(numbers.values())
    graph.add_weighted_edges_from((source, target, 1 / uses[source]) for source, target in pairs)
    # networkx's own `pagerank` needs SciPy. Where each node's weights add up to 1, Katz centrality is
    # PageRank but for its scale.
    scores = networkx.katz_centrality(graph, DAMPING, tol=1e-6, normalized=False, weight="weight")
    total = sum(scores.values())
    return {place: scores[number] / total for place, number in numbers.items()}


def levels(files: Collection[str], edges: Iterable[Edge]) -> list[list[list[str]]]:
    """Partitions of the files, coarsest first. Each group lies within one group of the level before."""
    paths = sorted(files)
    numbers = {path: number for number, path in enumerate(paths)}
    uses = Counter(
        (min(ends), max(ends))
        for edge in edges
        if len(ends := {numbers[each.path] for each in (edge.source, edge.target) if each.path in numbers})
        == 2
    )
    graph: networkx.Graph[int] = networkx.Graph()
    graph.add_nodes_from(range(len(paths)))
    # A file that calls one helper fifty times is not fifty times as close to it.
    graph.add_weighted_edges_from((*pair, 1 + log2(count)) for pair, count in sorted(uses.items()))
    groups, found = [list(range(len(paths)))] if paths else [], []
    for _ in range(LEVELS):
        groups = [part for group in groups for part in _split(graph, group, paths)]
        found.append([[paths[number] for number in group] for group in groups])
    return found


def _split(graph: "networkx.Graph[int]", group: list[int], paths: list[str]) -> list[list[int]]:
    if len(group) < _SMALLEST_SPLIT:
        return [group]
    inside, folders = (
        set(group),
        {folder: ~n for n, folder in enumerate(sorted({folder_of(paths[n]) for n in group}))},
    )
    part: networkx.Graph[int] = networkx.Graph()
    part.add_nodes_from(group)
    for number in group:
        ties = graph[number].items()
        part.add_weighted_edges_from((number, other, tie["weight"]) for other, tie in ties if other in inside)
        part.add_edge(number, folders[folder_of(paths[number])], weight=_FOLDER_WEIGHT)
    found = networkx.community.louvain_communities(part, seed=0)
    return sorted(filter(None, (sorted(inside & members) for members in found)))
