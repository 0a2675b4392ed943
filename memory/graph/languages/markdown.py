"""Markdown headings. A symbol is a heading with its section, named under the headings above it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

MAX_TITLE = 200

_FENCE = re.compile(r"\s*(?:(?:[-*+]|\d+[.)])\s+)?(`{3,}(?=[^`]*$)|~{3,})")
_ATX = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_UNDERLINE = re.compile(r" {0,3}(=+|-+)[ \t]*")
_NOT_A_PARAGRAPH = re.compile(r" {4}|\t|\s*(?:[-*+]\s|\d+[.)]\s|[>|<]|[-*_=\s]+$)")


class Section(NamedTuple):
    name: str
    parent: str
    first: int  # Lines, from 1.
    last: int
    text: str  # Without its own heading.


class _Heading(NamedTuple):
    level: int
    title: str
    start: int  # The index of its first line, and of the line after it.
    end: int


def sections(text: str) -> list[Section]:
    lines = text.split("\n")
    headings = list(_headings(lines))
    ends = [len(lines)] * len(headings)
    names: list[tuple[str, str]] = []
    open_sections: list[int] = []
    for index, heading in enumerate(headings):
        while open_sections and headings[open_sections[-1]].level >= heading.level:
            ends[open_sections.pop()] = heading.start
        parent = names[open_sections[-1]][0] if open_sections else ""
        names.append((f"{parent}.{heading.title}" if parent else heading.title, parent))
        open_sections.append(index)
    found = []
    for (name, parent), heading, end in zip(names, headings, ends, strict=True):
        while end > heading.end and not lines[end - 1].strip():
            end -= 1
        found.append(Section(name, parent, heading.start + 1, end, "\n".join(lines[heading.end : end])))
    return found


def words(text: str) -> list[str]:
    """The text without what a formatter changes: wrapping, bullets, emphasis marks, rules and escapes.

    Quotes and separators go too, since the code in fences is formatted as well.
    """
    text = re.sub(r"(?s)<!--.*?(?:-->|$)", "", text)
    text = re.sub(r"(?m)^[ \t>]*(?:\d+[.)]|[-*+]|#+)(?=\s)|^[ \t]*>+|^[-=*_|: \t]+$", "", text)
    return re.findall(r"[^\W_]+|[^\s\\;,]", text.replace("_", "*").replace("'", '"'))


def _headings(lines: list[str]) -> Iterator[_Heading]:
    fence, in_comment, paragraph, in_block = "", False, None, False
    for index in range(_front_matter(lines), len(lines)):
        line = lines[index][:2000]
        start, paragraph = paragraph, None
        if fence:
            fence = "" if line.strip().startswith(fence) and not line.strip().strip(fence[0]) else fence
        elif in_comment or line.lstrip().startswith("<!--"):
            in_comment = "-->" not in lines[index]
        elif opening := _FENCE.match(line):
            fence = opening[1]
        elif atx := _ATX.fullmatch(line):
            in_block = False
            if title := _title(re.sub(r"(?:^|\s)#+$", "", atx[2].rstrip())):
                yield _Heading(len(atx[1]), title, index, index + 1)
        elif start is not None and _UNDERLINE.fullmatch(line):
            if title := _title(" ".join(lines[start:index])):
                yield _Heading(1 if "=" in line else 2, title, start, index + 1)
        elif not line.strip():
            in_block = False
        elif in_block or _NOT_A_PARAGRAPH.match(line):
            in_block = True
        else:
            paragraph = index if start is None else start


def _front_matter(lines: list[str]) -> int:
    """How many lines it takes."""
    marker = lines[0].rstrip()
    if marker not in ("---", "+++"):
        return 0
    return next(
        (index + 1 for index, line in enumerate(lines) if index and line.rstrip() in (marker, "...")), 0
    )


def _title(written: str) -> str:
    """As a reader sees it: without links, code marks, bold marks or an explicit id."""
    plain = re.sub(r"!?\[([^\[\]]*)\]\([^()]*\)", r"\1", written[:2000])
    plain = re.sub(r"`|\*\*|\{#[\w-]+\}|</?(?:a|img)\b[^<>]*>", "", plain)
    return " ".join(plain.split())[:MAX_TITLE].strip()
