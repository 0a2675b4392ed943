"""Python."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from memory.graph.languages.base import Items, Language, anonymous, child, parts, text
from memory.graph.languages.formatting import bare, number, unquote, unwrap
from memory.graph.symbols import EVERYTHING, SELF, SUPER
from memory.graph.tokens import children, group

if TYPE_CHECKING:
    from tree_sitter import Node

    from memory.graph.files import FileIndex
    from memory.graph.reader import Reader

_TYPE_SYNTAX = frozenset(
    {
        "type",
        "generic_type",
        "type_parameter",
        "union_type",
        "member_type",
        "splat_type",
        "subscript",
        "binary_operator",
        "attribute",
        "list_splat",
        "parenthesized_expression",
    }
)
_PATTERNS = ("pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern")


def _definition(reader: Reader, node: Node) -> None:
    around = node.parent
    decorators = parts(around)[:-1] if around and around.type == "decorated_definition" else []
    kind = "class" if node.type == "class_definition" else "function"
    reader.define(node, node.child_by_field_name("name"), kind, before=decorators)
    for base in parts(node.child_by_field_name("superclasses")):
        reader.inherit(base.child_by_field_name("value") if base.type == "subscript" else base)
    for parameter in parts(node.child_by_field_name("parameters")):
        name = (
            parameter
            if parameter.type == "identifier"
            else parameter.named_child(0)
            if parameter.named_child_count
            else None
        )
        reader.variable(name, parameter.child_by_field_name("type"))


def _assignment(reader: Reader, node: Node) -> None:
    left, value = node.child_by_field_name("left"), node.child_by_field_name("right")
    type = node.child_by_field_name("type")
    if not type and value and value.type == "call":
        type = value.child_by_field_name("function")
    scope = reader.scope
    targets = [left] if left else []
    for target in targets:
        if target.type in _PATTERNS:
            targets += parts(target)
        elif target.type == "identifier" and scope.is_local:
            reader.variable(target, type if target is left else None)
        elif target.type == "identifier":
            alone = target is left and not (value and value.type == "assignment")
            reader.define(node, target, "field" if scope.is_type else "constant", enter=alone)
        elif (
            scope.kind == "method" and scope.name.endswith(".__init__") and reader.path(target)[:-1] == [SELF]
        ):
            owner, name = scope.name.removesuffix(".__init__"), target.child_by_field_name("attribute")
            reader.define(node, name, "field", parent=owner, enter=False)
            reader.field_type(owner, name, type)
            if known := value and value.type == "identifier" and scope.variables.get(reader.text(value)):
                reader.fields.setdefault((owner, reader.text(name)), known)


def _alias(reader: Reader, node: Node) -> None:
    left = node.child_by_field_name("left")
    # The grammar also takes `type(x).y = z` for an alias.
    if name := child(child(left, "generic_type") or left, "identifier"):
        reader.define(node, name, "type")


def _call(reader: Reader, node: Node) -> None:
    callee = node.child_by_field_name("function")
    segments = reader.path(callee)
    if len(segments) == 2 and reader.source.startswith(b"super(", node.start_byte):
        segments[0] = SUPER
    reader.call_path(segments)


def _decorator(reader: Reader, node: Node) -> None:
    """It comes before the definition, whose calls these are."""
    definition = node.parent.child_by_field_name("definition") if node.parent else None
    if definition:
        reader.enter(node, reader.qualify(reader.text(definition.child_by_field_name("name"))), "function")
    reader.call(child(node, "identifier", "attribute"))


def _import(reader: Reader, node: Node) -> None:
    origin = "".join(reader.text(node.child_by_field_name("module_name")).split())
    if child(node, "wildcard_import"):
        reader.imports(origin, local=EVERYTHING)
    for item in node.children_by_field_name("name"):
        name = reader.text(item.child_by_field_name("name") or item)
        local = reader.text(item.child_by_field_name("alias")) or name
        if origin:
            reader.imports(origin, name, local)
        else:
            reader.imports(name, local=local)


def _locate(files: FileIndex, path: str, module: str) -> list[str]:
    name = module.lstrip(".")
    tail = name.replace(".", "/")
    endings = (".py", "/__init__.py", ".pyi", "/__init__.pyi")
    if dots := len(module) - len(name):
        return files.first(files.beside(path, "../" * (dots - 1) + tail), endings if tail else endings[1::2])
    for ending in endings:
        # A folder that is itself a package is not where imports start: `json` is not `app/json.py`.
        found = [
            file
            for file in files.ending(tail + ending)
            if file.removesuffix(tail + ending) + "__init__.py" not in files or file == tail + ending
        ]
        if "/" not in tail and ending == ".py":  # A lone module is seen only from its own part of the tree.
            found = [f for f in found if path.startswith(f.removesuffix(tail + ending).removesuffix("src/"))]
        if found:
            return files.nearest(path, found)
    return []


def _string(node: Node, source: bytes) -> Items:
    """Adjacent literals as one, in one spelling."""
    items: list[Node | str] = []
    content = '"'
    for literal in parts(node) if node.type == "concatenated_string" else [node]:
        prefix = text(child(literal, "string_start"), source).lower()
        content = "b" + content if "b" in prefix and content == '"' else content
        for piece in parts(literal):
            if piece.type == "interpolation":
                items += [content, piece]
                content = '"'
            elif piece.type == "string_content":
                value = text(piece, source)
                value = value.replace("\\", "\\\\") if "r" in prefix else _unescape(value)
                content += value.replace("{{", "{").replace("}}", "}") if "f" in prefix else value
    return [*items, content]


def _unescape(value: str) -> str:
    escapes = r"\\(?:\\|x\w{2}|u\w{4}|U\w{8}|N\{[^}]*\})"
    return re.sub(escapes, lambda m: m[0][:2] + m[0][2:].lower(), unquote(value)) if "\\" in value else value


def _statement(node: Node, source: bytes) -> Items:
    inner = [bare(each, "parenthesized_expression") for each in parts(node)]
    is_text = len(inner) == 1 and inner[0].type in ("string", "concatenated_string")
    return [] if is_text and not child(inner[0], "interpolation") else _tuple(node, source)


def _tuple(node: Node, source: bytes) -> Items:
    """`a, b` and `(a, b)` are one thing, and `(a)` is `a`."""
    return group("tuple", children(node)) if child(node, ",") or not parts(node) else children(node)


def _subscript(node: Node, source: bytes) -> Items:
    value, *keys = parts(node)
    return group("subscript", [value, *(group("tuple", keys) if child(node, ",") else keys)])


def _annotation(node: Node, source: bytes) -> Items:
    """The grammar has two sets of nodes for types, and parentheses switch between them."""
    items, pending = [], [node]
    while pending:
        each = pending.pop()
        if each.type in _TYPE_SYNTAX:
            pending += reversed(children(each))
        else:
            items.append(each)
    return items


def _class(node: Node, source: bytes) -> Items:
    return group("class", [each for each in children(node) if each.type != "argument_list" or parts(each)])


def _listing(node: Node, source: bytes) -> Items:
    """`del (a, b)` and `with (a, b):` mean the same without the parentheses."""
    items: list[Node] = []
    for each in children(node):
        inner = bare(each, "with_item", "parenthesized_expression")
        items += children(inner) if inner.type in ("tuple", "expression_list") else [inner]
    return group(node.type, items)


def _arguments(node: Node, source: bytes) -> Items | None:
    """`f((x for x in y))` is `f(x for x in y)`."""
    inner = parts(node)
    lone = len(inner) == 1 and bare(inner[0], "parenthesized_expression").type == "generator_expression"
    return inner if lone else group(node.type, inner)


LANGUAGE = Language(
    rules={
        "function_definition": _definition,
        "class_definition": _definition,
        "lambda": anonymous,
        "assignment": _assignment,
        "type_alias_statement": _alias,
        "call": _call,
        "decorator": _decorator,
        "import_statement": _import,
        "import_from_statement": _import,
    },
    paths={"attribute": ("object", "attribute"), "type": ()},
    locate=_locate,
    receivers={"self": SELF, "cls": SELF},
    submodules=".",
    rewrites={
        "string": _string,
        "concatenated_string": _string,
        "integer": number,
        "float": number,
        "parenthesized_expression": unwrap,
        "expression_statement": _statement,
        **dict.fromkeys(("tuple", "expression_list", "pattern_list", "tuple_pattern"), _tuple),
        "subscript": _subscript,
        "type": _annotation,
        "class_definition": _class,
        "delete_statement": _listing,
        "with_clause": _listing,
        "argument_list": _arguments,
    },
    annotations=frozenset({"type"}),
)
