"""The code around the seeds: what they hold, what they use, and what uses them."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from memory.graph import edges
from memory.graph.edges import Edge, Edges
from memory.graph.places import Place, Target
from memory.recall.refs import Resolution
from memory.recall.seeds import Reading
from memory.recall.text import counted, one_line
from memory.sync.code import Code

# These keep an answer about a much-used symbol, or about many seeds, as quick as any other.
SEEDS_WITH_EDGES = 8
FILES_SEARCHED_FOR_USES = 24
_AFTER_EXACT_SEEDS = 10
_DOCUMENTS = (".md", ".markdown", ".rst", ".txt", ".adoc")
_OUTWARD = {"calls": "called by", "inherits": "base of", "imports": "imported by"}
_INWARD = {"calls": "calls", "inherits": "extends", "imports": "imports"}


class Node(NamedTuple):
    rank: int  # Lower ranks are the last to be cut.
    role: str = ""


@dataclass
class Surroundings:
    nodes: dict[Place, Node] = field(default_factory=dict)
    # Symbols tied to a seed by a certain edge. Their records are related.
    neighbours: set[Place] = field(default_factory=set)
    # For each seed, the other files that a certain edge ties it to.
    links: dict[Place, set[str]] = field(default_factory=lambda: defaultdict(set))
    gaps: list[str] = field(default_factory=list)

    @property
    def paths(self) -> set[str]:
        return {place.path for place in self.nodes}

    def add(self, place: Place, rank: int, role: str = "") -> None:
        if place not in self.nodes or rank < self.nodes[place].rank:
            self.nodes[place] = Node(rank, role)


def around(code: Code, readings: list[Reading]) -> Surroundings:
    """What a guess brings is the first to be cut, and its neighbours bring no records."""
    exact = [reading.literal for reading in readings if not reading.literal.problem]
    guesses = [reading.guess for reading in readings if reading.guess and not reading.guess.problem]
    result, guessed, graph = Surroundings(), Surroundings(), Edges(code.tree)
    linked = unsearched = 0
    for part, seeds in ((result, exact), (guessed, guesses)):
        for seed in seeds:
            _add_contents(code, part, seed)
            if seed.target in (Target.SYMBOL, Target.FILE) and (linked := linked + 1) <= SEEDS_WITH_EDGES:
                unsearched += _add_edges(code, graph, part, seed.place)
    for place, node in guessed.nodes.items():
        result.add(place, node.rank + _AFTER_EXACT_SEEDS, node.role)
    result.links.update(guessed.links)
    if unsearched:
        result.gaps.append(f"{counted(unsearched, 'more file')} may use these seeds, and went unsearched.")
    if linked > SEEDS_WITH_EDGES:
        result.gaps.append(f"Calls and imports are shown for the first {SEEDS_WITH_EDGES} seeds only.")
    return result


def _add_edges(code: Code, graph: Edges, result: Surroundings, place: Place) -> int:
    """Returns how many files went unsearched."""
    users = _possible_users(code, place)
    for edge in graph.outgoing(*place):
        _add_edge(result, place, edge, edge.target, _OUTWARD)
    for edge in graph.incoming(*place, users[:FILES_SEARCHED_FOR_USES]):
        _add_edge(result, place, edge, edge.source, _INWARD)
    return len(users[FILES_SEARCHED_FOR_USES:])


def _add_contents(code: Code, result: Surroundings, seed: Resolution) -> None:
    path, name = seed.place
    result.add(seed.place, 0)
    if seed.target in (Target.DIRECTORY, Target.REPOSITORY):
        prefix = "" if path == "." else f"{path}/"
        for child in sorted(
            {file[len(prefix) :].partition("/")[0] for file in code.tree.files if file.startswith(prefix)}
        ):
            result.add(Place(prefix + child), 2)
        return
    outline = code.tree.outline(path)
    for outer in outline.enclosing(name) if name else ():
        result.add(Place(path, outer), 1)
    for symbol in outline.symbols:
        if symbol.parent == name:
            result.add(Place(path, symbol.name), 4 if name else 2)
        elif not name:
            result.add(Place(path, symbol.name), 5 if symbol.kind == "field" else 4)


def _possible_users(code: Code, place: Place) -> list[str]:
    """The seed's own file first, then the nearest."""
    if not code.is_graphed(place.path):
        return []
    paths = {place.path, *code.files_with(edges.incoming_terms(*place), edges.incoming_words(*place))}
    folders = place.path.split("/")

    def distance(path: str) -> tuple[int, str]:
        shared = next(
            (n for n, pair in enumerate(zip(folders, path.split("/"), strict=False)) if pair[0] != pair[1]),
            99,
        )
        return -shared, path

    return sorted(paths, key=distance)


def _add_edge(result: Surroundings, seed: Place, edge: Edge, other: Place, verbs: dict[str, str]) -> None:
    if edge.relation not in verbs or (not seed.name and other.path == seed.path):
        return
    # For a whole file, the files that it is tied to say enough.
    shown = other if seed.name else Place(other.path)
    verb = verbs[edge.relation if seed.name else "imports"]
    if seed.name or edge.relation == "imports":
        role = f"{verb} {seed.name or seed.path}" + (" (inferred)" if edge.inferred else "")
        result.add(shown, 5 if edge.inferred else 3, role)
    if not edge.inferred:
        result.links[seed].add(other.path)
    if not edge.inferred and other.name and seed.name:
        result.neighbours.add(other)


def lines(code: Code, surroundings: Surroundings, budget: int) -> list[str]:
    """The map's lines, within a budget of characters, with what was cut counted."""
    if not surroundings.nodes or not budget:
        return []
    shown, closing = [], [*surroundings.gaps, _freshness(code, surroundings)]
    room = (
        budget
        - sum(len(line) + 1 for line in closing)
        - len("… and 100,000 more, over the structure budget.\n")
    )
    for place, node in sorted(surroundings.nodes.items(), key=lambda item: item[1].rank):
        line = _line(code, place, node)
        room -= len(line) + 1
        if room < 0:
            break
        shown.append(line)
    if cut := len(surroundings.nodes) - len(shown):
        closing.insert(0, f"… and {cut:,} more, over the structure budget.")
    return [*shown, *closing] if shown else closing[:1]


def _line(code: Code, place: Place, node: Node) -> str:
    path, name = place
    if path not in code.tree.files:
        return one_line(f"- {path.rpartition('/')[2]}/ (directory) [{path}]")
    symbol = code.tree.outline(path).get(name) if name else None
    label = name or path.rpartition("/")[2]
    if symbol and symbol.kind in ("function", "method") and not name.endswith(")"):
        label += "()"
    file_type = "document" if path.lower().endswith(_DOCUMENTS) else "code"
    return one_line(f"- {label} ({file_type}) [{path}:L{symbol.line if symbol else 1}] {node.role}")


def _freshness(code: Code, surroundings: Surroundings) -> str:
    graphify = code.tree.graphify
    borrowed = [
        path for path in surroundings.paths if path in code.tree.files and not code.tree.parses.handles(path)
    ]
    if graphify and any(graphify.outline(path).symbols for path in borrowed):
        if graphify.built_at_commit and code.head and graphify.built_at_commit != code.head:
            return "Freshness: drifted. Part of this map is from a Graphify graph of another commit."
        return "Freshness: unknown. Part of this map is from Graphify's graph, which cannot be checked."
    if code.repository.is_hosted:
        return "Freshness: current with the branch as the team site last fetched it."
    if code.is_verified:
        return "Freshness: current with the working tree."
    return "Freshness: unknown. These files are current, but new uses in others may be missing."
