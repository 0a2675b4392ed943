"""PHP."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from memory.graph.languages.base import (
    Items,
    Language,
    anonymous,
    calls,
    child,
    declares,
    defines,
    parts,
    text,
)
from memory.graph.languages.formatting import (
    constructed,
    number,
    punctuated,
    quoted,
    unwrap,
)
from memory.graph.symbols import EVERYTHING, SELF, SUPER
from memory.graph.tokens import group

if TYPE_CHECKING:
    from tree_sitter import Node

    from memory.graph.files import FileIndex
    from memory.graph.reader import Reader


def _namespace(reader: Reader, node: Node) -> None:
    reader.package = ".".join(reader.words(node.child_by_field_name("name")))


def _use(reader: Reader, node: Node) -> None:
    prefix = reader.words(child(node, "namespace_name"))
    for clause in parts(node.child_by_field_name("body") or node):
        if words := reader.words(child(clause, "qualified_name", "name")):
            local = reader.text(clause.child_by_field_name("alias")) or words[-1]
            reader.imports(".".join(prefix + words), words[-1], local)


def _qualified(reader: Reader, node: Node) -> None:
    """A name that is spelled out in full imports itself."""
    if reader.scope.name and len(words := reader.words(node)) > 1 and reader.text(node).startswith("\\"):
        reader.imports(".".join(words), words[-1], ".".join(words))


def _require(reader: Reader, node: Node) -> None:
    if file := re.search(r"""['"]/?([^'"$]+\.php)['"]""", reader.text(node)[:500]):
        reader.imports(f"./{file[1]}", local=EVERYTHING)


def _bases(reader: Reader, node: Node) -> None:
    if reader.scope.is_type:
        reader.inherit(*parts(node))


def _members(reader: Reader, node: Node) -> None:
    elements = [each for each in parts(node) if each.type.endswith("_element")]
    shared = [each for each in parts(node) if not each.type.endswith(("_element", "_hook_list"))]
    kind = "constant" if node.type == "const_declaration" else "field"
    for element in elements:
        name = child(child(element, "variable_name") or element, "name")
        reader.field_type(reader.scope.name, name, node.child_by_field_name("type"))
        reader.define(element, name, kind, before=shared, enter=False)


def _promoted(reader: Reader, node: Node) -> None:
    owner, name = reader.scope.name.rpartition(".")[0], child(node.child_by_field_name("name"), "name")
    reader.field_type(owner, name, node.child_by_field_name("type"))
    reader.define(node, name, "field", parent=owner, enter=False)


def _assignment(reader: Reader, node: Node) -> None:
    if (left := node.child_by_field_name("left")) and left.type == "variable_name":
        reader.variable(left, child(child(node, "object_creation_expression"), "name", "qualified_name"))


def _new(reader: Reader, node: Node) -> None:
    reader.call(child(node, "name", "qualified_name"))


def _locate(files: FileIndex, path: str, module: str) -> list[str]:
    if module.startswith("./"):
        return files.first(files.beside(path, module), [""])
    *namespace, name = module.split(".")
    declaration = re.compile(r"\bnamespace\s+" + re.escape("\\".join(namespace)) + r"\s*[;{]")
    return files.nearest(
        path, [file for file in files.ending(f"{name}.php") if declaration.search(files.text(file))]
    )


def _nearby(files: FileIndex, path: str, name: str) -> list[str]:
    return [] if "." in name else files.ending(f"{name}.php")


def _string(node: Node, source: bytes) -> Items:
    """Either quotes, unless the double ones give the content another meaning."""
    pieces = [(each.type, text(each, source)) for each in parts(node)]
    is_plain = all(kind == "string_content" or word in ('\\"', "\\\\") for kind, word in pieces)
    return quoted(node, source) if is_plain else group("interpolated", quoted(node, source))


def _array(node: Node, source: bytes) -> Items:
    """`array(1)` is `[1]`."""
    return group("array", parts(node))


LANGUAGE = Language(
    rules={
        "namespace_definition": _namespace,
        "namespace_use_declaration": _use,
        "qualified_name": _qualified,
        **{f"{word}_expression": _require for word in ("require", "require_once", "include", "include_once")},
        "class_declaration": defines("class"),
        **dict.fromkeys(("interface_declaration", "trait_declaration", "enum_declaration"), defines("type")),
        **dict.fromkeys(("base_clause", "class_interface_clause", "use_declaration"), _bases),
        "function_definition": defines("function"),
        "method_declaration": defines("method"),
        **dict.fromkeys(("anonymous_function", "arrow_function"), anonymous),
        **dict.fromkeys(("const_declaration", "property_declaration"), _members),
        "enum_case": defines("constant"),
        "property_promotion_parameter": _promoted,
        "simple_parameter": declares("name"),
        "assignment_expression": _assignment,
        "function_call_expression": calls("function"),
        **dict.fromkeys(
            ("member_call_expression", "nullsafe_member_call_expression"), calls("object", "name")
        ),
        "scoped_call_expression": calls("scope", "name"),
        "object_creation_expression": _new,
    },
    paths={
        "member_access_expression": ("object", "name"),
        **dict.fromkeys(("qualified_name", "namespace_name", "named_type", "optional_type"), ()),
    },
    locate=_locate,
    nearby=_nearby,
    receivers={"$this": SELF, "self": SELF, "static": SELF, "parent": SUPER},
    packaged=True,
    rewrites={
        "parenthesized_expression": unwrap,
        "string": quoted,
        "encapsed_string": _string,
        **dict.fromkeys(("integer", "float"), number),
        **dict.fromkeys(("boolean", "null"), lambda node, source: [text(node, source).lower()]),
        **dict.fromkeys(("for_statement", "list_literal"), punctuated),
        "array_creation_expression": _array,
        "object_creation_expression": constructed,
    },
    annotations=frozenset({"named_type", "primitive_type", "optional_type", "union_type"}),
)
