"""Blanking known secrets in stored objects, and telling such a change from a rewrite."""

import re
from collections.abc import Callable, Collection, Iterator
from typing import Any

from memory.store.encoding import Damaged, decode, parse
from memory.store.secrets import BLANK, may_hold, redacted

# Blanking anything shorter, such as "not", would sooner change what a record says than hide a secret.
SHORTEST_SECRET = 4
# These give an object its place and its state. They hold none of the text that people or agents type.
_STRUCTURE = frozenset(
    {"id", "domain_id", "entity_id", "record_id", "decision_id", "parent_id", "supersedes", "supports"}
    | {"type", "record_type", "kind", "status", "scope", "layer", "slug", "relation", "target", "verdict"}
    | {"at", "valid_from", "valid_to", "ratified_at", "checked_at", "after", "request", "action", "blanked"}
)


def is_text(field: str) -> bool:
    return field.strip().lower() not in _STRUCTURE


def with_texts(value: Any, change: Callable[[str], str]) -> Any:
    """A copy of a JSON value in which each free text has been through `change`."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, list):
        return [with_texts(item, change) for item in value]
    if isinstance(value, dict):
        return {name: with_texts(item, change) if is_text(name) else item for name, item in value.items()}
    return value


def texts_of(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        yield from (text for item in value for text in texts_of(item))
    elif isinstance(value, dict):
        yield from texts_of([item for name, item in value.items() if is_text(name)])


def has_secret(value: Any) -> bool:
    return any(redacted(text) != text for text in texts_of(value))


def file_has_secret(content: bytes) -> bool:
    """A pack is read line by line, and what does not parse as plain text."""
    if not may_hold(content):
        return False
    try:
        return has_secret(parse(decode(content)))
    except Damaged:
        lines = content.split(b"\n")
        return any(map(file_has_secret, lines)) if lines[1:] else has_secret(content.decode(errors="replace"))


def blank(text: str, secrets: Collection[str]) -> str:
    pattern = "|".join(map(re.escape, sorted(secrets, key=len, reverse=True))) or "(?!)"
    return BLANK.join(re.sub(pattern, BLANK, part) for part in text.split(BLANK))


def blanked_spans(before: str, after: str, shortest: int = 1) -> list[str] | None:
    """What the blanks of `after` stand for in `before`. None if anything else changed."""
    first, *rest = after.split(BLANK)
    if not before.startswith(first):
        return None
    spans, position = [], len(first)
    for number, kept in enumerate(rest, 1):
        earliest = position + shortest
        start = len(before) - len(kept) if number == len(rest) else before.find(kept, earliest)
        if start < earliest or not before.startswith(kept, start):
            return None
        spans.append(before[position:start])
        position = start + len(kept)
    return spans if position == len(before) else None
