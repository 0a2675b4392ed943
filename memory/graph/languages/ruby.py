"""Ruby. A module is part of a name, since a namespace cannot be told from a mixin."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from memory.graph.languages.base import (
    Items,
    Language,
    child,
    parts,
    text,
)
from memory.graph.languages.formatting import (
    nothing,
    number,
    unquote,
    unwrap,
    verbatim,
)
from memory.graph.symbols import SELF
from memory.graph.tokens import children, group

if TYPE_CHECKING:
    from tree_sitter import Node

    from memory.graph.files import FileIndex
    from memory.graph.reader import Reader


def _container(reader: Reader, node: Node) -> None:
    name = node.child_by_field_name("name")
    *outer, _ = reader.path(name) or [""]
    own = name and (name.child_by_field_name("name") or name)
    reader.define(node, own, node.type, parent=reader.qualify(".".join(outer)))
    reader.inherit(*parts(node.child_by_field_name("superclass")))


def _method(reader: Reader, node: Node) -> None:
    kind = "method" if reader.scope.name else "function"
    reader.define(node, node.child_by_field_name("name"), kind)


def _parameters(reader: Reader, node: Node) -> None:
    for parameter in parts(node):
        reader.variable(parameter.child_by_field_name("name") or parameter)


def _assignment(reader: Reader, node: Node) -> None:
    left, value = node.child_by_field_name("left"), node.child_by_field_name("right")
    if not left:
        return
    made = value and value.type == "call" and reader.text(value.child_by_field_name("method")) == "new"
    type = value.child_by_field_name("receiver") if value and made else None
    if left.type == "constant":
        reader.define(node, left, "constant")
    elif left.type == "instance_variable" and reader.scope.name.endswith(".initialize"):
        owner = reader.scope.name.removesuffix(".initialize")
        reader.define(node, left, "field", parent=owner, enter=False)
        reader.field_type(owner, left, type)
    elif left.type == "identifier":
        reader.variable(left, type)


def _call(reader: Reader, node: Node) -> None:
    receiver, method = node.child_by_field_name("receiver"), node.child_by_field_name("method")
    word, arguments = reader.text(method), parts(node.child_by_field_name("arguments"))
    if receiver:
        reader.call(receiver, None if word == "new" else method)
    elif word in ("require", "require_relative"):
        for argument in arguments[:1]:
            module = reader.text(child(argument, "string_content"))
            reader.imports(f"./{module}" if word == "require_relative" else module)
    elif word in ("include", "extend", "prepend"):
        reader.inherit(*arguments)
    elif word in ("attr_reader", "attr_writer", "attr_accessor"):
        for argument in arguments:
            if argument.type == "simple_symbol":
                reader.define(
                    argument,
                    argument,
                    "field",
                    name=reader.text(argument)[1:],
                    before=[method] if method else [],
                    enter=False,
                )
    elif word != "super":
        reader.call(method)


def _body(reader: Reader, node: Node) -> None:
    """A name alone is a call, unless it is a variable."""
    for statement in parts(node):
        if statement.type == "identifier":
            reader.call(statement)


def _locate(files: FileIndex, path: str, module: str) -> list[str]:
    file = module.removesuffix(".rb") + ".rb"
    if module.startswith("."):
        return files.first(files.beside(path, file), [""])
    return files.nearest(path, files.ending(f"lib/{file}"))


def _nearby(files: FileIndex, path: str, name: str) -> list[str]:
    """By convention, `HTTPClient` is in `http_client.rb`."""
    constants = [word for word in name.split(".") if word[:1].isupper()]
    snakes = (
        re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", word).lower()
        for word in constants[-2:]
    )
    return [file for snake in dict.fromkeys(snakes) for file in files.ending(f"{snake}.rb")]


def _string(node: Node, source: bytes) -> Items:
    items: list[Node | str] = []
    content = '"'
    for piece in parts(node):
        if piece.type == "interpolation":
            items += [unquote(content), piece]
            content = '"'
        else:
            content += text(piece, source)
    return [*items, unquote(content)]


def _pair(node: Node, source: bytes) -> Items:
    """`:a => 1` is `a: 1`."""
    key, *value = parts(node)
    is_symbol = key.type in ("simple_symbol", "hash_key_symbol")
    return group("pair", [":" + text(key, source).lstrip(":"), *value] if is_symbol else children(node))


def _block(node: Node, source: bytes) -> Items:
    """`{ }` is `do end`."""
    return group("block", parts(node))


LANGUAGE = Language(
    rules={
        **dict.fromkeys(("class", "module"), _container),
        **dict.fromkeys(("method", "singleton_method"), _method),
        **dict.fromkeys(("method_parameters", "block_parameters"), _parameters),
        **dict.fromkeys(("body_statement", "then", "else"), _body),
        "assignment": _assignment,
        "call": _call,
    },
    paths={"scope_resolution": ("scope", "name")},
    locate=_locate,
    nearby=_nearby,
    receivers={"self": SELF},
    implicit_self=True,
    rewrites={
        **dict.fromkeys(("parenthesized_statements", "body_statement", "block_body"), unwrap),
        **dict.fromkeys(("block", "do_block"), _block),
        **dict.fromkeys(("integer", "float"), number),
        "string": _string,
        "regex": verbatim,
        "pair": _pair,
        "heredoc_content": lambda node, source: text(node, source).split(),
        "empty_statement": nothing,
    },
)
