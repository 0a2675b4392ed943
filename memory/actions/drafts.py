"""What a caller wants recorded, and checking its text."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import ClassVar

from memory import limits
from memory.errors import InvalidInput
from memory.recall.refs import Ref
from memory.recall.text import echo
from memory.store.encoding import storable
from memory.store.fields import is_too_long
from memory.store.secrets import redact


@dataclass(frozen=True, kw_only=True)
class Draft:
    TYPE: ClassVar[str]

    anchors: Sequence[Ref] = ()
    supersedes: str = ""
    # `any`, `all`, or anchors joined by AND and OR: which must change for the record to count as drifted.
    drift_when: str = ""
    author: str = ""
    session_id: str = ""


@dataclass(frozen=True, kw_only=True)
class DecisionDraft(Draft):
    TYPE = "decision"

    title: str
    kind: str
    context: str
    choice: str
    rejected: str = ""
    consequences: str = ""
    layer: str = ""
    tags: Sequence[str] = ()
    initiative: str = ""


@dataclass(frozen=True, kw_only=True)
class FactDraft(Draft):
    TYPE = "fact"

    statement: str
    source: str
    supports: Sequence[str] = ()
    # A page that the fact is about, and the caller's digest of it. We never fetch it.
    url: str = ""
    url_digest: str = ""


@dataclass(frozen=True, kw_only=True)
class DomainDraft:
    slug: str
    title: str
    summary: str
    parent_slug: str = ""
    path_prefixes: Sequence[str] = ()
    seed_anchors: Sequence[Ref] = ()
    supersedes: str = ""  # A slug or an id.
    author: str = ""
    session_id: str = ""


class Scrubber:
    """Makes text fit to be stored, and counts the secrets that it blanks."""

    def __init__(self) -> None:
        self.redactions = 0

    def optional(self, argument: str, text: str) -> str:
        if is_too_long(text):
            raise InvalidInput(
                f"`{argument}` is longer than the limit of {limits.TEXT_BYTES // 1024} KB.",
                fix="Record the conclusion, and point to the rest.",
            )
        text, count = redact(storable(text).replace("\r\n", "\n").strip())
        self.redactions += count
        return text

    def required(self, argument: str, text: str) -> str:
        if not (text := self.optional(argument, text)):
            raise InvalidInput(f"`{argument}` is blank.", fix="Give it some text.")
        return text


def one_of(argument: str, value: str, options: Collection[str]) -> str:
    if (chosen := value.strip().lower()) not in options:
        raise InvalidInput(f"`{argument}` is `{echo(value)}`.", fix=f"Use one of {', '.join(options)}.")
    return chosen
