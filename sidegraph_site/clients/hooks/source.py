"""A source file's lines: which of them a tool call touches, and where a symbol's lines are after an edit."""

from __future__ import annotations

import os
from zlib import crc32

from memory import limits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sidegraph_site.clients.hooks.touches import Change, Touch

    Lines = tuple[int, int]  # First and last, from 1.

_MOST_MATCHES = 50


class Source:
    def __init__(self, file: str) -> None:
        self.text = _read(file)
        self.lines = self.text.split(b"\n")
        self._numbers: dict[int, list[int]] = {}

    def mark(self, first: int, last: int, name: str) -> list[int]:
        """A span with checksums by which to find it again, and to notice that its definition has left."""
        lines = self.lines[first - 1 : last] or [b""]
        word = _encoded(name.partition("(")[0].rpartition(".")[2])
        definition = crc32(next((line for line in lines if word in line), lines[0]))
        whole = self._with_borders(first, last)
        return [first, last, crc32(lines[0]), whole, definition, len(self._numbered(definition))]

    def find(self, mark: list[int]) -> Lines | None:
        """Where a marked span is now. None if it may have changed or grown, or has a twin."""
        first, last, opening, whole, _, _ = mark
        found = [
            (number, number + last - first)
            for number in self._numbered(opening)
            if self._with_borders(number, number + last - first) == whole
        ]
        return found[0] if len(found) == 1 else None

    def still_defines(self, mark: list[int]) -> bool:
        return len(self._numbered(mark[4])) >= mark[5]

    def touched(self, touch: Touch, spans: list[Lines], *, is_done: bool) -> list[Lines] | None:
        """Those of the spans that the call reads or changes. None if that cannot be told."""
        if touch.content is not None and not is_done:
            new = b"\n%b\n" % _encoded(touch.content)
            return [span for span in spans if b"\n%b\n" % self._between(*span) not in new]
        ranges = self._changed(touch.changes, is_done)
        for first, last in touch.lines or ():
            ranges.append((first if first > 0 else self.text.count(b"\n") + first + 1, last))
        if not ranges:
            return None
        return [span for span in spans if any(span[0] <= last and first <= span[1] for first, last in ranges)]

    def _between(self, first: int, last: int) -> bytes:
        return b"\n".join(self.lines[first - 1 : last])

    def _with_borders(self, first: int, last: int) -> int:
        """A checksum that takes in the lines where a span would grow: a decorator, a new last line."""
        following = (self.lines[number] for number in range(last, len(self.lines)))
        above = self.lines[first - 2 : first - 1]
        return crc32(
            b"\n".join((*above, self._between(first, last), next(filter(bytes.strip, following), b"")))
        )

    def _changed(self, changes: list[Change], is_done: bool) -> list[Lines]:
        ranges: list[Lines] = []
        reached = 0
        for change in changes:
            present, other = _encoded(change.old), _encoded(change.new)
            if is_done and other.strip() and other in self.text:
                present, other = other, present
            first, last = _differing(present.split(b"\n"), other.split(b"\n"))
            # A hunk changes the first match after the one before it. An edit may change every match.
            positions = [] if change.after is None else self._next(present, change.after, reached)
            for position in positions or self._every(present):
                line = self.text.count(b"\n", 0, position) + 1
                ranges.append((line + first, line + last))
            reached = positions[0] + len(present) if positions else reached
        return ranges

    def _next(self, text: bytes, after: list[str], position: int) -> list[int]:
        for line in after:
            position = max(self.text.find(_encoded(line), position), position)
        return [found] if (found := self.text.find(text, position)) >= 0 else []

    def _every(self, text: bytes) -> list[int]:
        found: list[int] = []
        position = 0
        while len(found) < _MOST_MATCHES and (position := self.text.find(text, position)) >= 0:
            found.append(position)
            position += len(text)
        return found

    def _numbered(self, checksum: int) -> list[int]:
        if not self._numbers:
            for number, line in enumerate(self.lines, 1):
                self._numbers.setdefault(crc32(line), []).append(number)
        return self._numbers.get(checksum, [])


def _differing(old: list[bytes], new: list[bytes]) -> Lines:
    """The offsets of the first and last of `old` that change. The rest only say where the change goes.

    For lines put between two others, the last comes before the first, so that only a span with both has it.
    """
    same_start = _shared(old, new)
    same_end = _shared(old[same_start:][::-1], new[same_start:][::-1])
    first, last = same_start, len(old) - same_end - 1
    added = new[same_start : len(new) - same_end]
    if first <= last or not added:
        return (first, last) if first <= last else (0, len(old) - 1)
    # With no blank line to part them, new lines are part of the code that they adjoin.
    if same_start and added[0].strip() and old[last].strip():
        return last, last
    if same_end and added[-1].strip() and old[first].strip():
        return first, first
    return first, last


def _shared(one: list[bytes], other: list[bytes]) -> int:
    """How many lines both begin with."""
    pairs = enumerate(zip(one, other, strict=False))
    return next((count for count, (left, right) in pairs if left != right), min(len(one), len(other)))


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "replace").replace(b"\r\n", b"\n")


def _read(file: str) -> bytes:
    try:
        if not os.path.isfile(file):
            return b""
        with open(file, "rb") as stream:
            content = stream.read(limits.SOURCE_BYTES)
    except OSError:
        return b""
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):
        content = content.decode("utf-16", "replace").encode()
    return content.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
