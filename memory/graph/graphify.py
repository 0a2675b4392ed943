"""Graphify's `graph.json`: a team's document nodes, and the languages that we do not parse."""

import json
import re
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from memory.graph.languages import language_of
from memory.graph.places import Place
from memory.graph.symbols import Outline, Symbol

LANGUAGE = "graphify"
MAX_BYTES = 512 * 1024 * 1024
_MAX_NESTING = 40
_DOCUMENTS = ("document", "concept", "rationale")
_MEMBERSHIP = ("method", "case_of")
_RELATIONS = {
    "calls": "calls",
    "imports": "imports",
    "imports_from": "imports",
    "inherits": "inherits",
    "extends": "inherits",
    "implements": "inherits",
}


class Link(NamedTuple):
    source: Place
    target: Place
    relation: str
    inferred: bool


class _Node(NamedTuple):
    path: str
    label: str  # Empty for the node of a file itself.
    line: int
    is_document: bool
    is_callable: bool


class _Graph:
    def __init__(self, data: dict[str, Any], problem: str = "") -> None:
        self.problem = problem
        self.commit = _string(data, "built_at_commit")
        self.symbols: dict[str, dict[str, Symbol]] = {}
        self.links: dict[str, list[Link]] = {}
        nodes = {_id(row, "id"): node for row in _rows(data, "nodes") if (node := _node(row))}
        nodes.pop("", None)
        self.files = {node.path for node in nodes.values()}
        links = [
            (source, target, _string(row, "relation") or _string(row, "type"), _string(row, "confidence"))
            for row in _rows(data, "links") or _rows(data, "edges")
            # Older releases wrote an undirected graph, with the true direction beside it.
            if (source := _id(row, "_src") or _id(row, "source")) in nodes
            and (target := _id(row, "_tgt") or _id(row, "target")) in nodes
        ]
        # A library that a file imports gets a node in that file, which does not define it.
        imported = {target for _, target, relation, _ in links if relation.startswith("imports")}
        defined = {target for _, target, relation, _ in links if relation in ("contains", *_MEMBERSHIP)}
        nodes = {
            key: node
            for key, node in nodes.items()
            if not node.label or key in defined or key not in imported
        }
        links = [link for link in links if link[0] in nodes and link[1] in nodes]
        owners = {member: owner for owner, member, relation, _ in links if relation in _MEMBERSHIP}
        types = set(owners.values())
        places = {}
        for key, node in sorted(nodes.items(), key=lambda item: item[1].line):
            parent = _owner_name(key, nodes, owners)
            name = f"{parent}.{node.label}" if parent and node.label else node.label
            places[key] = Place(node.path, name)
            if name:
                self._add(node, name, parent, is_type=key in types)
        for source, target, relation, confidence in links:
            if relation in _RELATIONS:
                inferred = confidence not in ("", "EXTRACTED")
                link = Link(places[source], places[target], _RELATIONS[relation], inferred)
                self.links.setdefault(link.source.path, []).append(link)

    def _add(self, node: _Node, name: str, parent: str, *, is_type: bool) -> None:
        if node.is_document:
            kind = "heading"
        elif node.is_callable:
            kind = "method" if parent else "function"
        else:
            kind = "field" if parent and not is_type else "class"
        symbols = self.symbols.setdefault(node.path, {})
        earlier = symbols[name].spans if name in symbols else ()
        # Graphify records where a symbol starts, and neither its end nor its text.
        symbols[name] = Symbol(name, kind, parent, (*earlier, (node.line, node.line)), "")


def _rows(data: dict[str, Any], key: str) -> list[dict[str, Any]]:
    rows = data.get(key)
    return [row for row in rows if isinstance(row, dict)] if isinstance(rows, list) else []


def _string(row: dict[str, Any], key: str) -> str:
    value = row.get(key)
    return value.replace("\0", "").encode(errors="replace").decode() if isinstance(value, str) else ""


def _id(row: dict[str, Any], key: str) -> str:
    return str(row[key]) if isinstance(row.get(key), str | int) else ""


def _node(row: dict[str, Any]) -> _Node | None:
    path = _string(row, "source_file").replace("\\", "/").removeprefix("./")
    label, file_type = _string(row, "label").strip(), _string(row, "file_type") or "code"
    if not path or not label or file_type not in ("code", *_DOCUMENTS):
        return None
    line = re.match(r"L?(\d{1,9})", _string(row, "source_location"))
    name = label if file_type in _DOCUMENTS else label.lstrip(".").removesuffix("()")
    if f"/{path}".endswith(f"/{label}"):
        name = ""
    return _Node(
        path, name, max(int(line[1]), 1) if line else 1, file_type in _DOCUMENTS, label.endswith("()")
    )


def _owner_name(key: str, nodes: dict[str, _Node], owners: dict[str, str]) -> str:
    chain = [key]
    while (owner := owners.get(chain[-1])) and owner not in chain and len(chain) < _MAX_NESTING:
        chain.append(owner)
    return ".".join(nodes[owner].label for owner in reversed(chain[1:]) if nodes[owner].label)


@lru_cache(maxsize=4)
def _read(file: Path, stamp: tuple[int, ...]) -> _Graph:
    try:
        data = json.loads(file.read_bytes())
    except OSError as error:
        return _Graph({}, f"{file.name} cannot be read: {error.strerror}.")
    except (ValueError, RecursionError):
        return _Graph({}, f"{file.name} is not valid JSON.")
    if not isinstance(data, dict) or not isinstance(data.get("nodes"), list):
        return _Graph({}, f"{file.name} has no list of nodes.")
    return _Graph(data)


class Graphify:
    """Reads the file when first asked. One that is missing or damaged is an empty graph."""

    def __init__(self, file: Path) -> None:
        self.file = file

    @cached_property
    def _graph(self) -> _Graph:
        try:
            status = self.file.stat()
        except OSError as error:
            return _Graph({}, f"{self.file.name} cannot be read: {error.strerror}.")
        if not self.file.is_file() or status.st_size > MAX_BYTES:
            return _Graph({}, f"{self.file.name} is not a file of at most {MAX_BYTES >> 20} MB.")
        return _read(self.file, (status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino))

    @property
    def problem(self) -> str:
        """Why the file could not be read; empty if it could."""
        return self._graph.problem

    @property
    def built_at_commit(self) -> str:
        return self._graph.commit

    @property
    def files(self) -> set[str]:
        return self._graph.files

    def outline(self, path: str) -> Outline:
        symbols = tuple(self._graph.symbols.get(path, {}).values())
        return Outline(LANGUAGE, symbols) if symbols else Outline()

    def documents(self, path: str) -> Outline:
        """Only the document, concept and rationale nodes of a file."""
        symbols = tuple(symbol for symbol in self.outline(path).symbols if symbol.kind == "heading")
        return Outline(LANGUAGE, symbols) if symbols else Outline()

    def find(self, name: str) -> list[Place]:
        """What a typed name can mean among document nodes, and in files that we do not parse."""
        word = max(re.findall(r"\w+", name.casefold()), key=len, default="")
        places = []
        for path, symbols in sorted(self._graph.symbols.items()):
            if any(word in each.casefold() for each in symbols):
                outline = self.documents(path) if language_of(path) else self.outline(path)
                places += [Place(path, symbol.name) for symbol in outline.find(name)]
        return places

    def links(self, path: str) -> list[Link]:
        """The calls, imports and inheritance that start in a file."""
        return self._graph.links.get(path, [])
