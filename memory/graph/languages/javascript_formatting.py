"""What Prettier may change in JavaScript and TypeScript."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from memory.graph.languages.base import (
    Items,
    Rewrite,
    parts,
    text,
)
from memory.graph.languages.formatting import (
    constructed,
    flat,
    nothing,
    number,
    punctuated,
    quoted,
    unwrap,
)
from memory.graph.tokens import children, group

if TYPE_CHECKING:
    from tree_sitter import Node

# The tags of templates that hold another language, which Prettier formats too.
_EMBEDDED = re.compile(rb"\b(?:css|keyframes|createGlobalStyle|html|gql|graphql|styled(?:\.\w+|\(\w+\)))$")


def _keyed(node: Node, source: bytes) -> Items:
    """`"a": 1` is `a: 1`."""
    key = (
        node.child_by_field_name("key")
        or node.child_by_field_name("name")
        or node.child_by_field_name("property")
    )
    fragments = parts(key) if key and key.type == "string" else []
    return group(
        node.type, [fragments[0] if each == key and len(fragments) == 1 else each for each in children(node)]
    )


def _arrow(node: Node, source: bytes) -> Items:
    """`(x) => y` is `x => y`."""
    items = children(node)
    for index, item in enumerate(items):
        if item.type == "formal_parameters" and len(only := parts(item)) == 1:
            plain = children(only[0]) if only[0].type == "required_parameter" else only
            if len(plain) == 1 and plain[0].type == "identifier":
                items[index] = plain[0]
    return group(node.type, items)


def _regex(node: Node, source: bytes) -> Items:
    pattern, _, flags = text(node, source).rpartition("/")
    return [f"{pattern}/{''.join(sorted(flags))}"]


def _template(node: Node, source: bytes) -> Items:
    """The text of a template, in which every character counts, between its substitutions."""
    items: list[Node | str] = []
    start = node.start_byte
    is_formatted = _EMBEDDED.search(source, max(start - 60, 0), start)

    def piece(end: int) -> list[str]:
        written = source[start:end].decode(errors="replace")
        return re.findall(r"\w+|[^\s;,'\"]", written.lower()) if is_formatted else ['"' + written]

    for each in parts(node):
        if each.type in ("template_substitution", "template_type"):
            items += [*piece(each.start_byte), each]
            start = each.end_byte
    return group(node.type, [*items, *piece(node.end_byte)])


def _markup(node: Node, source: bytes) -> Items:
    """Text as words: `{" "}` is how a formatter keeps a space when it breaks a line."""
    items: list[Node | str] = []
    for each in parts(node):
        if each.type == "jsx_text":
            items += text(each, source).split()
        elif each.type != "jsx_expression" or not all(_is_space(inner, source) for inner in parts(each)):
            items.append(each)
    return group(node.type, items)


def _is_space(node: Node, source: bytes) -> bool:
    return node.type == "string" and not text(node, source)[1:-1].strip()


def _attribute(node: Node, source: bytes) -> Items:
    def plain(value: Node) -> str:
        return '"' + text(value, source)[1:-1].replace("&quot;", '"').replace("&apos;", "'")

    return group(node.type, [plain(each) if each.type == "string" else each for each in children(node)])


def _for(node: Node, source: bytes) -> Items:
    clauses = (node.child_by_field_name(name) for name in ("initializer", "condition", "increment", "body"))
    return group(node.type, [item for clause in clauses for item in (clause or "", ";") if item])


def _number(node: Node, source: bytes) -> Items:
    """There is one type of number: `1.0` is `1`."""
    return [
        re.sub(r"\.(?=e|$)|e-?0$", "", str(each)) if "x" not in str(each) else each
        for each in number(node, source)
    ]


REWRITES: dict[str, Rewrite] = {
    **dict.fromkeys(("parenthesized_expression", "parenthesized_type"), unwrap),
    **dict.fromkeys(
        ("pair", "pair_pattern", "method_definition", "method_signature", "enum_assignment"), _keyed
    ),
    **dict.fromkeys(("field_definition", "public_field_definition", "property_signature"), _keyed),
    **dict.fromkeys(("binary_expression", "union_type", "intersection_type"), flat),
    **dict.fromkeys(("array", "array_pattern"), punctuated),
    **dict.fromkeys(("template_string", "template_literal_type"), _template),
    "string": quoted,
    "number": _number,
    "regex": _regex,
    "empty_statement": nothing,
    "arrow_function": _arrow,
    "new_expression": constructed,
    "for_statement": _for,
    "jsx_element": _markup,
    "jsx_attribute": _attribute,
}
