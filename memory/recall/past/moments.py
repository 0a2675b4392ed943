"""What a typed date or commit means."""

import re
from datetime import datetime, timedelta
from typing import NamedTuple

from memory.errors import InvalidInput
from memory.git import moments
from memory.models import Repository
from memory.recall.text import echo
from memory.store import times
from memory.store.encoding import Json

_DAY, _INSTANT = timedelta(days=1), timedelta(microseconds=1)


class Moment(NamedTuple):
    time: datetime
    commit: str = ""

    def __str__(self) -> str:
        when = f"{self.time:%Y-%m-%d %H:%M} UTC"
        return f"commit {self.commit[:10]} ({when})" if self.commit else when

    def as_json(self) -> Json:
        return {"time": times.write(self.time), "commit": self.commit or None}


def moment_of(repository: Repository, typed: str, *, is_start: bool = False) -> Moment:
    """A day or a month means its end; with `is_start`, its beginning. A commit outranks a date."""
    text = " ".join(typed[:200].split())
    if found := moments.commit_and_time(repository.root_path, text):
        return Moment(found[1], found[0])
    try:
        first, length = _period(text)
        return Moment(
            first - _INSTANT if is_start and length else first + max(length - _INSTANT, timedelta())
        )
    except (ValueError, OverflowError):
        raise InvalidInput(
            f"`{echo(typed)}` is neither a commit of this clone nor a date.",
            fix="Give a commit, a tag, 2026-03-31, 2026-03, 2026-03-31T14:00Z or `3 weeks ago`.",
        ) from None


def _period(text: str) -> tuple[datetime, timedelta]:
    """Its beginning and its length, which for an exact time is none."""
    now, lowered = times.now(), text.lower()
    today = now.replace(hour=0, minute=0, second=0, microsecond=0)
    if lowered in ("today", "yesterday"):
        return today - _DAY * (lowered == "yesterday"), _DAY
    if lowered.endswith(" ago"):
        return now - times.read_span(lowered.removesuffix(" ago")), timedelta()
    if is_year_first := re.fullmatch(r"\d{4}[-/.]\d\d?", text) or re.fullmatch(r"[a-z]+,? \d{4}", lowered):
        first = times.read(f"{text}-1" if is_year_first[0][0].isdigit() else f"1 {text}")
        return first, (first + 32 * _DAY).replace(day=1) - first
    return times.read(text), timedelta() if re.search(r"\d(:|T)\d", text, re.IGNORECASE) else _DAY
