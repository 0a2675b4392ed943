"""The comments of a source file. A scan of its lines finds them quickly, and its grammar confirms them."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from memory.graph.languages import MARKDOWN
from memory.graph.languages.base import COMMENTS

_HASH = r"(?:^[ \t]*+#.*+\n?)++"
# The start of another block ends the search, so that unclosed ones cannot make the scan quadratic.
_SLASHES = r"(?:^[ \t]*+//.*+\n?)++|^[ \t]*+/\*(?:[^*/]++|\*(?!/)|/(?!\*))*+\*/[ \t]*+$"
_PATTERNS = {"python": _HASH, "ruby": _HASH}
_DOCUMENTATION = re.compile(r"\s*(///|//!|/\*\*|/\*!|#:|##)")
_MARKS = re.compile(r"^\s*(?:/\*+!?|//+!?|#+:?|\*(?!/))? ?|\s*\*+/\s*$")


class Comment(NamedTuple):
    """One that has its lines to itself. Neighbouring line comments are one."""

    first: int  # Lines, from 1.
    last: int
    column: int
    text: str  # Without the comment marks.
    is_documentation: bool  # By its marks.


def scan(language: str, source: str) -> Iterator[Comment]:
    """It can take a string's lines for a comment: see `confirmed`."""
    if language in ("", MARKDOWN):
        return
    line, position = 1, 0
    for found in re.finditer(_PATTERNS.get(language, _SLASHES), source, re.MULTILINE):
        line += source.count("\n", position, found.start())
        position, lines = found.start(), found[0].removesuffix("\n").split("\n")
        text = "\n".join(_MARKS.sub("", each[:1000].rstrip()) for each in lines).strip()
        column = len(lines[0]) - len(lines[0].lstrip(" \t"))
        yield Comment(line, line + len(lines) - 1, column, text, bool(_DOCUMENTATION.match(lines[0])))


def confirmed(language: str, source: bytes, found: Iterable[Comment]) -> set[Comment]:
    from memory.graph import syntax

    if not (parsed := syntax.parse(language, source)):
        return set()

    def is_comment(row: int, column: int) -> bool:
        node = parsed.root.named_descendant_for_point_range((row, column), (row, column + 1))
        return node is not None and node.type in COMMENTS

    return {comment for comment in found if is_comment(comment.first - 1, comment.column)}
