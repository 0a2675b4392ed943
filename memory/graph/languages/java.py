"""Java."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from memory.graph.languages.base import (
    FIRST,
    Items,
    Language,
    anonymous,
    calls,
    child,
    declares,
    defines,
    parts,
    signature,
    text,
)
from memory.graph.languages.formatting import (
    concatenation,
    number,
    punctuated,
    sorted_children,
    unwrap,
    verbatim,
)
from memory.graph.symbols import EVERYTHING, SELF, SUPER
from memory.graph.tokens import children

if TYPE_CHECKING:
    from tree_sitter import Node

    from memory.graph.files import FileIndex
    from memory.graph.reader import Reader


def _package(reader: Reader, node: Node) -> None:
    reader.package = reader.text(child(node, "identifier", "scoped_identifier"))


def _import(reader: Reader, node: Node) -> None:
    words = re.findall(r"[\w$]+", reader.text(child(node, "identifier", "scoped_identifier")))
    # The file is named after the first word with a capital.
    top = next((index for index, word in enumerate(words) if word[0].isupper()), len(words))
    local = EVERYTHING if child(node, "asterisk") else "".join(words[-1:])
    reader.imports(".".join(words[: top + 1]), ".".join(words[top:]), local)


def _bases(reader: Reader, node: Node) -> None:
    reader.inherit(*parts(child(node, "type_list") or node))


def _method(reader: Reader, node: Node) -> None:
    types = []
    for parameter in parts(node.child_by_field_name("parameters")):
        type = parameter.child_by_field_name("type") or next(
            (p for p in parts(parameter) if p.type != "modifiers"), None
        )
        more = "[]" if parameter.type == "spread_parameter" else reader.text(child(parameter, "dimensions"))
        types.append(reader.text(type) + more)
    reader.define(node, node.child_by_field_name("name"), "method", signature=signature(types))


def _variables(reader: Reader, node: Node) -> None:
    type, declarators = node.child_by_field_name("type"), node.children_by_field_name("declarator")
    shared = [each for each in (child(node, "modifiers"), type) if each]
    modifiers = {each.type for each in children(shared[0])} if shared else set()
    constant = node.type == "constant_declaration" or modifiers >= {"static", "final"}
    for declarator in declarators:
        name = declarator.child_by_field_name("name")
        if node.type == "local_variable_declaration":
            made = child(declarator, "object_creation_expression") if reader.text(type) == "var" else None
            reader.variable(name, made.child_by_field_name("type") if made else type)
        else:
            reader.field_type(reader.scope.name, name, type)
            reader.define(
                declarator,
                name,
                "constant" if constant else "field",
                before=shared,
                enter=len(declarators) == 1,
            )


def _parameter(reader: Reader, node: Node) -> None:
    name, type = node.child_by_field_name("name"), node.child_by_field_name("type")
    if reader.scope.is_type:  # A record's component.
        reader.field_type(reader.scope.name, name, type)
        reader.define(node, name, "field")
    else:
        reader.variable(name, type)


def _reference(reader: Reader, node: Node) -> None:
    reader.call(*parts(node))


def _locate(files: FileIndex, path: str, module: str) -> list[str]:
    return files.nearest(path, files.ending(module.replace(".", "/") + ".java"))


def _nearby(files: FileIndex, path: str, name: str) -> list[str]:
    return [] if "." in name else files.ending(f"{name}.java")


def _string(node: Node, source: bytes) -> Items:
    """A text block is indented with the code around it."""
    return [re.sub(r"\n[ \t]*", "\n", text(node, source))]


LANGUAGE = Language(
    rules={
        "package_declaration": _package,
        "import_declaration": _import,
        **dict.fromkeys(("class_declaration", "record_declaration"), defines("class")),
        **dict.fromkeys(
            ("interface_declaration", "enum_declaration", "annotation_type_declaration"), defines("type")
        ),
        **dict.fromkeys(("superclass", "super_interfaces", "extends_interfaces"), _bases),
        **dict.fromkeys(("method_declaration", "constructor_declaration"), _method),
        **dict.fromkeys(
            ("compact_constructor_declaration", "annotation_type_element_declaration"), defines("method")
        ),
        **dict.fromkeys(
            ("field_declaration", "constant_declaration", "local_variable_declaration"), _variables
        ),
        **dict.fromkeys(("lambda_expression", "static_initializer"), anonymous),
        "enum_constant": defines("constant"),
        "formal_parameter": _parameter,
        "enhanced_for_statement": declares("name"),
        "method_invocation": calls("object", "name"),
        "object_creation_expression": calls("type"),
        "method_reference": _reference,
    },
    paths={"field_access": ("object", "field"), "scoped_type_identifier": (), "generic_type": (FIRST,)},
    locate=_locate,
    nearby=_nearby,
    receivers={"this": SELF, "super": SUPER},
    implicit_self=True,
    packaged=True,
    rewrites={
        "parenthesized_expression": unwrap,
        "binary_expression": concatenation,
        "string_literal": _string,
        "character_literal": verbatim,
        **dict.fromkeys(
            ("decimal_integer_literal", "hex_integer_literal", "decimal_floating_point_literal"), number
        ),
        "for_statement": punctuated,
        "modifiers": sorted_children("public", "protected", "private", "abstract", "static", "final"),
        "program": sorted_children("import_declaration"),
    },
)
