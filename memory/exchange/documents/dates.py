"""Dates as documents spell them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from memory.exchange.documents.vocabulary import unaccented

_MONTH_NAMES = (
    "january janvier januar janner enero",
    "february fevrier februar febrero",
    "march mars marz maerz mrz marzo",
    "april avril abril",
    "may mai mayo",
    "june juin juni junio",
    "july juillet juli julio",
    "august aout agosto",
    "september septembre septiembre setiembre",
    "october octobre oktober octubre",
    "november novembre noviembre",
    "december decembre dezember diciembre",
)
_MONTHS = {
    name[:length]: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, 5, len(name))
    if name[:length] != "jui"
}
_MONTH = rf"(?<![a-z])({'|'.join(sorted(_MONTHS, key=len, reverse=True))})(?![a-z])"
_DAY = r"(\d{1,2})(?:st|nd|rd|th|er|o)?"
_YEAR = r"((?:19|20)\d\d)"
_GAP = r"(?:[ ,./-]{1,3}(?:(?:of|de|del) )?)"
# Each with the order of its groups. `?` is a day or a month.
_FORMS = [
    (re.compile(rf"(?<!\d){pattern}(?!\d)"), order)
    for pattern, order in (
        (rf"{_YEAR}[-/._ ](\d{{1,2}})[-/._ ](\d{{1,2}})", "ymd"),
        (rf"{_YEAR}{_GAP}{_MONTH}{_GAP}{_DAY}", "ymd"),
        (rf"{_DAY}{_GAP}?{_MONTH}{_GAP}?{_YEAR}", "dmy"),
        (rf"{_MONTH}{_GAP}{_DAY}{_GAP}{_YEAR}", "mdy"),
        (rf"[a-z]{{3}} {_MONTH} {_DAY} [\d:]{{8}}(?: [a-z]{{3,4}})? {_YEAR}", "mdy"),
        (rf"(\d{{1,2}})\. ?(\d{{1,2}})\. ?{_YEAR}", "dmy"),
        (rf"(\d{{1,2}})[-/](\d{{1,2}})[-/]{_YEAR}", "??y"),
        (r"(\d{1,2})/(\d{1,2})/(\d\d)", "??y"),
        (r"(?<!\.)(\d\d)\.(\d\d)\.(\d\d)", "dmy"),
        (rf"(\d{{1,2}})-{_MONTH}-(\d\d)", "dmy"),
        (rf"{_YEAR}(\d\d)(\d\d)", "ymd"),
        (rf"{_MONTH}{_GAP}{_YEAR}", "my"),
        (rf"{_YEAR}-(\d\d)(?!-)", "ym"),
    )
]
_DASHES = str.maketrans("‐‑–−", "----")
_SWAPPED = {"dmy": "mdy", "ymd": "ydm"}
_LONGEST = 300


class Written(NamedTuple):
    """A date in a text. `03/04/2021` has two readings."""

    day_first: date | None
    month_first: date | None
    is_numeric: bool = False  # Its spelling does not say which comes first.

    @property
    def readings(self) -> list[date]:
        return sorted({day for day in self[:2] if isinstance(day, date)})


def find(text: str) -> Written | None:
    """The first date in a text."""
    text = " ".join(unaccented(text[:_LONGEST]).translate(_DASHES).split())
    matches = [(found, order) for form, order in _FORMS if (found := form.search(text))]
    for found, order in sorted(matches, key=lambda pair: (len(pair[1]) < 3, pair[0].start())):
        if order == "??y":
            written = Written(_day(found, "dmy"), _day(found, "mdy"), is_numeric=True)
        else:
            # `2023-27-02` can only have its day and its month the other way round.
            day = _day(found, order) or (_day(found, _SWAPPED[order]) if order in _SWAPPED else None)
            written = Written(day, day)
        if written.readings:
            return written
    return None


def without_dates(text: str) -> str:
    """Of unaccented text."""
    for form, _ in _FORMS if any(map(str.isdigit, text)) else ():
        text = form.sub(" ", text)
    return text


def _day(found: re.Match[str], order: str) -> date | None:
    parts = {name: _MONTHS.get(text) or int(text) for name, text in zip(order, found.groups(), strict=True)}
    with suppress(ValueError):
        return date(parts["y"] + (2000 if parts["y"] < 100 else 0), parts["m"], parts.get("d", 1))
    return None


def habit_of(written: Iterable[Written]) -> str:
    """`day_first` or `month_first`, if some of these dates can be read only so, and none only otherwise."""
    habits = {
        "day_first" if each.day_first else "month_first"
        for each in written
        if each.is_numeric and not (each.day_first and each.month_first)
    }
    return habits.pop() if len(habits) == 1 else ""
