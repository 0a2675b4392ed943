"""Rewrites that undo what formatters do, for the fingerprints of several languages."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from memory.graph.languages.base import COMMENTS, Items, Rewrite, child, parts, text
from memory.graph.tokens import children, group

if TYPE_CHECKING:
    from tree_sitter import Node


def nothing(node: Node, source: bytes) -> Items:
    return []


def unwrap(node: Node, source: bytes) -> Items:
    """For parentheses: the tree keeps the grouping that they made."""
    return children(node)


def verbatim(node: Node, source: bytes) -> Items:
    """For a literal, in which every character counts."""
    return [text(node, source) or '""']


def squeezed(node: Node, source: bytes) -> Items:
    """For code that the grammar leaves as text."""
    code = re.findall(
        r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|/\*.*?(?:\*/|$)|//[^\n]*|\w+|[^\s\\]""",
        text(node, source),
        re.S,
    )
    return [token for token in code if not token.startswith(("/*", "//"))]


def punctuated(node: Node, source: bytes) -> Items:
    """For nodes in which separators say what the tree does not: `for (;a;)`, `[a,,b]`."""
    items = [each for each in node.children if each.type not in COMMENTS]
    if len(items) > 3 and items[-2].type == "," and items[-3].type != ",":
        del items[-2]
    return group(node.type, [item.type if item.type in (",", ";") else item for item in items])


def number(node: Node, source: bytes) -> Items:
    """`0XFF`, `1.50`, `.5`, `1.` and `1E+3` in one spelling. A float stays a float."""
    literal = text(node, source).lower().replace("_", "")
    if decimal := re.fullmatch(r"(\d*)(?:(\.)(\d*))?(?:e\+?(-?)0*([1-9]\d*+|0))?([a-z]*)", literal):
        whole, dot, fraction, sign, exponent, suffix = decimal.groups("")
        literal = f"{whole or 0}{dot}{fraction.rstrip('0')}{exponent and 'e'}{sign}{exponent}{suffix}"
    return [literal]


def concatenation(node: Node, source: bytes) -> Items | None:
    """`"a" + "b"` is `"ab"`: it is how Java and C# formatters break a long literal."""
    if not child(node, "+"):
        return None
    items: list[Node | str] = []
    pending = [(node, True)]
    while pending:
        each, is_first = pending.pop()
        each = bare(each, "parenthesized_expression")
        operands = parts(each) if each.type == node.type and child(each, "+") else []
        literal = text(each, source) if each.type in ("string_literal", "verbatim_string_literal") else ""
        opening, _, rest = literal.partition('"')
        if operands and (
            is_first
            or (
                operands[-1].type.endswith("string_literal")
                and operands[0].type.endswith(("string_literal", node.type))
            )
        ):
            pending += [(operand, is_first and operand is operands[0]) for operand in reversed(operands)]
        elif not literal or (rest.startswith('""') and not opening):
            items += ["+", each]
        elif items and isinstance(items[-1], str) and items[-1].startswith(f'{opening}"'):
            items[-1] = items[-1][:-1] + rest
        else:
            items += ["+", literal]
    return group(node.type, items[1:]) if len(items) > 2 else items[1:]


def unquote(content: str) -> str:
    """A string's content without the escapes that depend on which quotes are around it."""
    if "\\" not in content:
        return content
    return re.sub(r"\\(.)", lambda m: {"'": "'", '"': '"', "\n": ""}.get(m[1], m[0]), content, flags=re.S)


def quoted(node: Node, source: bytes) -> Items:
    return ['"' + unquote(text(node, source)[1:-1])]


def constructed(node: Node, source: bytes) -> Items:
    """`new A` is `new A()`."""
    return group(node.type, [each for each in children(node) if each.type != "arguments" or parts(each)])


def bare(node: Node, *wrappers: str) -> Node:
    """The expression inside any number of parentheses."""
    while node.type in wrappers and len(inner := parts(node)) == 1:
        node = inner[0]
    return node


def sorted_children(*types: str) -> Rewrite:
    """For a list in which formatters sort each run of children of these types."""

    def rewrite(node: Node, source: bytes) -> Items:
        items: list[Node] = []
        run: list[Node] = []
        for item in [*children(node), None]:
            if item and item.type in types:
                run.append(item)
                continue
            items += sorted(run, key=lambda each: sorted(re.findall(r"\w+", text(each, source))))
            items += [item] if item else []
            run = []
        return group(node.type, items)

    return rewrite


def flat(node: Node, source: bytes) -> Items:
    """For a chain of one operator whose grouping means nothing: `a && (b && c)`, `| A | (B | C)`."""
    operator = child(node, "&&", "||", "??", "|", "&")
    if not operator or (node.type == "binary_expression" and len(operator.type) == 1):
        return group(node.type, node.children)
    operands = []
    pending = [node]
    while pending:
        each = bare(pending.pop(), "parenthesized_expression", "parenthesized_type")
        if each.type == node.type and child(each, operator.type):
            pending += reversed(parts(each))
        else:
            operands += [operator, each]
    return group(node.type, operands[1:]) if len(operands) > 2 else operands[1:]
