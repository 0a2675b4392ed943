import os
import random
import subprocess
import sys
from itertools import pairwise

import networkx
import pytest

from memory.graph import communities
from memory.graph.edges import Edge
from memory.graph.places import Place


def planted(seed):
    """Four groups of twelve files, each tied closely within. Their folders say nothing of that."""
    graph = networkx.planted_partition_graph(4, 12, 0.6, 0.01, seed=seed, directed=True)
    places = [Place(f"folder{n % 3}/file{n:02}.py", "run") for n in graph]
    return places, [Edge(places[a], places[b], "calls") for a, b in graph.edges]


def answer():
    """From a graph with no clear best partition, given as sets, whose order follows the hash seed."""
    graph = networkx.gnm_random_graph(60, 150, seed=1, directed=True)
    places = [Place(f"f{n}.py", "run") for n in graph]
    edges = {Edge(places[a], places[b], "calls") for a, b in graph.edges}
    return repr(
        (communities.levels({each.path for each in places}, edges), communities.pagerank(set(places), edges))
    )


@pytest.mark.parametrize("seed", range(5))
def test_ranks_solve_the_equation_of_pagerank(seed):
    graph = networkx.gnm_random_graph(40, random.Random(seed).randint(0, 120), seed=seed, directed=True)
    places = [Place("a.py", f"f{n}") for n in graph]

    ranks = communities.pagerank(places, [Edge(places[a], places[b], "calls") for a, b in graph.edges])

    stranded = sum(ranks[places[n]] for n in graph if not graph.out_degree(n))
    assert sum(ranks.values()) == pytest.approx(1)
    for n in graph:
        inflow = sum(ranks[places[user]] / graph.out_degree(user) for user in graph.predecessors(n))
        assert ranks[places[n]] == pytest.approx((0.15 + 0.85 * stranded) / 40 + 0.85 * inflow, rel=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_levels_find_the_planted_groups_and_nest(seed):
    places, edges = planted(seed)
    paths = [place.path for place in places]

    levels = communities.levels(paths, edges)

    assert sorted(levels[0]) == sorted(sorted(paths[start : start + 12]) for start in range(0, 48, 12))
    assert len(levels) == 3 and len(levels[0]) < len(levels[1]) <= len(levels[2])
    for coarse, fine in pairwise(levels):
        assert sorted(path for group in fine for path in group) == sorted(paths)
        assert all(any(set(group) <= set(outer) for outer in coarse) for group in fine)


def test_no_files_are_no_communities():
    assert (communities.levels([], []), communities.pagerank([], [])) == ([[], [], []], {})


def test_another_hash_seed_gives_the_same_answer():
    program = f"import runpy; print(runpy.run_path({__file__!r})['answer']())"
    for seed in ("1", "2"):
        printed = subprocess.check_output(
            [sys.executable, "-c", program], env=os.environ | {"PYTHONHASHSEED": seed}, text=True
        )
        assert printed.strip() == answer()
