"""Record text in Markdown files. It keeps its paragraphs, lists and code, and can be nothing else."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping

from memory.recall.text import fence_for, one_line, printable
from memory.store.encoding import Json

# Beyond CommonMark's own, these make tables, and Obsidian's tags, formulas, comments and highlights.
_MARKUP = re.compile(r"[\\`*\[\]<>#|~$^]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|%(?=%)|=(?==)")
# Obsidian's Dataview runs a span that begins with `=` or `$=`.
_CODE_SPAN = re.compile(r"((?<!`)`(?!\s*\$?=)[^`]+`(?!`))")
_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
_BULLET = re.compile(r"(\s*)([-*+]|\d{1,9}[.)])\s+(?=\S)")
# Where a backslash keeps a line from being a rule, a heading's underline, or a list within its list.
_BLOCK_SIGN = re.compile(r"^(?=[-=+:\s]+$|[-+]\s)|^\d{1,9}(?=[.)]\s)")
_NOT_IN_YAML = re.compile("[\ufffe\uffff\u2028\u2029]")


def inline(text: str, limit: int = 0) -> str:
    """For a heading or a link's label."""
    return _escaped(one_line(text, limit))


def code(text: str) -> str:
    text = one_line(text)
    return f"`{text}`" if _CODE_SPAN.fullmatch(f"`{text}`") else _escaped(text)


def block(text: str) -> str:
    return "\n".join(_lines(iter(printable(text).strip("\n").split("\n")))).strip("\n")


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def _lines(lines: Iterator[str]) -> Iterator[str]:
    for line in lines:
        if opening := _FENCE.match(line):
            yield _fenced(lines, opening[1])
            continue
        bullet = _BULLET.match(line)
        start, rest = (
            (f"{bullet[1].expandtabs(2)[:3]}{bullet[2]} ", line[bullet.end() :]) if bullet else ("", line)
        )
        pieces = _CODE_SPAN.split(rest.strip())
        rest = "".join(piece if number % 2 else _escaped(piece) for number, piece in enumerate(pieces))
        yield start + _BLOCK_SIGN.sub(r"\g<0>\\", rest)


def _fenced(lines: Iterator[str], fence: str) -> str:
    """Always closed, and without its language: a plug-in runs the blocks of some."""
    inside = []
    for line in lines:
        if line.strip().startswith(fence) and not line.strip().strip(fence[0]):
            break
        inside.append(line)
    body = "\n".join(inside)
    ours = fence_for(body)
    return f"{ours}\n{body}\n{ours}"


def front_matter(values: Mapping[str, object], *, plain: Iterable[str] = ()) -> str:
    """JSON is YAML too. The `plain` values are of our own making, and go without quotes."""
    lines = (
        f"{name}: {value if name in plain else _NOT_IN_YAML.sub(' ', json.dumps(value, ensure_ascii=False))}"
        for name, value in values.items()
        if value
    )
    return "\n".join(("---", *lines, "---"))


def section(heading: str, body: str) -> str:
    return f"{heading}\n\n{body}" if body else ""


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def page(*parts: str) -> str:
    return "\n\n".join(filter(None, parts)) + "\n"


def standing(item: Json) -> str:
    return ", ".join(
        (item.get("kind") or item["type"], item["status"], item["trust"], *item.get("flags", ()))
    )


class Names:
    """Hands out paths that differ even where the file system ignores letter case."""

    def __init__(self, *reserved: str) -> None:
        self._taken = {path.casefold() for path in reserved}

    def claim(self, *choices: str) -> str:
        path = next((choice for choice in choices if choice.casefold() not in self._taken), None)
        if path is None:
            return self.claim(f"{choices[-1]}-{len(self._taken)}")
        self._taken.add(path.casefold())
        return path
