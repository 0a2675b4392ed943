"""What a language's module provides, and the pieces that several of them share."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

if TYPE_CHECKING:
    from tree_sitter import Node

    from memory.graph.files import FileIndex
    from memory.graph.reader import Reader

Rule: TypeAlias = "Callable[[Reader, Node], None]"
# What stands for a node in a fingerprint: tokens, and nodes that are still to be read.
Items: TypeAlias = "Sequence[Node | str]"
Rewrite: TypeAlias = "Callable[[Node, bytes], Items | None]"

FIRST = "0"  # In `Language.paths`: the first child, where the grammar gives it no field.
COMMENTS = frozenset(
    {"comment", "line_comment", "block_comment", "html_comment", "documentation_comment", "line_continuation"}
)


class Language(NamedTuple):
    # Symbols and uses. A rule is called for each node of its type, outer nodes first.
    rules: Mapping[str, Rule]
    # Node types that make up a dotted name, each with the fields that hold its parts, or none for all.
    paths: Mapping[str, tuple[str, ...]]
    # Edges. The files that a module, as written in the given file, can be.
    locate: Callable[[FileIndex, str, str], list[str]]
    # Files whose symbols are seen with no import of the name: (files, path, name).
    nearby: Callable[[FileIndex, str, str], list[str]] | None = None
    receivers: Mapping[str, str] = {}  # The words for SELF and SUPER.
    implicit_self: bool = False  # Whether `save()` can mean `this.save()`.
    packaged: bool = False  # Whether a nearby file is seen only from its package, or by importing that.
    submodules: str = ""  # What joins a module's name to that of a module inside it, if anything does.
    qualified_names: bool = False  # Whether a name can spell out its module with no import.
    has_headers: bool = False  # Whether a declaration stands for the definition in a nearby file.
    prepare: Callable[[bytes], bytes] | None = None  # Removes what the grammar trips on. Keeps the lines.
    # Fingerprints. Any change to these changes digests: raise `fingerprints.SCHEME` with it.
    rewrites: Mapping[str, Rewrite] = {}  # Returning None leaves the node as it is.
    annotations: frozenset[str] = frozenset()  # Optional types: they count for drift, not for similarity.


def text(node: Node | None, source: bytes) -> str:
    return source[node.start_byte : node.end_byte].decode(errors="replace") if node else ""


def parts(node: Node | None) -> list[Node]:
    """The named children of a node, without comments."""
    return [child for child in node.named_children if child.type not in COMMENTS] if node else []


def child(node: Node | None, *types: str) -> Node | None:
    """The first child of one of these types."""
    return next((each for each in node.children if each.type in types), None) if node else None


def defines(kind: str) -> Rule:
    """The rule for a definition that has a `name` field."""

    def rule(reader: Reader, node: Node) -> None:
        reader.define(node, node.child_by_field_name("name"), kind)

    return rule


def calls(*fields: str) -> Rule:
    """The rule for a call whose callee is made of these fields."""

    def rule(reader: Reader, node: Node) -> None:
        reader.call(*map(node.child_by_field_name, fields))

    return rule


def declares(name: str, type: str = "type") -> Rule:
    """The rule for a parameter or a local variable with its name and type in these fields."""

    def rule(reader: Reader, node: Node) -> None:
        reader.variable(node.child_by_field_name(name), node.child_by_field_name(type))

    return rule


def anonymous(reader: Reader, node: Node) -> None:
    """The rule for a function with no name: its variables are not those of the code around it."""
    reader.enter(node, reader.scope.name, "function")


def preceding(node: Node, kind: str) -> list[Node]:
    """The decorators or attributes that the grammar puts beside a definition rather than in it."""
    found = []
    sibling = node.prev_named_sibling
    while sibling and (sibling.type == kind or sibling.type in COMMENTS):
        if sibling.type == kind:
            found.append(sibling)
        sibling = sibling.prev_named_sibling
    return found[::-1]


def signature(types: list[str]) -> str:
    """`(int,List,String[])`: parameter types without packages and type arguments."""
    plain = []
    for written in types:
        depth, kept = 0, []
        for piece in re.split(r"([<>])", written[:400]):
            depth += piece == "<"
            kept.append("" if depth else piece)
            depth -= piece == ">"
        unqualified = re.sub(r"\w*(?:::|\.(?=\w))", "", "".join(kept).replace("...", "[]"))
        plain.append(re.sub(r" ?([^\w ]) ?", r"\1", " ".join(unqualified.split())))
    return f"({','.join(plain)})"
