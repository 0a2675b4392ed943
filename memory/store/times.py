"""Times as the store writes them, and as people type them."""

import re
from datetime import UTC, datetime, timedelta

# No day-first or month-first numeric form: 01/02/2026 would be a guess.
_SPELLED_DATES = ("%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%a %d %b %Y", "%d-%b-%Y")
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S %z")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})(.*)")
_SPAN = re.compile(r"(\d{1,5}|an?) ?(d|days?|w|weeks?|m|months?|y|years?)")
_DAYS = {"d": 1, "w": 7, "m": 30, "y": 365}


def now() -> datetime:
    return datetime.now(UTC)


def write(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


def read(text: str) -> datetime:
    """Raises ValueError. A time with no zone is UTC, so that every clone reads it alike."""
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        moment = _read_loosely(text)
    try:
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except OverflowError:
        raise ValueError(text) from None


def read_span(text: str) -> timedelta:
    """Such as `3 weeks` or `90d`. A month is 30 days. Raises ValueError."""
    if not (found := _SPAN.fullmatch(text.strip().lower())):
        raise ValueError(text)
    return timedelta(days=(int(found[1]) if found[1].isdigit() else 1) * _DAYS[found[2][0]])


def _read_loosely(text: str) -> datetime:
    text = re.sub(r" ?(UTC|GMT|Z)$", "", " ".join(text[:64].upper().replace(",", " ").split()))
    if found := _YEAR_FIRST.fullmatch(text):
        year, month, day, clock = found.groups()
        clock = re.sub(r" (?=[+-]\d)", "", clock)
        return datetime.fromisoformat(f"{year}-{month:0>2}-{day:0>2}{clock}")
    for date in _SPELLED_DATES:
        for clock in _CLOCKS:
            try:
                return datetime.strptime(text, date + clock)
            except ValueError:
                continue
    raise ValueError(text)
