"""A syntax tree as a flat list of tokens, without what a formatter may change."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from memory.graph.fingerprints import ANNOTATION, CLOSE, END_ANNOTATION, OPEN, OWN_NAME
from memory.graph.languages.base import COMMENTS, Items

if TYPE_CHECKING:
    from tree_sitter import Node

    from memory.graph.reader import Definition, Reader

# The shape of the tree already says what these say.
_IMPLIED = COMMENTS | {"(", ")", ";", ",", "\n"}
_ACCESS = frozenset({".", "?.", "->", "::", "&."})


def group(label: str, items: Items) -> Items:
    """What a node of this type, with these children, is read as."""
    return [OPEN + label, *items, CLOSE]


def children(node: Node) -> list[Node]:
    return [child for child in node.children if child.type not in _IMPLIED]


def of_nodes(reader: Reader, nodes: Sequence[Node], names: Collection[tuple[int, int]] = ()) -> list[str]:
    """The tokens of these nodes. Those at the byte ranges in `names` become OWN_NAME."""
    source, rewrites, annotations = reader.source, reader.language.rewrites, reader.language.annotations
    tokens: list[str] = []
    pending: list[Node | str] = list(reversed(nodes))
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            tokens += [node] if node else []
            continue
        kind = node.type
        if kind in _IMPLIED:
            continue
        start, end = span = node.byte_range
        if span in names:
            tokens.append(OWN_NAME)
            continue
        if kind in annotations:
            tokens.append(ANNOTATION)
            pending.append(END_ANNOTATION)
        # A keyword may have the type of a literal: TypeScript's `string`.
        rewrite = rewrites.get(kind) if node.is_named or kind[0] == "#" else None
        if rewrite and (items := rewrite(node, source)) is not None:
            pending += reversed(items)
        elif node.child_count:
            tokens.append(OPEN + kind)
            pending.append(CLOSE)
            pending += reversed(node.children)
        elif word := source[start:end].decode(errors="replace").strip():
            tokens.append(word)
    return tokens


def of_symbol(reader: Reader, definitions: list[Definition]) -> list[str]:
    nodes = [node for definition in definitions for node in definition.nodes]
    tokens = of_nodes(reader, nodes, {definition.name_node.byte_range for definition in definitions})
    _hide_mentions(reader, definitions[0], tokens)
    return tokens


def _hide_mentions(reader: Reader, definition: Definition, tokens: list[str]) -> None:
    """A rename also changes recursive calls and constructors, but not `self.socket.close()` in `close`."""
    name = reader.text(definition.name_node)
    if definition.kind in ("constant", "field") or name not in tokens:
        return
    bare = definition.kind != "method" or reader.language.implicit_self
    selves = {word for word in reader.language.receivers if word not in ("super", "base", "parent")} | {
        "this"
    }
    places = [index for index, token in enumerate(tokens) if token[0] not in (OPEN, CLOSE)]
    for position, index in enumerate(places):
        if tokens[index] != name:
            continue
        owner, access = (tokens[places[max(position - back, 0)]] for back in (2, 1))
        if access in _ACCESS:
            own = definition.kind == "method" and owner in selves
        else:
            before = tokens[index - 1]
            called = before[0] == OPEN and ("call" in before or "invocation" in before)
            own = bare and (called or definition.kind not in ("function", "method"))
        if own:
            tokens[index] = OWN_NAME
