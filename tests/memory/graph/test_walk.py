"""The walk, held against networkx on random graphs."""

import random
from itertools import pairwise

import networkx
import pytest

from memory.graph.edges import Edge
from memory.graph.places import Place
from memory.graph.walk import Budgets, Cut, walk

AMPLE = Budgets(100, 1000, 100_000)
VIEWS = {"out": lambda graph: graph, "in": networkx.reverse, "both": networkx.DiGraph.to_undirected}


def cases(way):
    for seed in range(300):
        chance = random.Random(seed)
        size = chance.randint(1, 25)
        numbered = networkx.gnp_random_graph(size, chance.uniform(0, 3 / size), seed=seed, directed=True)
        numbered.add_edges_from((n, n) for n in range(size) if chance.random() < 0.1)
        graph = networkx.relabel_nodes(numbered, lambda n: Place(f"{n % 4}.py", f"f{n}"))

        def edges_at(place, graph=graph):
            pairs = [
                *(graph.out_edges(place) if way != "in" else ()),
                *(graph.in_edges(place) if way != "out" else ()),
            ]
            return [Edge(*pair, "calls") for pair in pairs]

        roots = chance.sample(sorted(graph), chance.randint(1, min(3, size)))
        distances = networkx.multi_source_dijkstra_path_length(VIEWS[way](graph), roots)
        yield chance, graph, roots, edges_at, distances


def depths(found):
    return {place: arrival.depth for place, arrival in found.arrivals.items()}


@pytest.mark.parametrize("way", VIEWS)
def test_it_reaches_what_networkx_does_by_chains_that_are_real_and_shortest(way):
    for _, graph, roots, edges_at, distances in cases(way):
        found = walk(roots, edges_at, AMPLE)

        assert (depths(found), found.cut) == (distances, None)
        for place, distance in distances.items():
            route, chain = found.route(place), found.chain(place)
            assert route[0] in roots and len(chain) == distance
            assert networkx.is_path(VIEWS[way](graph), route)
            assert all(graph.has_edge(edge.source, edge.target) for edge in chain)
            assert [{edge.source, edge.target} for edge in chain] == list(map(set, pairwise(route)))


@pytest.mark.parametrize("way", VIEWS)
def test_a_cut_answer_is_always_marked_and_holds_the_nearest(way):
    cuts = set()
    for chance, _, roots, edges_at, distances in cases(way):
        budgets = Budgets(chance.randint(0, 5), chance.randint(0, 15), chance.randint(0, 40))
        found = walk(roots, edges_at, budgets)
        reached, missed = depths(found), distances.keys() - found.arrivals.keys()
        cuts.add(found.cut)

        assert reached.items() <= distances.items()
        assert max(reached.values()) <= budgets.depth and len(found.reached) <= budgets.nodes
        assert found.edges <= budgets.edges
        assert all(distances[place] >= max(reached.values()) for place in missed)
        # With edges left unread it cannot know that nothing was missed. Otherwise it says so exactly.
        assert bool(found.cut) == bool(missed) or found.cut is Cut.EDGES
        if found.cut is Cut.DEPTH:
            assert reached == {place: depth for place, depth in distances.items() if depth <= budgets.depth}
    assert cuts == {None, *Cut}


def test_budgets_that_just_suffice_are_no_cut():
    for _, _, roots, edges_at, distances in cases("out"):
        whole = walk(roots, edges_at, AMPLE)

        assert (
            walk(roots, edges_at, Budgets(max(distances.values()), len(whole.reached), whole.edges)).cut
            is None
        )


def test_the_way_to_a_goal_is_as_short_as_that_of_networkx():
    for chance, graph, roots, edges_at, distances in cases("out"):
        goal = chance.choice(sorted(graph))
        found = walk(roots, edges_at, AMPLE, {goal})

        assert (len(found.chain(goal)) if found.goal else None) == distances.get(goal)
