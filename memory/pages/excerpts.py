"""A place's code as it is now, cut to fit a page."""

import re
from dataclasses import dataclass, field

from django.utils.safestring import SafeString

from memory import limits
from memory.errors import NotFound
from memory.git.blob_ids import blob_id
from memory.graph.content import as_utf8
from memory.graph.parses import Parses, Source
from memory.graph.places import Place
from memory.models import Repository
from memory.pages.highlighting import LONGEST_LINE, highlighted
from memory.recall import sources
from memory.store.secrets import BLANK, redacted
from memory.sync.memos import DatabaseCache

MOST_LINES = 60
# Enough of a line for a secret that begins in the part which is shown.
_SEARCHED_FOR_SECRETS = LONGEST_LINE + 200
_KEY_START = re.compile(r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----")


@dataclass
class Excerpt:
    place: Place
    lines: list[tuple[int, SafeString]] = field(default_factory=list)
    cut: int = 0  # Lines left out at the end.
    is_huge: bool = False  # The file was not read to its end, so more than `cut` lines are left out.
    problem: str = ""  # Why there are no lines.

    @property
    def first_line(self) -> int:
        return self.lines[0][0] if self.lines and self.place.name else 0


def excerpt(repository: Repository, place: Place, most: int = MOST_LINES, *, first: int = 1) -> Excerpt:
    """Of a whole file, the lines from `first` on."""
    try:
        content = sources.read(repository, place.path)
    except NotFound as refusal:
        return Excerpt(place, problem=refusal.cause)
    text = as_utf8(content)
    if not text:
        return Excerpt(place, problem="This is a binary file." if text is None else "The file is empty.")
    lines = text.decode().removesuffix("\n").split("\n")
    spans = _spans(place, content) if place.name else ((max(first, 1), len(lines)),)
    numbers = [number for start, last in spans for number in range(start, min(last, len(lines)) + 1)]
    if not numbers:
        return Excerpt(place, problem=f"The file has no such {'name' if place.name else 'line'} now.")
    shown = numbers[:most]
    before = "\n".join(lines[: shown[0] - 1])
    is_in_key = _KEY_START.search(before, max(0, before.rfind("-----END"))) is not None
    html = highlighted(place.path, _without_secrets([lines[number - 1] for number in shown], is_in_key))
    is_huge = len(content) > limits.SOURCE_BYTES
    return Excerpt(place, list(zip(shown, html, strict=True)), len(numbers) - len(shown), is_huge)


def _spans(place: Place, content: bytes) -> tuple[tuple[int, int], ...]:
    """Following the anchor left this file's parse in the cache."""
    source = Source(place.path, blob_id(content))
    found = Parses(DatabaseCache()).outlines([source], lambda _: content)[source].find(place.name)
    return found[0].spans if len(found) == 1 else ()


def _without_secrets(lines: list[str], is_in_key: bool) -> list[str]:
    """As many lines as were given, so that their numbers hold."""
    result = []
    for line in lines:
        start, rest = line[:_SEARCHED_FOR_SECRETS], line[_SEARCHED_FOR_SECRETS:]
        blanked = BLANK if is_in_key else redacted(start)
        result.append(line if blanked == start else blanked + ("…" if rest else ""))
        is_in_key = (is_in_key or bool(_KEY_START.search(start))) and "-----END" not in line
    return result
