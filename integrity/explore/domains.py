"""How much memory each domain has, what ties one to another, and an order that keeps those together."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import combinations

from memory.graph.tree import folders_of
from memory.models import Binding, Domain, Record, Repository
from memory.store.encoding import Json

MOST_DRAWN = 24
MOST_LINKS = 60

Pair = tuple[int, int]


class Areas:
    """Domains by number. `of` agrees with `Domain.covers`, without asking every domain about every file."""

    def __init__(self, domains: Iterable[Domain]) -> None:
        self.domains = list(domains)
        self._by_prefix: dict[str, set[int]] = defaultdict(set)
        self._by_seed: dict[str, set[int]] = defaultdict(set)
        self._known: dict[str, frozenset[int]] = {}
        for number, domain in enumerate(self.domains):
            for prefix in domain.path_prefixes:
                self._by_prefix[prefix].add(number)
            for seed in domain.seed_anchors:
                self._by_seed[seed["file_path"]].add(number)

    def of(self, path: str) -> frozenset[int]:
        if path not in self._known:
            by_prefix = (self._by_prefix.get(each, ()) for each in (path, *folders_of(path), "."))
            self._known[path] = frozenset(self._by_seed.get(path, ())).union(*by_prefix)
        return self._known[path]


def chart(
    repository: Repository,
    areas: Areas,
    files: Collection[str],
    in_force: Mapping[str, set[str]],
    code_edges: Counter[Pair],
) -> Json:
    """Every domain, fullest first; the order of those that are drawn; and the strongest links among these."""
    memberships = _memberships(repository, areas, in_force)
    records = Counter(number for numbers in memberships for number in numbers)
    sizes = Counter(number for path in files for number in areas.of(path))
    ranked = sorted(range(len(areas.domains)), key=lambda number: (-records[number], -sizes[number], number))
    drawn = set(ranked[:MOST_DRAWN])
    shared = Counter(pair for numbers in memberships for pair in combinations(sorted(numbers & drawn), 2))
    strengths = _strengths(
        shared, Counter({pair: n for pair, n in code_edges.items() if drawn.issuperset(pair)})
    )
    strongest = sorted(strengths, key=lambda pair: (-strengths[pair], pair))[:MOST_LINKS]
    uids = [domain.uid for domain in areas.domains]
    return {
        "domains": [[uids[number], records[number], sizes[number]] for number in ranked],
        "ring": [uids[number] for number in _ring(sorted(drawn), strengths)],
        "links": [[uids[pair[0]], uids[pair[1]], shared[pair], code_edges[pair]] for pair in strongest],
        "more_links": len(strengths) - len(strongest),
    }


def _memberships(repository: Repository, areas: Areas, in_force: Mapping[str, set[str]]) -> list[set[int]]:
    """For each record in force, the domains that it was bound to or that its code lies in."""
    found: dict[str, set[int]] = defaultdict(set)
    for path, keys in in_force.items():
        for key in keys:
            found[key] |= areas.of(path)
    labels = defaultdict(set)
    for number, domain in enumerate(areas.domains):
        labels[f"domain:{domain.slug}"].add(number)
    bound = Binding.objects.filter(
        entity__canonical_name__startswith="domain:",
        record__in=Record.objects.filter(repository=repository).in_force(),
    )
    for key, label in bound.values_list("record_id", "entity__canonical_name") if labels else ():
        found[key] |= labels.get(label, set())
    return list(found.values())


def _strengths(*measures: Counter[Pair]) -> dict[Pair, float]:
    """Each measure as a share of its largest, since a repository has far more calls than records."""
    strengths: dict[Pair, float] = defaultdict(float)
    for measure in measures:
        largest = max(measure.values(), default=1)
        for pair, count in measure.items():
            strengths[pair] += count / largest
    return strengths


def _ring(numbers: list[int], strengths: Mapping[Pair, float]) -> list[int]:
    """Community by community, and within one along its strongest ties, so that most lines are short."""
    if not strengths:
        return numbers
    import networkx

    graph: networkx.Graph[int] = networkx.Graph()
    graph.add_nodes_from(numbers)
    graph.add_weighted_edges_from((*pair, strengths[pair]) for pair in sorted(strengths))
    communities = networkx.community.greedy_modularity_communities(graph, weight="weight")
    ring: list[int] = []
    for members in sorted(map(sorted, communities), key=lambda members: (-len(members), members)):
        backbone = networkx.maximum_spanning_tree(graph.subgraph(members))
        start = min(members, key=lambda number: (backbone.degree[number], number))
        ring += dict.fromkeys(
            [*networkx.dfs_preorder_nodes(backbone, start, sort_neighbors=sorted), *members]
        )
    return ring
