"""Rust."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from memory.graph.files import folder_of, stem_of
from memory.graph.languages.base import (
    COMMENTS,
    Items,
    Language,
    Rule,
    calls,
    child,
    declares,
    parts,
    preceding,
    text,
)
from memory.graph.languages.formatting import (
    nothing,
    number,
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

_ROOTS = ("lib.rs", "main.rs")


def _item(kind: str) -> Rule:
    def rule(reader: Reader, node: Node) -> None:
        name = node.child_by_field_name("name")
        if kind == "field":
            reader.field_type(reader.scope.name, name, node.child_by_field_name("type"))
        if kind == "module" and not node.child_by_field_name("body"):
            reader.imports(f"self.{reader.text(name)}", local=reader.text(name))
        else:
            reader.define(node, name, kind, before=preceding(node, "attribute_item"))
            reader.inherit(*parts(node.child_by_field_name("bounds")))

    return rule


def _impl(reader: Reader, node: Node) -> None:
    type = node.child_by_field_name("type")
    # `impl Trait for [u8]` has no name but its words.
    name = reader.dotted(type).rpartition(".")[2] or "_".join(reader.words(type)) or "impl"
    reader.enter(node, reader.qualify(name), "type")
    reader.inherit(node.child_by_field_name("trait"))


def _let(reader: Reader, node: Node) -> None:
    value, type = node.child_by_field_name("value"), node.child_by_field_name("type")
    if not type and value:
        maker = value.child_by_field_name("function")
        if maker and reader.text(maker.child_by_field_name("name")) in ("new", "default"):
            type = maker.child_by_field_name("path")
        elif value.type == "struct_expression":
            type = value.child_by_field_name("name")
    reader.variable(node.child_by_field_name("pattern"), type)


def _use(reader: Reader, node: Node) -> None:
    pending: list[tuple[list[str], Node]] = [([], item) for item in parts(node)[-1:]]
    for prefix, item in pending:
        if item.type in ("scoped_use_list", "use_list"):
            prefix = prefix + reader.words(item.child_by_field_name("path"))
            pending += [(prefix[:20], each) for each in parts(item.child_by_field_name("list") or item)]
            continue
        words = prefix + reader.words(
            item.child_by_field_name("path") if item.type == "use_as_clause" else item
        )
        words = words[:1] + [word for word in words[1:] if word != "self"]
        if words[:1] == ["super"] and reader.scope.kind == "module":  # An inline module is in this file.
            words[0] = "self"
        everything = item.type == "use_wildcard"
        # Modules are in lower case; the last word may be a module or a function.
        cut = next((i for i, word in enumerate(words) if word[0].isupper()), len(words) - (not everything))
        if words:
            local = EVERYTHING if everything else reader.text(item.child_by_field_name("alias")) or words[-1]
            reader.imports(".".join(words[: max(cut, 1)]), ".".join(words[max(cut, 1) :]), local)


def _locate(files: FileIndex, path: str, module: str) -> list[str]:
    head, *rest = segments = module.split(".")
    folder = folder_of(path) if stem_of(path) in ("mod", "lib", "main") else path.removesuffix(".rs")
    if module == "self":
        return [path]
    if head == "crate":
        folder = folder_of(files.above(path, *_ROOTS) or path)
    elif head == "super":
        folder = folder_of(folder)
    elif head != "self":
        if files.first(f"{folder}/{head}", (".rs", "/mod.rs")):
            rest = segments
        elif crate := files.nearest(path, _crates(files, head)):
            folder = f"{folder_of(crate[0])}/src"
        else:
            return []
    for word in rest:
        folder = folder_of(folder) if word == "super" else f"{folder}/{word}"
    return files.first(folder, (".rs", "/mod.rs", "/lib.rs", "/main.rs"))


def _crates(files: FileIndex, name: str) -> list[str]:
    """The manifests in this repository of the packages with this name."""
    return [
        manifest
        for manifest in files.ending("Cargo.toml")
        if (found := re.search(r'^name\s*=\s*"([^"]+)"', files.text(manifest), re.M))
        and found[1].replace("-", "_") == name
    ]


def _lone(node: Node) -> Node:
    """The expression of `{ expression }`."""
    while node.type == "block" and len(inner := parts(node)) == 1:
        statement = inner[0]
        if statement.type == "expression_statement" and _ends_alike(statement):
            statement = parts(statement)[0]
        elif statement.type.endswith(("_statement", "_declaration", "_item")):
            break
        node = statement
    return node


def _ends_alike(statement: Node) -> bool:
    """Whether the statement means the same with and without a semicolon."""
    jumps = (
        "return_expression",
        "break_expression",
        "continue_expression",
        "for_expression",
        "while_expression",
    )
    return bool(parts(statement)) and (not child(statement, ";") or bool(child(statement, *jumps)))


def _statement(node: Node, source: bytes) -> Items | None:
    return children(node) if _ends_alike(node) else None


def _braced(node: Node, source: bytes) -> Items:
    """rustfmt adds and removes the braces of closures and match arms."""
    return group(node.type, [_lone(each) for each in children(node)])


def _macro(node: Node, source: bytes) -> Items:
    """Tokens with no grammar. rustfmt still changes trailing commas, braces and delimiters among them."""
    words = [each for each in node.children[1:-1] if each.type not in COMMENTS]
    items: list[Node | str] = []
    for index, word in enumerate(words):
        if word.is_named:
            items.append(word)
        elif word.type != "," or index < len(words) - 1:
            items += word.type  # By character: `>>` and `> >` are the same here.
    return items if node.child_count and node.children[0].type == "{" else group("tokens", items)


def _string(node: Node, source: bytes) -> Items:
    return [re.sub(r"\\\n\s*", "", text(node, source))]


LANGUAGE = Language(
    rules={
        **dict.fromkeys(("function_item", "function_signature_item", "macro_definition"), _item("function")),
        **dict.fromkeys(("struct_item", "enum_item", "union_item", "trait_item"), _item("type")),
        **dict.fromkeys(("type_item", "associated_type"), _item("type")),
        **dict.fromkeys(("const_item", "static_item", "enum_variant"), _item("constant")),
        "field_declaration": _item("field"),
        "mod_item": _item("module"),
        "impl_item": _impl,
        "use_declaration": _use,
        "parameter": declares("pattern"),
        "let_declaration": _let,
        "call_expression": calls("function"),
        "macro_invocation": calls("macro"),
        "struct_expression": calls("name"),
    },
    paths={
        "field_expression": ("value", "field"),
        **dict.fromkeys(("scoped_identifier", "scoped_type_identifier"), ("path", "name")),
        **dict.fromkeys(("generic_type", "reference_type"), ("type",)),
        "generic_function": ("function",),
    },
    locate=_locate,
    receivers={"self": SELF, "Self": SELF},
    submodules=".",
    qualified_names=True,
    rewrites={
        "parenthesized_expression": unwrap,
        "string_literal": _string,
        **dict.fromkeys(("raw_string_literal", "char_literal"), verbatim),
        **dict.fromkeys(("integer_literal", "float_literal"), number),
        **dict.fromkeys(("closure_expression", "match_arm"), _braced),
        **dict.fromkeys(("source_file", "declaration_list", "block"), sorted_children("use_declaration")),
        "use_list": sorted_children(
            "identifier", "self", "scoped_identifier", "scoped_use_list", "use_as_clause"
        ),
        "expression_statement": _statement,
        "empty_statement": nothing,
        "token_tree": _macro,
    },
)
