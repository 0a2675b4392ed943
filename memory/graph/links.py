"""The edges at exactly one place, in either direction: what a walk over the code needs."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable

from memory.graph.edges import Edge, Edges
from memory.graph.places import Place
from memory.graph.symbols import Outline, Symbol
from memory.graph.tree import WorkingTree

RELATIONS = ("calls", "inherits", "imports", "contains")
USES = RELATIONS[:3]
_CONSTRUCTORS = ("__init__", "__new__", "constructor", "initialize", "__construct")


class Links:
    """`users` gives the files that may have an edge to a place. `between_files` keeps imports of modules."""

    def __init__(
        self,
        tree: WorkingTree,
        users: Callable[[Place], Iterable[str]] = lambda place: (),
        *,
        via: Collection[str] = USES,
        between_files: bool = True,
    ) -> None:
        self._tree, self._edges, self._users = tree, Edges(tree), users
        self._via, self._between_files = via, between_files
        self._outgoing: dict[str, dict[Place, list[Edge]]] = {}

    def of_file(self, path: str) -> list[Edge]:
        """The edges that start anywhere in a file."""
        return self._followed(self._edges.outgoing(path))

    def outgoing(self, place: Place) -> list[Edge]:
        if place.path not in self._outgoing:
            by_source = self._outgoing[place.path] = defaultdict(list)
            for edge in self.of_file(place.path):
                by_source[edge.source].append(edge)
        return self._outgoing[place.path].get(place, [])

    def incoming(self, place: Place) -> list[Edge]:
        found = self._edges.incoming(*place, [place.path, *self._users(place)])
        return self._followed(edge for edge in found if edge.target == place)

    def both(self, place: Place) -> list[Edge]:
        return [*self.outgoing(place), *self.incoming(place)]

    def _followed(self, edges: Iterable[Edge]) -> list[Edge]:
        """Certain ones first, so that they are what explains a place that a guess reaches too."""
        kept = [edge for edge in edges if edge.source != edge.target and self._is_followed(edge)]
        return sorted(kept, key=lambda edge: (edge.inferred, _order(edge.relation), edge))

    def _is_followed(self, edge: Edge) -> bool:
        if edge.relation == "contains" and "contains" not in self._via:
            outline = self._tree.outline(edge.target.path)
            member = outline.get(edge.target.name)
            return "calls" in self._via and member is not None and runs_with_its_owner(outline, member)
        # Graphify has relations of its own, which all are uses of some kind.
        relation = edge.relation if edge.relation in RELATIONS else "calls"
        return relation in self._via and (self._between_files or bool(edge.target.name))


def runs_with_its_owner(outline: Outline, member: Symbol) -> bool:
    """A constructor, or what is defined inside a function: to call the owner is to depend on it."""
    owner = outline.get(member.parent)
    if not owner or member.is_overload:
        return False
    return owner.kind in ("function", "method") or member.short_name in (*_CONSTRUCTORS, owner.short_name)


def within(tree: WorkingTree, place: Place) -> list[Place]:
    """A symbol, a file or a directory, with all that is defined in it."""
    path, name = place
    if name:
        outline = tree.outline(path)
        symbol = outline.get(name)
        # Uses are kept for all the overloads of a name together.
        group = [Place(path, symbol.parent)] if symbol and symbol.is_overload else []
        inner = (each.name for each in outline.symbols if name in outline.enclosing(each.name))
        return [place, *group, *(Place(path, each) for each in inner)]
    folder = "" if path == "." else f"{path}/"
    files = [path] if path in tree.files else sorted(each for each in tree.files if each.startswith(folder))
    tree.outlines(files)
    return [
        Place(file, each) for file in files for each in ("", *(s.name for s in tree.outline(file).symbols))
    ]


def _order(relation: str) -> int:
    return RELATIONS.index(relation) if relation in RELATIONS else 0
