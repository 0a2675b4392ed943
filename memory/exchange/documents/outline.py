"""A Markdown text as sections, labelled fields and mentions. Other markups are turned into Markdown first."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from memory.exchange.documents import front_matter
from memory.exchange.documents.vocabulary import PROSE, Role, role_of

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_FIELD = re.compile(r"([^:：\n]{2,60})[:：](?!//)(.*)")
_BOLD_LABEL = re.compile(r"\W{0,4}(?:\*\*|__)([^*_\n]{2,60})(?:\*\*|__)(?:\s*$|\s+[-–—]\s+(.*))")
# Between fields that share a line: `**Status:** Accepted · **Date:** …`.
_NEXT_FIELD = re.compile(
    r"(?:\s[|·•—–-]\s|<br ?/?>|[,;]\s|\s(?=\*\*))(?=[*_]{0,2}[^\W\d][\w ]{1,24}[*_]{0,2} ?:)"
)
_COMMENT = re.compile(r"(`+)[^`\n]*\1|<!--.*?(?:-->|\Z)", re.DOTALL)
_HTML_HEADING = re.compile(r"^<h([1-6])\b[^>\n]*>(.*)</h\1>[ \t]*$", re.MULTILINE | re.IGNORECASE)
_TIGHT_HEADING = re.compile(r"^(#{1,6})([^\s#].*)")


@dataclass
class Section:
    level: int
    title: str
    start: int  # The heading's line.
    body: int
    own_end: int = 0  # Where the next heading of any level is.
    end: int = 0
    parent: "Section | None" = None
    role: Role | None = None
    lead: str = ""  # What follows the label on its own line: `## Decision: use Redis`.

    def ancestors(self) -> Iterator["Section"]:
        section = self.parent
        while section:
            yield section
            section = section.parent


class Field(NamedTuple):
    role: Role
    label: str
    value: str  # Markdown.
    line: int
    is_cell: bool = False


class Mention(NamedTuple):
    kind: str  # code, link or prose
    text: str
    line: int


class Item(NamedTuple):
    """An entry of a list that is inside no other, or a row of a table."""

    start: int
    end: int


@dataclass
class Outline:
    front: dict[str, Any]
    lines: list[str]
    sections: list[Section] = field(default_factory=list)
    fields: list[Field] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)
    code_lines: set[int] = field(default_factory=set)
    headings: dict[int, Section] = field(default_factory=dict)  # By each of their lines.

    def text(self, start: int, end: int, without: Sequence[tuple[int, int]] = ()) -> str:
        """These lines as a record's text, where a heading becomes a bold line."""
        left_out = {number for first, last in without for number in range(max(first, start), min(last, end))}
        kept: list[str] = []
        for number in range(start, end):
            line = self.lines[number]
            if number in left_out:
                continue
            if heading := self.headings.get(number):
                kept += [f"**{heading.title}**"] if number == heading.start and heading.title else []
            elif number in self.code_lines or line.strip() or (kept and kept[-1]):
                kept.append(line.rstrip())
        return re.sub(r"\n\n[-*_]{3,}$", "", "\n".join(kept).strip())

    def prose(self, start: int, end: int) -> str:
        return "\n".join(self.lines[n] for n in range(start, end) if n not in self.code_lines).strip()


def outline_of(text: str) -> Outline:
    front, text = front_matter.split(text)
    tokens = PARSER.parse(text)
    if (clean := _cleaned(text, tokens)) != text:
        text, tokens = clean, PARSER.parse(clean)
    outline = Outline(front, text.split("\n"), code_lines=_code_lines(tokens))
    rows: list[tuple[int, list[str]]] = []
    for position, token in enumerate(tokens):
        start, end = token.map or (0, 0)
        opener = tokens[position - 1]
        if token.type == "tr_open":
            rows.append((start, []))
        elif token.type == "table_close":
            outline.fields += _table_fields(rows)
            rows = []
        elif token.type == "list_item_open" and token.level == 1:
            outline.items.append(Item(start, end))
        elif token.type == "html_block":
            outline.fields += _table_fields([(start, cells) for cells in _html_rows(token.content)])
        elif token.type == "inline":
            outline.mentions += _mentions(token, start)
            if opener.type in ("th_open", "td_open"):
                rows[-1][1].append(token.content)
            elif opener.type == "heading_open" and opener.level == 0 and not _is_ruled_off(opener, token):
                outline.sections.append(_section(opener, token))
            else:
                outline.fields += _line_fields(token.content, start)
    _nest(outline)
    return outline


def plain(markdown: str) -> str:
    """One line of Markdown as a reader sees it."""
    return _plain(PARSER.parseInline(markdown)[0]) if markdown else ""


def _plain(inline: Token) -> str:
    parts = (
        child.content if child.type in ("text", "code_inline") else " " if "break" in child.type else ""
        for child in inline.children or ()
    )
    return " ".join("".join(parts).split())


def _code_lines(tokens: list[Token]) -> set[int]:
    blocks = (token.map for token in tokens if token.type in ("fence", "code_block") and token.map)
    return {number for start, end in blocks for number in range(start, end)}


def _cleaned(text: str, tokens: list[Token]) -> str:
    """Without comments, and with the headings that CommonMark misses. Code stays as it is."""
    code = _code_lines(tokens)
    runs: list[tuple[bool, list[str]]] = []
    for number, line in enumerate(text.split("\n")):
        if not runs or runs[-1][0] != (number in code):
            runs.append((number in code, []))
        tight = None if number in code else _TIGHT_HEADING.match(line)
        is_heading = tight and (number == 0 or len(tight[1]) > 1 or role_of(tight[2]))
        runs[-1][1].append(f"{tight[1]} {tight[2]}" if tight and is_heading else line)
    parts = []
    for is_code, lines in runs:
        part = "\n".join(lines)
        if not is_code:
            part = _COMMENT.sub(lambda found: found[0] if found[1] else "", part) if "<!--" in part else part
            part = _HTML_HEADING.sub(lambda found: f"{'#' * int(found[1])} {found[2]}", part)
        parts.append(part)
    return "\n".join(parts)


def _is_ruled_off(opener: Token, inline: Token) -> bool:
    """Fields with a rule right under them are a heading to CommonMark, and to nobody else."""
    return opener.markup == "-" and any(each.value for each in _line_fields(inline.content, 0))


def _section(opener: Token, inline: Token) -> Section:
    start, body = opener.map or (0, 0)
    section = Section(int(opener.tag[1]), _plain(inline), start, body)
    section.role = role_of(section.title)
    labelled = re.match(r"(.{2,40}?)(?: ?:| [-–—]) (.+)", inline.content)
    if labelled and (role := role_of(labelled[1])):
        section.role, section.lead = role, labelled[2].strip("*_ ")
    return section


def _nest(outline: Outline) -> None:
    open_sections: list[Section] = []
    for section in outline.sections:
        if open_sections:
            open_sections[-1].own_end = section.start
        while open_sections and open_sections[-1].level >= section.level:
            open_sections.pop().end = section.start
        section.parent = open_sections[-1] if open_sections else None
        section.own_end = section.end = len(outline.lines)
        open_sections.append(section)
        outline.headings |= dict.fromkeys(range(section.start, section.body), section)


def _line_fields(content: str, start: int) -> Iterator[Field]:
    for number, line in enumerate(content.split("\n"), start):
        first = _field(line, number)
        if first and first.role is Role.REJECTED and ":" not in line and len(first.label.split()) == 1:
            continue  # The word alone is a status.
        if first and first.role in PROSE:
            yield first
        elif ":" in line[:80] or first:
            yield from filter(None, (_field(part, number) for part in _NEXT_FIELD.split(line[:1000])))


def _field(text: str, line: int) -> Field | None:
    for found in (_FIELD.match(text.lstrip(":")), _BOLD_LABEL.match(text)):
        if found and (role := role_of(label := re.sub(r"<[^<>]*>", "", found[1]))):
            value = re.sub(r"^(?:[*_]{1,2}(?=\s|$)|</\w+>)", "", found[2] or "")
            return Field(role, label, value.strip().removesuffix("\\"), line)
    if len(text) < 30 and text[:1].isupper() and text[-1:].isalpha() and (role := role_of(text)):
        return Field(role, text, "", line)
    return None


def _table_fields(rows: list[tuple[int, list[str]]]) -> Iterator[Field]:
    """Labels run along the top if several are there, and else down the side."""
    if len(rows) > 1 and sum(role_of(cell) not in (None, *PROSE) for cell in rows[0][1]) > 1:
        pairs = [(*pair, rows[-1][0]) for pair in zip(rows[0][1], rows[-1][1], strict=False)]
    else:
        pairs = [(cells[0], cells[1], line) for line, cells in rows if len(cells) > 1]
        if len(rows) == 2 and len(rows[0][1]) != 2:
            pairs += [(*pair, rows[1][0]) for pair in zip(rows[0][1], rows[1][1], strict=False)]
    for label, value, line in pairs:
        if role := role_of(label):
            yield Field(role, label, value, line, is_cell=True)


def _html_rows(block: str) -> Iterator[list[str]]:
    for row in re.split(r"(?i)<tr\b", block)[1:]:
        cells = re.split(r"(?i)<t[dh]\b[^<>]*>", row)[1:]
        yield [html.unescape(re.sub(r"<[^<>]*>", "", cell)).strip() for cell in cells]


def _mentions(inline: Token, line: int) -> Iterator[Mention]:
    for child in inline.children or ():
        if child.type == "code_inline":
            yield Mention("code", child.content.strip(), line)
        elif child.type == "link_open":
            yield Mention("link", str(child.attrs["href"]), line)
        elif child.type == "text" and "/" in child.content:
            words = (word.strip("()[]\"',;:!?").rstrip(".") for word in child.content.split())
            yield from (Mention("prose", word, line) for word in words if "/" in word)
