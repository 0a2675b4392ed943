"""JavaScript and TypeScript, with JSX. Each grammar uses the rules for the nodes that it has."""

from __future__ import annotations

from typing import TYPE_CHECKING

from memory.graph.languages.base import (
    Language,
    anonymous,
    calls,
    child,
    defines,
    parts,
    preceding,
)
from memory.graph.languages.javascript_formatting import REWRITES
from memory.graph.languages.javascript_modules import locate, read_imports, required
from memory.graph.symbols import DEFAULT, SELF, SUPER, UNKNOWN

if TYPE_CHECKING:
    from tree_sitter import Node

    from memory.graph.reader import Reader

_FUNCTIONS = ("arrow_function", "function_expression", "generator_function")
_WRAPPERS = ("parenthesized_expression", "as_expression", "satisfies_expression")
_EXPORTS = "exports"  # The kind of scope in which an object's members are the file's own symbols.


def _value(node: Node | None) -> Node | None:
    while node and node.type in _WRAPPERS and (inner := parts(node)):
        node = inner[0]
    return node


def _kind(value: Node | None) -> str:
    """What a name becomes by being given this value; empty for data."""
    value = _value(value)
    return (
        ""
        if not value
        else "function"
        if value.type in _FUNCTIONS
        else "class"
        if value.type == "class"
        else ""
    )


def _key(node: Node) -> Node | None:
    key = next(filter(None, map(node.child_by_field_name, ("name", "key", "property"))), None)
    return child(key, "string_fragment") if key and key.type == "string" else key


def _type(node: Node) -> Node | None:
    value = _value(node.child_by_field_name("value") or node.child_by_field_name("right"))
    return node.child_by_field_name("type") or (value and value.child_by_field_name("constructor"))


def _class(reader: Reader, node: Node) -> None:
    reader.define(node, _key(node), "class", before=preceding(node, "decorator"))


def _heritage(reader: Reader, node: Node) -> None:
    for clause in parts(node):
        reader.inherit(*(parts(clause) if clause.type.endswith("_clause") else [clause]))


def _declaration(reader: Reader, node: Node) -> None:
    """`for (let i = 0; ...)` and blocks have variables of their own, even at the top of a file."""
    around = node.parent
    if around and not reader.scope.is_local and reader.text(node.child(0)) != "var":
        outer = around.parent if around.type == "statement_block" else around
        if outer and outer.type.endswith(("_statement", "_clause")) and outer.type != "export_statement":
            anonymous(reader, around)


def _declarator(reader: Reader, node: Node) -> None:
    name, value = node.child_by_field_name("name"), _value(node.child_by_field_name("value"))
    if not name or required(reader, name, value):
        return
    if name.type != "identifier":
        for item in parts(name):
            item = item.child_by_field_name("value") or item.child_by_field_name("left") or item
            if reader.scope.is_local:
                reader.variable(item)
            elif item.type in ("identifier", "shorthand_property_identifier_pattern"):
                reader.define(node, item, "constant", enter=False)
    elif _kind(value) or not reader.scope.is_local:
        reader.define(node, name, _kind(value) or "constant")
    else:
        reader.variable(name, _type(node))


def _member(reader: Reader, node: Node) -> None:
    """A method or field of a class, an interface or an object."""
    key, scope = _key(node), reader.scope
    value = _value(node.child_by_field_name("value"))
    is_method = "method" in node.type or bool(_kind(value))
    if node.type == "pair" and not is_method:
        members = parts(value) if value and value.type == "object" else []
        if not any(
            each.type == "method_definition" or _kind(each.child_by_field_name("value")) for each in members
        ):
            return
    elif node.type.endswith("_signature") and not scope.is_type:
        return
    if not scope.name and scope.kind != _EXPORTS:
        anonymous(reader, node)
        return
    reader.field_type(scope.name, key, _type(node))
    kind = ("method" if scope.name else "function") if is_method else "field"
    name = (
        "".join(reader.text(key).split()).replace('"', "'")
        if key and key.type == "computed_property_name"
        else ""
    )
    reader.define(node, key, kind, name=name, before=preceding(node, "decorator") if scope.is_type else ())


def _enum(reader: Reader, node: Node) -> None:
    for member in parts(node):
        name = _key(member) or child(member, "string_fragment") or member
        reader.define(member, name, "constant", enter=False)


def _namespace(reader: Reader, node: Node) -> None:
    if (name := node.child_by_field_name("name")) and name.type != "string":
        reader.define(node, name, "module")


def _assignment(reader: Reader, node: Node) -> None:
    left, value = node.child_by_field_name("left"), _value(node.child_by_field_name("right"))
    if not left or not value or left.type != "member_expression":
        return
    name, scope, kind = left.child_by_field_name("property"), reader.scope, _kind(value)
    *owner, last = reader.path(left) or [""]
    if owner == [SELF] and scope.name.endswith(".constructor"):
        parent = scope.name.removesuffix(".constructor")
        reader.field_type(parent, name, _type(node))
        reader.define(node, name, "method" if kind else "field", parent=parent, enter=bool(kind))
    elif (owner, last) == (["module"], "exports"):
        _default(reader, node, value, name)
    elif owner in (["exports"], ["module", "exports"]):
        if value.type == "identifier":
            reader.imports("", reader.text(value), last)
        elif name and not required(reader, name, value):
            reader.define(node, name, kind or "constant", parent="")
    elif not owner or owner[0] in (SELF, UNKNOWN) or (scope.is_local and scope.name):
        return
    elif last == "prototype":
        reader.enter(node, ".".join(owner), "class")
    elif owner[-1] == "prototype" or (kind and not scope.is_local):
        parent = ".".join(segment for segment in owner if segment != "prototype")
        reader.define(node, name, "method" if kind else "field", parent=parent)


def _default(reader: Reader, node: Node, value: Node, keyword: Node | None) -> None:
    """`export default value`, or `module.exports = value`."""
    name = value if value.type == "identifier" else value.child_by_field_name("name")
    if name:
        reader.imports("", reader.text(name), DEFAULT)
        if _kind(value):
            reader.define(value, name, _kind(value), parent="")
    elif value.type == "object" and node.type != "export_statement":
        reader.enter(node, "", _EXPORTS)
    elif not required(reader, None, value):
        reader.define(value, keyword, _kind(value) or "constant", name=DEFAULT, parent="")


def _export(reader: Reader, node: Node) -> None:
    read_imports(reader, node)
    if (keyword := child(node, "default", "=")) and (
        value := _value(parts(node)[-1] if parts(node) else None)
    ):
        _default(reader, node, value, keyword)


def _parameters(reader: Reader, node: Node) -> None:
    for parameter in parts(node):
        name = parameter.child_by_field_name("pattern") or parameter.child_by_field_name("left") or parameter
        for each in parts(name) or [name]:
            reader.variable(each, parameter.child_by_field_name("type"))
        if child(parameter, "accessibility_modifier", "readonly"):
            owner = reader.scope.name.removesuffix(".constructor")
            reader.define(parameter, name, "field", parent=owner, enter=False)
            reader.field_type(owner, name, parameter.child_by_field_name("type"))


def _arrow(reader: Reader, node: Node) -> None:
    anonymous(reader, node)
    reader.variable(node.child_by_field_name("parameter"))


def _call(reader: Reader, node: Node) -> None:
    if not required(reader, None, node, binds=False):
        reader.call(node.child_by_field_name("function"))


def _element(reader: Reader, node: Node) -> None:
    if (segments := reader.path(node.child_by_field_name("name"))) and segments[-1][:1].isupper():
        reader.call_path(segments)


LANGUAGE = Language(
    rules={
        "import_statement": read_imports,
        **dict.fromkeys(
            ("function_declaration", "generator_function_declaration", "function_signature"),
            defines("function"),
        ),
        **dict.fromkeys(("class_declaration", "abstract_class_declaration"), _class),
        **dict.fromkeys(
            ("interface_declaration", "type_alias_declaration", "enum_declaration"), defines("type")
        ),
        **dict.fromkeys(
            ("method_definition", "method_signature", "abstract_method_signature", "pair"), _member
        ),
        **dict.fromkeys(("field_definition", "public_field_definition", "property_signature"), _member),
        **dict.fromkeys(("class_heritage", "extends_type_clause"), _heritage),
        **dict.fromkeys(("internal_module", "module"), _namespace),
        **dict.fromkeys(("jsx_opening_element", "jsx_self_closing_element"), _element),
        **dict.fromkeys((*_FUNCTIONS, "class_static_block"), _arrow),
        "type_annotation": anonymous,
        "enum_body": _enum,
        "lexical_declaration": _declaration,
        "variable_declarator": _declarator,
        "assignment_expression": _assignment,
        "export_statement": _export,
        "formal_parameters": _parameters,
        "call_expression": _call,
        "new_expression": calls("constructor"),
    },
    paths={
        "member_expression": ("object", "property"),
        "nested_type_identifier": ("module", "name"),
        "generic_type": ("name",),
        "type_annotation": (),
        "non_null_expression": (),
    },
    locate=locate,
    receivers={"this": SELF, "super": SUPER},
    rewrites=REWRITES,
    annotations=frozenset({"type_annotation", "type_parameters", "type_arguments"}),
)
