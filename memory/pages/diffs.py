"""Differences between two texts, by word and by line."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby, takewhile

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from memory.pages.text import visible
from memory.recall.text import counted

MOST_LINES = 400
LONGEST_LINE = 1000
# Matching compares each pair of equal pieces, at worst once for each match that it finds.
_MOST_STEPS = 1_500_000
_WORDS = re.compile(r"\w+ ?|\s+|\W")
_CODE_WORDS = re.compile(r"\w+|\s+|\W")
_SENTENCES = re.compile(r"[^.\n]*[.\n]+|[^.\n]+")
_LINE_KINDS = {"+": "added", "-": "removed", "@": "hunk"}

Change = tuple[str, str]  # A stretch before and after. They are equal where nothing changed.


def word_diff(old: str, new: str) -> SafeString:
    """Both texts as they were typed, so that a change to their Markdown shows too."""
    parts = []
    for before, after in _joined(list(_changes(old, new, (_WORDS, _SENTENCES)))):
        if before == after:
            parts.append(visible(before))
        else:
            sides = (("del", before), ("ins", after))
            parts += [format_html("<{0}>{1}</{0}>", tag, visible(text)) for tag, text in sides if text]
    return format_html('<div class="word-diff">{}</div>', SafeString("".join(parts)))


def line_diff(unified: str) -> SafeString:
    lines = unified.removesuffix("\n").split("\n")
    if len(lines) > 1 and lines[0].startswith("--- ") and lines[1].startswith("+++ "):
        lines = lines[2:]
    rows = list(_rows([_shortened(line) for line in lines[:MOST_LINES]]))
    if len(lines) > MOST_LINES:
        rows.append(("hunk", visible(f"… and {counted(len(lines) - MOST_LINES, 'more line')}")))
    return format_html('<pre class="diff">{}</pre>', format_html_join("", '<span class="{}">{}</span>', rows))


def _shortened(line: str) -> str:
    line = line.removesuffix("\r")
    cut = len(line) - LONGEST_LINE
    return f"{line[:LONGEST_LINE]}… and {counted(cut, 'more character')}" if cut > 0 else line


def _rows(lines: list[str]) -> Iterator[tuple[str, str]]:
    """Where as many lines came as went, the words that differ within each pair are marked."""
    for is_change, group in groupby(lines, lambda line: line[:1] in ("+", "-")):
        block = list(group)
        half = len(block) // 2
        if is_change and len(block) <= 12 and "".join(line[0] for line in block) == "-" * half + "+" * half:
            pairs = [
                list(_changes(old[1:], new[1:], (_CODE_WORDS,), _MOST_STEPS // 50))
                for old, new in zip(block[:half], block[half:], strict=True)
            ]
            yield from (("removed", _marked("-", changes, 0)) for changes in pairs)
            yield from (("added", _marked("+", changes, 1)) for changes in pairs)
        else:
            yield from ((_LINE_KINDS.get(line[:1], "same"), visible(line)) for line in block)


def _marked(sign: str, changes: list[Change], side: int) -> SafeString:
    parts = (
        visible(change[side]) if change[0] == change[1] else f"<mark>{visible(change[side])}</mark>"
        for change in _joined(changes)
    )
    return SafeString(sign + "".join(parts))


def _changes(
    old: str, new: str, splitters: tuple[re.Pattern[str], ...], budget: int = _MOST_STEPS
) -> Iterator[Change]:
    """By the finest pieces that can be matched in time. At worst, all that lies between the ends changed."""
    if not splitters or old == new:
        yield old, new
        return
    olds, news = splitters[0].findall(old), splitters[0].findall(new)
    head = _shared(olds, news)
    tail = _shared(olds[head:][::-1], news[head:][::-1])
    start, end = "".join(olds[:head]), "".join(olds[len(olds) - tail :])
    olds, news = olds[head : len(olds) - tail], news[head : len(news) - tail]
    yield start, start
    if _steps(olds, news) > budget:
        yield from _changes("".join(olds), "".join(news), splitters[1:], budget)
    else:
        for _, a, b, c, d in SequenceMatcher(None, olds, news, autojunk=False).get_opcodes():
            yield "".join(olds[a:b]), "".join(news[c:d])
    yield end, end


def _shared(olds: list[str], news: list[str]) -> int:
    """How many pieces the two begin with alike."""
    return sum(1 for _ in takewhile(bool, map(str.__eq__, olds, news)))


def _steps(olds: list[str], news: list[str]) -> int:
    counts = Counter(news)
    return (len(olds) + sum(counts[piece] for piece in olds)) * min(len(olds), len(news))


def _joined(changes: list[Change]) -> Iterator[Change]:
    """Two changes with only a space or a short word between them read better as one."""
    changes = [change for change in changes if change != ("", "")]

    def is_changed(index: int) -> bool:
        before, after = changes[index]
        return before != after or (0 < index < len(changes) - 1 and len(before.strip()) < 3)

    for _, group in groupby(range(len(changes)), is_changed):
        befores, afters = zip(*(changes[index] for index in group), strict=True)
        yield "".join(befores), "".join(afters)
