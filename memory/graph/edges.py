"""Containment, imports, calls and inheritance, resolved from outlines when asked for."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from memory.graph.places import Place
from memory.graph.resolver import Resolver
from memory.graph.symbols import DEFAULT, Import
from memory.graph.terms import body_term, defines_term, incoming_terms, incoming_words, terms
from memory.graph.tree import WorkingTree

__all__ = ["Edge", "Edges", "body_term", "defines_term", "incoming_terms", "incoming_words", "terms"]


class Edge(NamedTuple):
    source: Place
    target: Place
    relation: str  # contains, imports, calls, inherits
    inferred: bool = False


class Edges:
    def __init__(self, tree: WorkingTree) -> None:
        self._tree = tree
        self._resolver = Resolver(tree)

    def outgoing(self, path: str, name: str = "") -> list[Edge]:
        """The edges from a symbol and from what it contains, or from the whole file."""
        symbol = self._tree.outline(path).get(name)
        # Uses are kept for all the overloads of a name together.
        user = symbol.parent if symbol and symbol.is_overload else name

        def inside(scope: str) -> bool:
            return not name or scope == user or scope.startswith(f"{user}.")

        contains = [edge for edge in self._containment(path) if user == name and inside(edge.source.name)]
        return _ordered([*contains, *self._uses(path, inside)])

    def incoming(self, path: str, name: str, among: Iterable[str]) -> list[Edge]:
        """The edges into a symbol, or into a file and its symbols, that start in the given files."""
        paths = sorted(set(among))
        self._resolver.load([path, *paths])
        symbol = self._resolver.outline(path).get(name)
        # Calls are not told apart by their arguments, so each overload has the callers of all.
        used = symbol.parent if symbol and symbol.is_overload else name
        word = used.rpartition(".")[2]
        edges = [edge for edge in self._containment(path) if not name or edge.target.name == name]
        edges = edges if path in paths else []
        for file in paths:
            for edge in self._uses(file, lambda scope: True, word):
                if edge.target.path == path and (not name or edge.target.name == used):
                    edges.append(edge)
        return _ordered(edges)

    def _containment(self, path: str) -> Iterator[Edge]:
        outline = self._tree.outline(path)
        for symbol in outline.symbols:
            parent = symbol.parent if outline.get(symbol.parent) else ""
            yield Edge(Place(path, parent), Place(path, symbol.name), "contains")

    def _uses(self, path: str, inside: Callable[[str], bool], word: str = "") -> Iterator[Edge]:
        """With a `word`, skips the names that cannot mean a symbol of that short name."""
        resolver = self._resolver
        outline = resolver.outline(path)
        if not outline.language:
            links = self._tree.graphify.links(path) if self._tree.graphify else []
            yield from (
                Edge(*link)
                for link in links
                if inside(link.source.name) and link.target.path in self._tree.files
            )
            return
        uses = outline.uses
        imports = [
            item
            for item in uses.imports
            if item.module and (not word or item.name.rpartition(".")[2] in (word, DEFAULT, ""))
        ]
        words = {word, *(item.local for item in imports)}

        def wanted(table: dict[str, list[str]]) -> Iterator[tuple[Place, str]]:
            for scope in filter(inside, table):
                source = Place(path, scope if outline.get(scope) else "")
                yield from (
                    (source, name) for name in table[scope] if not word or name.rpartition(".")[2] in words
                )

        for item in imports:
            if inside(item.scope) and (item.name or not word):
                yield from self._imports(Place(path, item.scope if outline.get(item.scope) else ""), item)
        for scope in filter(inside, uses.bases):
            for name in uses.bases[scope]:
                if not word or name.rpartition(".")[2] in words:
                    owner = Place(path, scope)
                    if target := resolver.base(owner, name):
                        yield Edge(owner if outline.get(scope) else Place(path), target, "inherits")
        for source, name in wanted(uses.calls):
            if target := resolver.callee(path, source.name, name):
                yield Edge(source, target, "calls")
            elif target := resolver.guess(path, name):
                yield Edge(source, target, "calls", inferred=True)

    def _imports(self, source: Place, item: Import) -> Iterator[Edge]:
        targets = [Place(file) for file in self._resolver.modules(source.path, item.module)]
        if item.name and (bound := self._resolver.imported(source.path, item)):
            targets.append(bound)
        return (Edge(source, target, "imports") for target in targets if target.path != source.path)


def _ordered(edges: list[Edge]) -> list[Edge]:
    """Each edge once, and as certain if any use was."""
    certain = {edge for edge in edges if not edge.inferred}
    return sorted(certain | {edge for edge in edges if edge._replace(inferred=False) not in certain})
