"""What the site tells a checkout, and reading that back with no trust in its shape."""

from typing import Any, NamedTuple

from memory.graph.places import Place
from memory.recall.text import one_line
from memory.store import schema, times
from memory.store.encoding import Json
from memory.store.fields import Fields
from memory.store.secrets import redacted

ENDED = ("rejected", "superseded", "deprecated")
LONGEST_ADVICE, LONGEST_REASON, LONGEST_NAME = 400, 200, 100
_ENTRY_TEXTS = ("kind", "advice", "written_at", "author", "on", "branch", "repository")


class Entry(NamedTuple):
    """A record that a checkout may not have."""

    id: str
    kind: str  # A decision's, or "fact".
    advice: str
    status: str
    written_at: str
    author: str = ""
    on: str = ""
    supersedes: str = ""
    is_reviewed: bool = False
    is_contested: bool = False
    # With none of these three, it is on the default branch.
    branch: str = ""
    is_pending: bool = False  # It is in the outbox.
    repository: str = ""  # The name of another one.


class Verdict(NamedTuple):
    """How a record stands with the team: reviewed and accepted, or ended."""

    id: str
    status: str
    event: str = ""  # A checkout that has this event has pulled the verdict. The peer's leave none.
    digest: str = ""  # Of the text that was accepted.
    by: str = ""
    reason: str = ""
    successor: str = ""
    successor_advice: str = ""
    is_pending: bool = False  # It is not on the default branch yet.


class News(NamedTuple):
    verdicts: list[Verdict]
    # The id of the oldest recent ending, if there are older ones that were not sent.
    last_ending: str
    records: list[Entry]
    more: list[str]  # The ids of further records on the same code.
    uncounted: int  # And how many there are beyond those.
    external: list[Entry]
    more_external: int

    def as_json(self) -> Json:
        lists = ("verdicts", "records", "external")
        return self._asdict() | {name: [_filled(item) for item in getattr(self, name)] for name in lists}


def _filled(item: Entry | Verdict) -> Json:
    return {
        name: value for name, value in item._asdict().items() if value or name not in item._field_defaults
    }


def entry_of(record: Json, place: Place | None = None, **whereabouts: Any) -> Entry:
    """`record` has the fields of a `Record`."""
    return Entry(
        id=record["uid"],
        kind=record.get("kind") or "fact",
        advice=advice_of(record),
        status=record["status"],
        written_at=times.write(record["valid_from"]),
        author=one_line(record["author"], LONGEST_NAME),
        on=one_line(str(place or ""), LONGEST_REASON),
        supersedes=record["supersedes"],
        **whereabouts,
    )


def advice_of(record: Json) -> str:
    title, choice = one_line(record["title"]), one_line(record.get("choice", ""), LONGEST_ADVICE)
    both = choice if choice.startswith(title) else ": ".join(filter(None, (title, choice)))
    return one_line(both, LONGEST_ADVICE)


def read(answer: Any) -> News:
    """Raises Damaged."""
    fields = Fields(answer)
    return News(
        verdicts=[_verdict(Fields(item)) for item in fields.items("verdicts")],
        last_ending=fields.id("last_ending"),
        records=[_entry(Fields(item)) for item in fields.items("records")],
        more=fields.texts("more"),
        uncounted=_count(fields, "uncounted"),
        external=[_entry(Fields(item)) for item in fields.items("external")],
        more_external=_count(fields, "more_external"),
    )


def _verdict(fields: Fields) -> Verdict:
    return Verdict(
        id=fields.id("id", required=True),
        status=fields.choice("status", schema.STATUSES),
        **{name: fields.id(name) for name in ("event", "successor")},
        **{name: fields.text(name) for name in ("digest", "by", "reason", "successor_advice")},
        is_pending=fields.get("is_pending") is True,
    )


def _entry(fields: Fields) -> Entry:
    fields.time("written_at", required=True)
    values: Json = {name: fields.text(name) for name in _ENTRY_TEXTS}
    values |= {name: fields.get(name) is True for name in ("is_reviewed", "is_contested", "is_pending")}
    return Entry(
        id=fields.id("id", required=True),
        status=fields.choice("status", schema.STATUSES),
        supersedes=fields.id("supersedes"),
        **values,
    )


def _count(fields: Fields, name: str) -> int:
    return int(min(max(0, fields.number(name, 0)), 10**9))


def shown(text: str, limit: int = LONGEST_NAME) -> str:
    """The site's text, fit for one line of an answer."""
    return one_line(redacted(text[: limit * 4]), limit)
