"""C and C++. A header is read as C++, since its name does not say which it is."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from memory.graph.files import stem_of
from memory.graph.languages.base import (
    Items,
    Language,
    anonymous,
    calls,
    child,
    defines,
    parts,
    signature,
    text,
)
from memory.graph.languages.formatting import (
    number,
    punctuated,
    sorted_children,
    squeezed,
    unwrap,
    verbatim,
)
from memory.graph.symbols import EVERYTHING

if TYPE_CHECKING:
    from tree_sitter import Node

    from memory.graph.files import FileIndex
    from memory.graph.reader import Reader

_NAMES = (
    "identifier",
    "field_identifier",
    "type_identifier",
    "primitive_type",
    "qualified_identifier",
    "destructor_name",
    "operator_name",
    "operator_cast",
    "template_function",
)
_HEADERS = (".h", ".hpp", ".hh", ".hxx")
_SOURCES = (".c", ".cc", ".cpp", ".cxx")
_RECORDS = ("struct_specifier", "union_specifier", "class_specifier", "enum_specifier")
_DECORATION = re.compile(
    rb"""(^[ \t]*+\#.*|"(?:\\.|[^"\\\n])*+")  # Directives and strings stay as they are.
    | \b[A-Z][A-Z\d_]{0,40}_(?:EXPORT|API|INLINE|LOCKABLE)\b(?=\s+[A-Za-z_])
    | \b[A-Z_]{0,40}(?:GUARDED_BY|LOCKS_EXCLUDED|LOCKS_REQUIRED|LOCK_FUNCTION)\([^()]{0,200}\)""",
    re.M | re.X,
)


def _prepare(source: bytes) -> bytes:
    """Without the usual decorating macros: the grammar takes `class LIB_API Name {` for a function."""
    return _DECORATION.sub(lambda found: found[1] or b"\n" * found[0].count(b"\n"), source)


def _declared(declarator: Node | None) -> tuple[Node | None, Node | None]:
    """The name inside a declarator, and its parameters if it declares a function."""
    parameters = None
    while declarator and declarator.type not in _NAMES:
        if declarator.type == "function_declarator":
            parameters = declarator.child_by_field_name("parameters")
        elif declarator.type == "pointer_declarator":  # `(*callback)(int)` is a variable.
            parameters = None
        declarator = declarator.child_by_field_name("declarator") or next(reversed(parts(declarator)), None)
    return declarator, parameters


def _templates(node: Node) -> list[Node]:
    around = node.parent
    return parts(around)[:-1] if around and around.type == "template_declaration" else []


def _function(reader: Reader, node: Node, name: Node, parameters: Node | None) -> None:
    owners = []
    while name.type == "qualified_identifier" and (inner := name.child_by_field_name("name")):
        owners += reader.path(name.child_by_field_name("scope"))
        name = inner
    name = name.child_by_field_name("name") or name
    word = signature([reader.text(name).partition("(")[0]])[1:-1]
    if name.type == "operator_name":
        word = re.sub(r" (?!\w)", "", " ".join(reader.text(name).split()))
    parent = reader.qualify(".".join(owner for owner in owners if owner not in reader.namespaces))
    types = [_parameter_type(reader, each) for each in parts(parameters)]
    overload = signature([] if types == ["void"] else types) if reader.language.implicit_self else ""
    kind = "method" if parent else "function"
    reader.define(node, name, kind, name=word, parent=parent, before=_templates(node), signature=overload)


def _parameter_type(reader: Reader, parameter: Node) -> str:
    declarator = parameter.child_by_field_name("declarator")
    marks = re.findall(r"[*&]|\[", reader.text(declarator))
    return reader.text(parameter.child_by_field_name("type")) + "".join(marks).replace("[", "*")


def _definition(reader: Reader, node: Node) -> None:
    name, parameters = _declared(node.child_by_field_name("declarator"))
    if name and (parameters or "operator" in reader.text(name)):
        _function(reader, node, name, parameters)
    elif name:  # A macro has confused the grammar. What is inside is not at the top of the file.
        anonymous(reader, node)


def _declaration(reader: Reader, node: Node) -> None:
    declarators, type = node.children_by_field_name("declarator"), node.child_by_field_name("type")
    scope = reader.scope
    for declarator in declarators:
        name, parameters = _declared(declarator)
        if scope.is_local or node.type.endswith("parameter_declaration"):
            reader.variable(name, type)
        elif name and (parameters or name.type == "operator_cast"):
            _function(reader, node, name, parameters)
            reader.scope = scope if len(declarators) > 1 else reader.scope
        elif name and (words := [word for word in reader.path(name) if word not in reader.namespaces]):
            parent = reader.qualify(".".join(words[:-1]))
            reader.field_type(parent, name, type)
            kind = "field" if parent else "constant"
            reader.define(node, name, kind, name=words[-1], parent=parent, enter=False)


def _record(reader: Reader, node: Node) -> None:
    name = node.child_by_field_name("name")
    if name and node.child_by_field_name("body") and (words := reader.path(name)):
        around = node.parent
        if around and around.type == "type_definition" and _typedef_names(reader, around) == words:
            reader.enter(node, reader.qualify(words[0]), "type")  # `typedef struct a {} a` is one definition.
            return
        kind = "class" if node.type == "class_specifier" else "type"
        parent = reader.qualify(".".join(words[:-1]))
        reader.define(node, name, kind, name=words[-1], parent=parent, before=_templates(node))
        reader.inherit(*parts(child(node, "base_class_clause")))


def _typedef_names(reader: Reader, node: Node) -> list[str]:
    return [reader.text(_declared(each)[0]) for each in node.children_by_field_name("declarator")]


def _typedef(reader: Reader, node: Node) -> None:
    for declarator in node.children_by_field_name("declarator"):
        reader.define(node, _declared(declarator)[0], "type", enter=False)
    record, names = child(node, *_RECORDS), _typedef_names(reader, node)
    if record and names and not record.child_by_field_name("name"):
        reader.enter(record, reader.qualify(names[0]), "type")


def _macro(reader: Reader, node: Node) -> None:
    kind = "function" if node.type == "preproc_function_def" else "constant"
    reader.define(node, node.child_by_field_name("name"), kind, parent="", enter=False)


def _namespace(reader: Reader, node: Node) -> None:
    reader.namespaces.update(reader.words(node.child_by_field_name("name")))


def _include(reader: Reader, node: Node) -> None:
    reader.imports(reader.text(node.child_by_field_name("path"))[1:-1], local=EVERYTHING)


def _call(reader: Reader, node: Node) -> None:
    segments = reader.path(node.child_by_field_name("function"))
    reader.call_path([word for word in segments[:-1] if word not in reader.namespaces] + segments[-1:])


def _locate(files: FileIndex, path: str, module: str) -> list[str]:
    return files.first(files.beside(path, module), [""]) or files.nearest(path, files.ending(module))


def _nearby(files: FileIndex, path: str, name: str) -> list[str]:
    """A header's source file, which defines what it declares."""
    return (
        [file for suffix in _SOURCES for file in files.ending(stem_of(path) + suffix)]
        if path.endswith(_HEADERS)
        else []
    )


def _string(node: Node, source: bytes) -> Items | None:
    """clang-format splits a long literal into adjacent ones."""
    pieces = parts(node) if node.type == "concatenated_string" else [node]
    items: list[Node | str] = []
    for piece in pieces:
        prefix, _, content = text(piece, source)[:-1].partition('"')
        if piece.type != "string_literal":
            items.append(piece)
        elif items and isinstance(items[-1], str):
            items[-1] += content
        else:
            items.append(f'{prefix}"{content}')
    return items


LANGUAGE = Language(
    rules={
        "function_definition": _definition,
        **dict.fromkeys(("declaration", "field_declaration"), _declaration),
        **dict.fromkeys(("parameter_declaration", "optional_parameter_declaration"), _declaration),
        **dict.fromkeys(_RECORDS, _record),
        **dict.fromkeys(("preproc_def", "preproc_function_def"), _macro),
        **dict.fromkeys(("alias_declaration", "concept_definition"), defines("type")),
        **dict.fromkeys(("lambda_expression", "friend_declaration"), anonymous),
        "type_definition": _typedef,
        "enumerator": defines("constant"),
        "namespace_definition": _namespace,
        "preproc_include": _include,
        "call_expression": _call,
        "new_expression": calls("type"),
    },
    paths={
        "field_expression": ("argument", "field"),
        "qualified_identifier": ("scope", "name"),
        **dict.fromkeys(("template_type", "template_function", "template_method"), ("name",)),
    },
    locate=_locate,
    nearby=_nearby,
    prepare=_prepare,
    has_headers=True,
    rewrites={
        "parenthesized_expression": unwrap,
        **dict.fromkeys(("string_literal", "concatenated_string"), _string),
        **dict.fromkeys(("char_literal", "raw_string_literal"), verbatim),
        **dict.fromkeys(
            (
                "preproc_arg",
                "preproc_directive",
                "#define",
                "#include",
                "#if",
                "#ifdef",
                "#ifndef",
                "#elif",
                "#else",
                "#endif",
            ),
            squeezed,
        ),
        "number_literal": number,
        "for_statement": punctuated,
        "translation_unit": sorted_children("preproc_include"),
    },
)
