"""Records from the comments that give a warning or a reason."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Generator
from functools import cache
from typing import NamedTuple

from memory import progress
from memory.exchange.history import comment_rules
from memory.exchange.history.leads import (
    MOST_ANCHORS,
    TITLE_CHARACTERS,
    Lead,
    is_own_code,
    is_under,
    shortened,
)
from memory.graph import comments
from memory.graph.comments import Comment
from memory.graph.content import source_text
from memory.graph.languages import language_of
from memory.graph.places import Place
from memory.sync.code import Code

SOURCE = "comment-import"
# Each better comment of the same file costs this much, so that one talkative file does not fill the list.
_CROWDING = 0.5
_GENERATED = re.compile(rb"(?i)@generated|do not edit|auto-?generated|generated (?:by|from|automatically)")
_HEAD_BYTES = 600
# In these, a plain comment above a definition is its documentation.
_PLAIN_DOCUMENTATION = ("go", "ruby")


class Candidate(NamedTuple):
    path: str
    comment: Comment
    match: comment_rules.Match


def own_files(code: Code, prefixes: Collection[str] = ()) -> list[str]:
    return sorted(path for path in code.tree.files if is_under(path, prefixes) and is_own_code(code, path))


def candidates_in(code: Code, path: str) -> list[Candidate]:
    """Judged by their words alone, best first. Nothing is parsed."""
    source = source_text(code.tree.read(path))
    if not source or _GENERATED.search(source[:_HEAD_BYTES]):
        return []
    plain = (each for each in comments.scan(language_of(path), source.decode()) if not each.is_documentation)
    found = [Candidate(path, each, match) for each in plain if (match := comment_rules.match(each.text))]
    return sorted(found, key=lambda candidate: -candidate.match.weight)


def find(code: Code, prefixes: Collection[str], left_out: Counter[str]) -> Generator[Lead, None, None]:
    """Best first. A file is parsed only when the caller asks for a comment of it."""
    paths = own_files(code, prefixes)
    copies: dict[str, list[Candidate]] = {}
    scanned: dict[str, list[Comment]] = {}
    weights: dict[str, float] = {}
    with progress.step("Reading comments") as report:
        for number, path in enumerate(paths):
            report(number, len(paths))
            found = candidates_in(code, path)
            scanned[path] = [candidate.comment for candidate in found]
            for better, candidate in enumerate(found):
                key = _key(candidate.match.text)
                copies.setdefault(key, []).append(candidate)
                weights.setdefault(key, candidate.match.weight - better * _CROWDING)

    @cache
    def real_in(path: str) -> set[Comment]:
        return comments.confirmed(language_of(path), source_text(code.tree.read(path)) or b"", scanned[path])

    for key in sorted(weights, key=lambda key: (-weights[key], key)):
        if len(copies[key]) > MOST_ANCHORS:
            left_out["it is repeated all over the code"] += 1
            continue
        real = (each for each in copies[key] if each.comment in real_in(each.path))
        if placed := {place: each for each in real if (place := _place(code, each))}:
            yield _lead(key, next(iter(placed.values())), list(placed))
        else:
            left_out["it is documentation, or inside a string"] += 1


def _key(text: str) -> str:
    """Its words alone, so that rewrapping it, or how an editor stores accents, makes no second record."""
    return "comment " + " ".join(re.findall(r"\w+", unicodedata.normalize("NFC", text).lower()))


def _place(code: Code, candidate: Candidate) -> Place | None:
    """The definition that it stands above, or else the one that it is in."""
    path, comment, language = candidate.path, candidate.comment, language_of(candidate.path)
    outline = code.tree.outline(path)
    below = next(
        (each for each in outline.symbols for line, _ in each.spans if line == comment.last + 1), None
    )
    around = outline.at_line(comment.first)
    if around and around.kind in ("function", "method"):
        return Place(path, around.name)
    if (
        below
        and language in _PLAIN_DOCUMENTATION
        and (language == "go" or below.kind not in ("constant", "field"))
    ):
        return None
    symbol = below or around
    return Place(path, symbol.name if symbol else "")


def _lead(key: str, candidate: Candidate, places: list[Place]) -> Lead:
    match = candidate.match
    return Lead(
        key=key,
        source=SOURCE,
        where=f"{candidate.path}:{candidate.comment.first}",
        kind=match.rule.kind,
        title=shortened(match.headline.removesuffix("."), TITLE_CHARACTERS),
        # No path or line, which can differ between two clones that import it.
        context="From a comment in the anchored code.",
        choice=match.text,
        anchors=places,
    )
