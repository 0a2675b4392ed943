"""Bytes to a syntax tree, and to what a language's rules find in it."""

import time
from functools import cache
from typing import NamedTuple

import tree_sitter

from memory.graph import grammars, languages
from memory.graph.reader import Reader

# Processor time, so that a busy machine gives the same outline. Honest code takes a quarter of a second a MB.
PARSE_SECONDS = 2.0
PARSE_SECONDS_PER_MB = 2.0
# How many definitions may cover each byte, on average. Each of them is hashed, and real code has under five.
MAX_OVERLAP = 12
MAX_STRAY_TOKENS = 5000
_CHUNK = 1024  # The deadline is checked between chunks.


class Parsed(NamedTuple):
    root: tree_sitter.Node
    reader: Reader


@cache
def _grammar(name: str) -> tuple[tree_sitter.Language, tree_sitter.Query]:
    grammar = grammars.load(name)
    # Patterns of one node match in linear time. Dialects share rules, so a grammar may lack some types.
    types = [f"({kind})" for kind in languages.load(name).rules if grammar.id_for_node_kind(kind, True)]
    return grammar, tree_sitter.Query(grammar, f"[{' '.join(types)}] @node")


def _is_junk(root: tree_sitter.Node) -> bool:
    """A query takes quadratic time on a long run of tokens that fit no rule."""
    pending = [root] if root.has_error else []
    for node in pending:
        if node.is_error and node.child_count - node.named_child_count > MAX_STRAY_TOKENS:
            return True
        pending += [child for child in node.children if child.has_error]
    return False


def parse(name: str, source: bytes) -> Parsed | None:
    """None if it takes too long, as recovering from some errors does, or is not like real code."""
    grammar, query = _grammar(name)
    language = languages.load(name)
    if not source.endswith(b"\n"):  # Some grammars need the last statement to be ended.
        source += b"\n"
    if language.prepare:
        source = language.prepare(source)
    deadline = time.thread_time() + PARSE_SECONDS + PARSE_SECONDS_PER_MB * len(source) / 2**20

    def read(offset: int, _point: object) -> bytes:
        if time.thread_time() > deadline:
            return b""
        end = offset + _CHUNK
        while end < len(source) and source[end] & 0xC0 == 0x80:  # Never cut a character.
            end += 1
        return source[offset:end]

    root = tree_sitter.Parser(grammar).parse(read).root_node
    if time.thread_time() > deadline or _is_junk(root):
        return None
    cursor = tree_sitter.QueryCursor(query)
    nodes = cursor.captures(root).get("node", [])
    nodes.sort(key=lambda node: (node.start_byte, -node.descendant_count))  # Outer before inner.
    reader = Reader(language, source)
    reader.read(nodes)
    covered = sum(node.end_byte - node.start_byte for each in reader.definitions for node in each.nodes)
    return Parsed(root, reader) if covered < MAX_OVERLAP * len(source) + 200_000 else None
