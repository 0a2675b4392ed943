"""Go."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from memory.graph.files import folder_of
from memory.graph.languages.base import (
    Items,
    Language,
    anonymous,
    calls,
    child,
    defines,
    parts,
)
from memory.graph.languages.formatting import (
    nothing,
    number,
    punctuated,
    sorted_children,
    unwrap,
    verbatim,
)
from memory.graph.symbols import EVERYTHING, SELF
from memory.graph.tokens import children, group

if TYPE_CHECKING:
    from tree_sitter import Node

    from memory.graph.files import FileIndex
    from memory.graph.reader import Reader


def _package(reader: Reader, node: Node) -> None:
    reader.package = reader.text(child(node, "package_identifier"))


def _import(reader: Reader, node: Node) -> None:
    module = reader.text(node.child_by_field_name("path"))[1:-1]
    usual = re.sub(r"[/.]v\d+$", "", module).rpartition("/")[2].removeprefix("go-").removesuffix("-go")
    local = reader.text(node.child_by_field_name("name")) or usual
    reader.imports(module, local=EVERYTHING if local == "." else local)


def _method(reader: Reader, node: Node) -> None:
    receiver = child(node.child_by_field_name("receiver"), "parameter_declaration")
    owner = reader.dotted(receiver.child_by_field_name("type")) if receiver else ""
    reader.define(node, node.child_by_field_name("name"), "method", parent=owner)
    if receiver:
        reader.scope.variables[reader.text(receiver.child_by_field_name("name"))] = SELF


def _names(node: Node) -> list[Node]:
    return [name for name in node.children_by_field_name("name") if name.is_named]


def _value(reader: Reader, node: Node) -> None:
    """A constant, a variable or a parameter."""
    names = _names(node)
    for name in names:
        if reader.scope.is_local or node.type == "parameter_declaration":
            reader.variable(name, node.child_by_field_name("type"))
        else:
            reader.define(node, name, "constant", enter=len(names) == 1)


def _short(reader: Reader, node: Node) -> None:
    values = parts(node.child_by_field_name("right"))
    for index, name in enumerate(parts(node.child_by_field_name("left"))):
        value = values[index] if index < len(values) else None
        value = value and (value.child_by_field_name("operand") or value)
        is_literal = value and value.type == "composite_literal"
        reader.variable(name, value.child_by_field_name("type") if value and is_literal else None)


def _field(reader: Reader, node: Node) -> None:
    if not reader.scope.is_type:
        return
    names, type = _names(node), node.child_by_field_name("type")
    if not names:  # Embedded.
        reader.inherit(*([type] if type else parts(node)))
    for name in names:
        reader.field_type(reader.scope.name, name, type)
        reader.define(node, name, "field", enter=len(names) == 1)


def _interface_method(reader: Reader, node: Node) -> None:
    if reader.scope.is_type:
        reader.define(node, node.child_by_field_name("name"), "method")


def _locate(files: FileIndex, path: str, module: str) -> list[str]:
    for manifest in sorted(files.ending("go.mod"), key=len, reverse=True):
        root = re.search(r"^module\s+\"?([^\s\"]+)", files.text(manifest), re.M)
        if root and f"{module}/".startswith(f"{root[1]}/"):
            folder = files.beside(manifest, "." + module.removeprefix(root[1]))
            return [file for file in files.within(folder, ".go") if not file.endswith("_test.go")]
    return []


def _nearby(files: FileIndex, path: str, name: str) -> list[str]:
    package = files.within(folder_of(path), ".go")
    return (
        package if path.endswith("_test.go") else [file for file in package if not file.endswith("_test.go")]
    )


def _function(node: Node, source: bytes) -> Items:
    """A result of `(int)` is `int`, and one of `()` is none."""
    result = node.child_by_field_name("result")
    items: list[Node] = []
    for each in children(node):
        inner = [part for item in parts(each) for part in children(item)] if each == result else []
        items += inner if each == result and each.type == "parameter_list" and len(inner) < 2 else [each]
    return group(node.type, items)


LANGUAGE = Language(
    rules={
        "package_clause": _package,
        "import_spec": _import,
        "function_declaration": defines("function"),
        "method_declaration": _method,
        **dict.fromkeys(("func_literal", "type_arguments", "type_parameter_list"), anonymous),
        **dict.fromkeys(("type_spec", "type_alias"), defines("type")),
        **dict.fromkeys(("const_spec", "var_spec", "parameter_declaration"), _value),
        **dict.fromkeys(("short_var_declaration", "range_clause"), _short),
        **dict.fromkeys(("field_declaration", "type_elem"), _field),
        "method_elem": _interface_method,
        "call_expression": calls("function"),
        "composite_literal": calls("type"),
    },
    paths={
        "selector_expression": ("operand", "field"),
        "qualified_type": ("package", "name"),
        "generic_type": ("type",),
        "pointer_type": (),
    },
    locate=_locate,
    nearby=_nearby,
    packaged=True,
    rewrites={
        **dict.fromkeys(("parenthesized_expression", "parenthesized_type", "statement_list"), unwrap),
        **dict.fromkeys(("interpreted_string_literal", "raw_string_literal", "rune_literal"), verbatim),
        **dict.fromkeys(("int_literal", "float_literal", "imaginary_literal"), number),
        **dict.fromkeys(
            ("function_declaration", "method_declaration", "func_literal", "function_type"), _function
        ),
        "for_clause": punctuated,
        "empty_statement": nothing,
        "import_spec_list": sorted_children("import_spec"),
    },
)
