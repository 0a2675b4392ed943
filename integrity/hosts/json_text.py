"""Editing JSON in place: comments, order and spacing stay, and `remove` undoes `put` byte for byte.

The text itself carries what `remove` needs, so it works in any clone. A container that `put` found empty
starts with a blank line afterwards, and is kept. Any other goes with its last member.
"""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from integrity.hosts import paragraphs
from integrity.hosts.draft import newline_of
from memory.store.encoding import Damaged, parse

Keys = tuple[str | int, ...]

# A string or a comment that is never closed is passed over whole, or each start inside it would be tried.
_STRING = r'"(?:[^"\\\r\n]|\\.)*+"?'
_COMMENT = re.compile(rf"({_STRING}|/\*(?![\s\S]*?\*/)[\s\S]*)|//[^\r\n]*|/\*[\s\S]*?\*/")
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*[\]}}])")
_GAP = re.compile(r"[\s,:]*")
_BREAK = re.compile(r"[\r\n]")
_BLANK_LINE = re.compile(r"(?:\r\n|\r(?!\n)|\n){2}[ \t]*\Z")
_SPACE = " \t\r\n"
_DECODER = json.JSONDecoder(strict=False)


class Node(NamedTuple):
    key: str | int
    start: int  # Of its key, if it has one.
    value: int
    end: int


def without_comments(text: str) -> str:
    return _blanked(_COMMENT, text)


def loads(text: str, *, trailing_commas: bool = True) -> Any:
    plain = without_comments(text)
    if not plain.strip():
        return {}
    return parse(_blanked(_TRAILING_COMMA, plain) if trailing_commas else plain)


def put(text: str | None, keys: Keys, value: Any) -> str:
    """Set a value, making the containers on its way. An index past the end appends."""
    if text is None or not without_comments(text).strip():
        return paragraphs.append(text, json.dumps(_nested(keys, value), indent=2))
    source = _Source(text)
    trail = source.trail(keys)
    if missing := keys[len(trail) - 1 :]:
        return source.with_member(trail[-1], missing[0], _nested(missing[1:], value))
    node = trail[-1]
    spans_lines = _BREAK.search(text, node.value, node.end)
    written = source.spelled(value, source.indent_at(node.start)) if spans_lines else json.dumps(value)
    return text[: node.value] + written + text[node.end :]


def remove(text: str, keys: Keys) -> str | None:
    """Take out a value that is there. None means that no file is left."""
    source = _Source(text)
    *containers, node = source.trail(keys)
    for container in reversed(containers):
        if (shorter := source.without_member(container, node)) is not None:
            return shorter
        node = container
    return paragraphs.cut(text, node.value, node.end)


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    """With spaces in place of the matches outside strings, so that offsets and line numbers hold."""
    return pattern.sub(lambda found: found[1] or re.sub(r"[^\r\n]", " ", found[0]), text)


def _nested(keys: Keys, value: Any) -> Any:
    for key in reversed(keys):
        value = {key: value} if isinstance(key, str) else [value]
    return value


class _Source:
    def __init__(self, text: str) -> None:
        self.text = text
        self.code = without_comments(text)
        self.plain = _blanked(_TRAILING_COMMA, self.code)
        self.newline = newline_of(text)
        indented = re.search(r'[\r\n]([ \t]+)"', self.code)
        self.step = indented[1] if indented else "  "

    def trail(self, keys: Keys) -> list[Node]:
        """The root, then the node of each key, as far as they exist."""
        start = self._skip(0)
        trail = [Node("", start, start, len(self.plain.rstrip()))]
        for key in keys:
            found = [member for member in self.members(trail[-1]) if member.key == key]
            if len(found) > 1:
                raise Damaged(f"it has the key `{key}` twice")
            if not found:
                break
            trail += found
        return trail

    def members(self, container: Node) -> Iterator[Node]:
        end, index = container.value + 1, 0
        while (start := self._skip(end)) < container.end - 1:
            key, value = index, start
            if self.plain[container.value] == "{":
                key, colon = _DECODER.raw_decode(self.plain, start)
                value = self._skip(colon)
            end, index = _DECODER.raw_decode(self.plain, value)[1], index + 1
            yield Node(key, start, value, end)

    def indent_at(self, offset: int) -> str:
        line = _BREAK.split(self.text[:offset])[-1]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def spelled(self, value: Any, indent: str) -> str:
        return json.dumps(value, indent=self.step).replace("\n", self.newline + indent)

    def with_member(self, container: Node, key: str | int, value: Any) -> str:
        text, close = self.text, container.end - 1
        label = f"{json.dumps(key)}: " if isinstance(key, str) else ""
        members = list(self.members(container))
        if not members:
            outer = self.indent_at(container.value)
            member = outer + self.step + label + self.spelled(value, outer + self.step)
            return text[:close] + self.newline * 2 + member + self.newline + outer + text[close:]
        last = members[-1]
        if _BREAK.search(text, container.value, close):
            indent = self.indent_at(last.start)
            member = self.newline + indent + label + self.spelled(value, indent)
        else:
            member = f" {label}{json.dumps(value)}"
        at = self._end_of_content(close)
        if "," in self.code[last.end : close]:
            return f"{text[:at]}{member},{text[at:]}"
        return f"{text[: last.end]},{text[last.end : at]}{member}{text[at:]}"

    def without_member(self, container: Node, node: Node) -> str | None:
        """None if the container should go as well."""
        text, opening, close = self.text, container.value + 1, container.end - 1
        members = list(self.members(container))
        place = members.index(node)
        following = members[place + 1].start if node != members[-1] else close
        if len(members) == 1 and not text[node.end : close].strip(f"{_SPACE},"):
            # First as `put` wrote it: a lone CR before its LF would read as one line break.
            as_put = re.compile(rf"(?:{self.newline}){{2}}[ \t]*\Z").search(text, opening, node.start)
            if found_empty := as_put or _BLANK_LINE.search(text, opening, node.start):
                return text[: found_empty.start()] + text[close:]
            if not text[opening : node.start].strip():
                return None
        if place == 0 and text[node.end : following].strip() == ",":
            return text[: node.start] + text[following:]
        start = self._end_of_content(node.start)
        if (comma := self.code.find(",", node.end, following)) >= 0:
            return self._joined(text[:start], text[node.end : comma] + text[comma + 1 :])
        if place:
            comma = self.code.index(",", members[place - 1].end)
            return self._joined(text[:comma] + text[comma + 1 : start], text[node.end :])
        return self._joined(text[:start], text[node.end :])

    def _skip(self, offset: int) -> int:
        gap = _GAP.match(self.plain, offset)
        return gap.end() if gap else offset

    def _end_of_content(self, offset: int) -> int:
        """Where the spacing before `offset` begins. Spaces that end a line belong to that line."""
        end = len(self.text[:offset].rstrip(_SPACE))
        line_break = _BREAK.search(self.text, end, offset)
        return line_break.start() if line_break else end

    def _joined(self, before: str, after: str) -> str:
        """A line comment must not swallow what comes to stand behind it."""
        ends_in_comment = not without_comments(f"{before} .").endswith(".")
        return before + (self.newline if ends_in_comment and not _BREAK.match(after) else "") + after
