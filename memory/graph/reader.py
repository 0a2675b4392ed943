"""Collects definitions and uses while a language's rules go over a syntax tree."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from memory.graph.languages.base import FIRST, Language, parts
from memory.graph.symbols import SELF, UNKNOWN, Import, Uses

if TYPE_CHECKING:
    from tree_sitter import Node

# Beyond these, code is generated or hostile, and names would grow with the square of the file.
MAX_NESTING = 40
MAX_NAME = 400
MAX_PATH_NODES = 16

_PLAIN = re.compile(rb"[A-Za-z_]\w*+(?:\.\w++)*+")
_WORDS = frozenset(
    {
        "constant",
        "name",
        "this",
        "self",
        "super",
        "base",
        "crate",
        "relative_scope",
        "variable_name",
        "instance_variable",
    }
)


class Definition(NamedTuple):
    name: str
    kind: str
    parent: str
    nodes: Sequence[Node]  # Its code, in order: decorators and modifiers, then the definition.
    name_node: Node
    signature: str


class Scope(NamedTuple):
    name: str
    kind: str
    end: int
    variables: dict[str, str]  # Each with its type, or "" if that is not plain to see.
    outer: Scope | None
    depth: int

    @property
    def is_local(self) -> bool:
        return self.kind in ("function", "method")

    @property
    def is_type(self) -> bool:
        return self.kind in ("class", "type")


class Reader:
    def __init__(self, language: Language, source: bytes) -> None:
        self.language = language
        self.source = source
        self.package = ""
        self.namespaces: set[str] = set()  # Opened in this file, and so not part of any name.
        self.definitions: list[Definition] = []
        self.scope = Scope("", "file", len(source) + 1, {}, None, 0)
        self._imports: list[Import] = []
        self._calls: list[tuple[Scope, list[str]]] = []
        self._bases: dict[str, list[str]] = {}
        self.fields: dict[tuple[str, str], str] = {}

    def read(self, nodes: list[Node]) -> None:
        rules = self.language.rules
        for node in nodes:
            start = node.start_byte
            while start >= self.scope.end and self.scope.outer:
                self.scope = self.scope.outer
            if self.scope.depth < MAX_NESTING:
                rules[node.type](self, node)

    def text(self, node: Node | None) -> str:
        return self.source[node.start_byte : node.end_byte].decode(errors="replace") if node else ""

    def words(self, node: Node | None) -> list[str]:
        return re.findall(r"\w+", self.text(node))

    def path(self, *nodes: Node | None) -> list[str]:
        """The segments of a dotted name. It starts with UNKNOWN if it hangs on some other expression."""
        segments: list[str] = []
        pending = [node for node in nodes if node]
        for _ in range(MAX_PATH_NODES):
            if not pending:
                break
            node = pending.pop()
            start, end = node.byte_range
            if _PLAIN.fullmatch(self.source, start, end):  # Most names, and much faster than their nodes.
                segments += reversed(self.source[start:end].decode().split("."))
                continue
            kind = node.type
            if (fields := self.language.paths.get(kind)) is not None:
                if fields and fields[0] != FIRST:
                    pending += filter(None, map(node.child_by_field_name, fields))
                else:
                    pending += parts(node)[: 1 if fields else None]
            elif kind.endswith("identifier") or kind in _WORDS:
                segments.append(self.text(node))
            else:
                pending.append(node)
                break
        if segments and pending:
            segments.append(UNKNOWN)
        segments.reverse()
        if segments:
            segments[0] = self.language.receivers.get(segments[0], segments[0])
        return segments

    def dotted(self, node: Node | None) -> str:
        """A plain dotted name, or "" if the node is anything else."""
        segments = self.path(node)
        return "" if UNKNOWN in segments else ".".join(segments)

    def enter(self, node: Node, name: str, kind: str) -> None:
        """Until the node ends, qualify definitions with this name."""
        self.scope = Scope(name, kind, node.end_byte, {}, self.scope, self.scope.depth + 1)

    def qualify(self, name: str) -> str:
        return f"{self.scope.name}.{name}" if self.scope.name and name else self.scope.name or name

    def define(
        self,
        node: Node,
        name_node: Node | None,
        kind: str,
        *,
        name: str = "",
        parent: str | None = None,
        before: Sequence[Node] = (),
        signature: str = "",
        enter: bool = True,
    ) -> None:
        name = name or self.text(name_node)
        if parent is None:
            parent = self.scope.name
            if self.scope.is_type:
                kind = "method" if kind == "function" else kind
        qualified = f"{parent}.{name}" if parent else name
        if not name_node or not name or name == "_" or len(qualified) + len(signature) > MAX_NAME:
            if enter:
                self.enter(node, self.scope.name, "function")
            return
        if parent == self.scope.name:
            self.scope.variables.pop(name, None)
        self.definitions.append(Definition(qualified, kind, parent, [*before, node], name_node, signature))
        if enter:
            self.enter(node, qualified, kind)

    def variable(self, name: Node | None, type: Node | None = None) -> None:
        """Note a local name, which hides any symbol of that name, and whose type resolves calls on it."""
        if name and self.scope.is_local:
            word = self.text(name)
            if not self.scope.variables.get(word):
                self.scope.variables[word] = self.dotted(type) if type else ""

    def field_type(self, owner: str, name: Node | None, type: Node | None) -> None:
        if dotted := self.dotted(type):
            self.fields.setdefault((owner, self.text(name)), dotted)

    def call(self, *callee: Node | None) -> None:
        self.call_path(self.path(*callee))

    def call_path(self, segments: list[str]) -> None:
        if segments:
            self._calls.append((self.scope, segments))

    def inherit(self, *bases: Node | None) -> None:
        if self.scope.name:
            self._bases.setdefault(self.scope.name, []).extend(filter(None, map(self.dotted, bases)))

    def imports(self, module: str, name: str = "", local: str = "") -> None:
        if (module or name != local) and len(module) + len(name) + len(local) <= MAX_NAME:
            self._imports.append(Import(self.scope.name, module, name, local))

    def uses(self) -> Uses:
        calls: dict[str, dict[str, None]] = {}
        for scope, segments in self._calls:
            callee = ".".join(self._typed(scope, segments))
            if 0 < len(callee) <= MAX_NAME:
                calls.setdefault(scope.name, {})[callee] = None
        return Uses(
            self.package,
            list(dict.fromkeys(self._imports)),
            {name: list(callees) for name, callees in calls.items()},
            {name: bases for name, bases in self._bases.items() if bases},
        )

    def _typed(self, scope: Scope, segments: list[str]) -> list[str]:
        """A callee with the variable or field that it starts with replaced by its type."""
        head, *rest = segments
        outer: Scope | None = scope
        while outer and head not in outer.variables:
            outer = outer.outer
        if outer and head != SELF:
            if not rest:
                return []
            head = outer.variables[head]
            if head != SELF:
                return [head, *rest] if head and len(rest) == 1 else [UNKNOWN, rest[-1]]
        member = rest if head == SELF else segments if self.language.implicit_self else []
        if len(member) == 2:
            owner = scope.name
            while owner := owner.rpartition(".")[0]:
                if type := self.fields.get((owner, member[0])):
                    return [type, member[1]]
        return [UNKNOWN, rest[-1]] if head == UNKNOWN else [head, *rest]
