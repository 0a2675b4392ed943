"""C#."""

from __future__ import annotations

from typing import TYPE_CHECKING

from memory.graph.files import folder_of, stem_of
from memory.graph.languages.base import (
    FIRST,
    Language,
    anonymous,
    calls,
    child,
    declares,
    defines,
    parts,
    signature,
)
from memory.graph.languages.formatting import (
    concatenation,
    nothing,
    number,
    punctuated,
    squeezed,
    unwrap,
    verbatim,
)
from memory.graph.symbols import EVERYTHING, SELF, SUPER

if TYPE_CHECKING:
    from tree_sitter import Node

    from memory.graph.files import FileIndex
    from memory.graph.reader import Reader


def _using(reader: Reader, node: Node) -> None:
    """A plain `using` names a namespace, which is no file: types are found by their files' names."""
    alias = reader.text(node.child_by_field_name("name"))
    if (alias or child(node, "static")) and (target := reader.dotted(parts(node)[-1])):
        reader.imports(target, target.rpartition(".")[2], alias or EVERYTHING)


def _bases(reader: Reader, node: Node) -> None:
    reader.inherit(*parts(node))


def _method(reader: Reader, node: Node) -> None:
    name_node, name = node.child_by_field_name("name"), ""
    if node.type == "destructor_declaration":
        name = f"~{reader.text(name_node)}"
    elif not name_node:
        name_node = (
            node.child_by_field_name("operator") or child(node, "this") or node.child_by_field_name("type")
        )
        name = (
            "this"
            if node.type == "indexer_declaration"
            else "operator " + signature([reader.text(name_node)])[1:-1]
        )
    types = []
    for parameter in parts(node.child_by_field_name("parameters")):
        if parameter.type == "parameter":
            modifier, type = reader.text(child(parameter, "modifier")), parameter.child_by_field_name("type")
            types.append(f"{modifier if modifier in ('ref', 'out', 'in') else ''} {reader.text(type)}")
        elif parameter.type not in ("identifier", "attribute_list"):  # The type after `params`.
            types.append(reader.text(parameter))
    reader.define(node, name_node, "method", name=name, signature=signature(types))


def _variables(reader: Reader, node: Node) -> None:
    declaration = child(node, "variable_declaration")
    type = declaration.child_by_field_name("type") if declaration else None
    declarators = [each for each in parts(declaration) if each.type == "variable_declarator"]
    shared = [each for each in (*parts(node), type) if each and each != declaration]
    kind = "constant" if any(child(each, "const") for each in shared) else "field"
    for declarator in declarators:
        name = declarator.child_by_field_name("name")
        if node.type == "local_declaration_statement":
            made = child(declarator, "object_creation_expression") if reader.text(type) == "var" else None
            reader.variable(name, made.child_by_field_name("type") if made else type)
        else:
            reader.field_type(reader.scope.name, name, type)
            reader.define(declarator, name, kind, before=shared, enter=len(declarators) == 1)


def _property(reader: Reader, node: Node) -> None:
    name = node.child_by_field_name("name")
    reader.field_type(reader.scope.name, name, node.child_by_field_name("type"))
    reader.define(node, name, "field")


def _parameter(reader: Reader, node: Node) -> None:
    if reader.scope.kind == "class":  # Of a primary constructor.
        _property(reader, node)
    else:
        reader.variable(node.child_by_field_name("name"), node.child_by_field_name("type"))


def _locate(files: FileIndex, path: str, module: str) -> list[str]:
    return files.nearest(path, files.ending("/".join(module.split(".")[-2:]) + ".cs"))


def _nearby(files: FileIndex, path: str, name: str) -> list[str]:
    """The file named after the type, and the other parts of a partial one: `Form.Designer.cs`."""
    type, _, member = name.partition(".")
    beside = files.within(folder_of(path), ".cs")
    if member:
        return [file for file in beside if stem_of(file) == type]
    return files.ending(f"{type}.cs") or beside


LANGUAGE = Language(
    rules={
        "using_directive": _using,
        **dict.fromkeys(("class_declaration", "record_declaration", "struct_declaration"), defines("class")),
        **dict.fromkeys(
            ("interface_declaration", "enum_declaration", "delegate_declaration"), defines("type")
        ),
        "base_list": _bases,
        **dict.fromkeys(("method_declaration", "constructor_declaration", "destructor_declaration"), _method),
        **dict.fromkeys(
            ("operator_declaration", "conversion_operator_declaration", "indexer_declaration"), _method
        ),
        "local_function_statement": defines("function"),
        **dict.fromkeys(
            ("field_declaration", "event_field_declaration", "local_declaration_statement"), _variables
        ),
        **dict.fromkeys(("property_declaration", "event_declaration"), _property),
        **dict.fromkeys(("lambda_expression", "accessor_declaration"), anonymous),
        "enum_member_declaration": defines("constant"),
        "parameter": _parameter,
        "foreach_statement": declares("left"),
        "invocation_expression": calls("function"),
        "object_creation_expression": calls("type"),
    },
    paths={
        "member_access_expression": ("expression", "name"),
        "qualified_name": ("qualifier", "name"),
        "generic_name": (FIRST,),
        **dict.fromkeys(("nullable_type", "primary_constructor_base_type"), ("type",)),
    },
    locate=_locate,
    nearby=_nearby,
    receivers={"this": SELF, "base": SUPER},
    implicit_self=True,
    rewrites={
        "parenthesized_expression": unwrap,
        **dict.fromkeys(("preproc_else", "preproc_elif"), squeezed),
        "binary_expression": concatenation,
        **dict.fromkeys(
            ("string_literal", "verbatim_string_literal", "character_literal", "string_content"), verbatim
        ),
        **dict.fromkeys(("integer_literal", "real_literal"), number),
        **dict.fromkeys(("for_statement", "array_rank_specifier"), punctuated),
        **dict.fromkeys(("preproc_region", "preproc_endregion"), nothing),
    },
)
