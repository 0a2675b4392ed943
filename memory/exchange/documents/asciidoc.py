"""AsciiDoc as Markdown. Python has no maintained parser for it, so this reads its blocks itself."""

import json
import re
from collections.abc import Iterator
from itertools import takewhile

from memory.exchange.documents import dates, front_matter
from memory.exchange.documents.vocabulary import role_of

_HEADING = re.compile(r"(={1,6}|#{1,6})\s+(\S.*)")
_ATTRIBUTE = re.compile(r":(!?[\w-]+!?):(?:\s+(.*))?")
_VERBATIM = re.compile(r"-{4,}|\.{4,}|\+{4,}|`{3}.*")
_WRAPPER = re.compile(r"={4,}|\*{4,}|_{4,}|--|\+|<<<|'{3}")
_DIRECTIVE = re.compile(r"\[.*\]|(?:include|image|toc|ifn?def|ifeval|endif|plantuml)::.*")
_ITEM = re.compile(r"\s*(\*{1,5}|-|\.{1,5})\s+(.*)")
_TERM = re.compile(r"(\S.{0,80}?)(?::{2,4}|;;)(?:\s+(.*))?")
_MACRO = re.compile(r"(?:\b(?:link|xref):|\b(?=https?://))([^\s\[\]]{1,500})\[([^\[\]]*)\]")
_CROSS_REFERENCE = re.compile(r"<<([^<>,]+)(?:,\s*+([^<>]*))?>>")
_UNDERLINES = {"=": 1, "-": 2, "~": 3, "^": 4}


def as_markdown(text: str) -> str:
    front, text = front_matter.split(text)
    reader = _Reader(text)
    body = "\n".join(reader.blocks())
    settings = {name: front_matter.as_text(value) for name, value in front.items()} | reader.attributes
    settings = {re.sub(r"^(?:page-|adr-|rev|doc)", "", name): value for name, value in settings.items()}
    lines = (
        f"{name}: {json.dumps(value, ensure_ascii=False)}"
        for name, value in settings.items()
        if role_of(name)
    )
    return "\n".join(("---", *lines, "---", body))


class _Reader:
    def __init__(self, text: str) -> None:
        self.ahead = [line.rstrip() for line in reversed(text.split("\n"))]
        self.attributes: dict[str, str] = {}

    def lines(self) -> Iterator[str]:
        while self.ahead:
            yield self.ahead.pop()

    def until(self, closer: str) -> list[str]:
        return list(takewhile(closer.__ne__, self.lines()))

    def blocks(self) -> Iterator[str]:
        settings = ""
        for line in self.lines():
            if re.fullmatch(r"/{4,}", line):
                self.until(line)
            elif line.startswith("//"):
                continue
            elif _VERBATIM.fullmatch(line):
                yield from ("", "````", *self.until("```" if line[0] == "`" else line), "````", "")
            elif re.fullmatch(r"\|={3,}", line):
                yield from ("", *self.table(self.until(line), settings), "")
            elif found := _ATTRIBUTE.fullmatch(line):
                self.attributes[found[1].lower()] = self.inline(found[2] or "")
            elif _DIRECTIVE.fullmatch(line) and not re.fullmatch(r"\[[^\[\]]*\]#.*", line):
                settings = line
            elif _WRAPPER.fullmatch(line):
                yield ""
            elif heading := self.heading(line):
                yield from ("", heading, "")
            else:
                yield self.text(line)

    def heading(self, line: str) -> str:
        below = self.ahead[-1] if self.ahead else ""
        if found := _HEADING.fullmatch(line):
            level, title = len(found[1]), found[2].rstrip("= ")
        elif line[:1].isalnum() and len(set(below)) == 1 and below[0] in _UNDERLINES:
            if abs(len(below) - len(line)) > 2:
                return ""
            level, title = _UNDERLINES[self.ahead.pop()[0]], line
        else:
            return ""
        # Under the title come the author's line and the revision's: `v1.0, 2021-03-04`.
        for header in self.ahead[:-3:-1] if level == 1 else ():
            if not header:
                break
            if re.match(r"v?\d", header) and dates.find(header):
                self.attributes.setdefault("revdate", header)
        return f"{'#' * level} {self.inline(title)}"

    def text(self, line: str) -> str:
        if found := _ITEM.fullmatch(line):
            marker = "1." if found[1][0] == "." else "-"
            return f"{'   ' * (len(found[1]) - 1)}{marker} {self.inline(found[2])}"
        if re.match(r"\.[^\W\d]", line):
            return f"\n**{self.inline(line[1:])}**\n"
        if found := _TERM.fullmatch(line):
            return f"\n{self.inline(found[1])}: {self.inline(found[2] or '')}"
        return self.inline(line.strip())

    def table(self, lines: list[str], settings: str) -> Iterator[str]:
        # What stands before a bar, as in `h|` or `2+|`, is the cell's style.
        rows = [re.sub(r"^[\d.+*<>^]*[adehlms]?(?=\|)", "", line) for line in lines if line]
        cells = [" ".join(cell.split()) for cell in re.split(r"(?<!\\)\|", "\n".join(rows))[1:]]
        columns = re.search(r'cols="?([^"\]]*)', settings)
        if columns and (repeated := re.match(r"(\d{1,2})(?:\*|$)", columns[1])):
            width = int(repeated[1])
        elif columns:
            width = len(re.split("[,;]", columns[1]))
        else:
            width = rows[0].count("|") if rows else 0
        width = max(width, 2)
        for start in range(0, len(cells), width):
            row = cells[start : start + width]
            yield f"| {' | '.join(map(self.inline, row))} |"
            if not start:
                yield "|" + " --- |" * len(row)

    def inline(self, text: str) -> str:
        text = re.sub(
            r"\{([\w-]+)\}", lambda found: self.attributes.get(found[1].lower(), found[0])[:500], text
        )
        text = re.sub(r"`\+([^`]+)\+`", r"`\1`", text.removesuffix(" +"))
        text = re.sub(r"\[\.?line-through\][#*]([^#*]*)[#*]", r"~~\1~~", text)
        text = re.sub(r"\[\.?[\w .-]{1,40}\]#([^#]*)#|\[\[[\w-]+\]\]", lambda found: found[1] or "", text)
        for pattern in (_MACRO, _CROSS_REFERENCE):
            text = pattern.sub(lambda found: f"[{found[2] or found[1]}]({found[1].replace(' ', '-')})", text)
        return re.sub(r"(?<![\w*`])\*(?=[^\s*])([^*`]+)\*(?![\w*])", r"**\1**", text)
