"""A document's title and number, from its heading and its file's name."""

import posixpath
import re

from memory.exchange.documents.vocabulary import folded

_KIND = r"(?:(?:architectur(?:e|al) )?(?:decision|design) record|m?adr|d[eé]cisi[oó]n|entscheidung)"
_MARK = r"\s*[-–—:.·|)\]]+\s*"
_NUMBER = r"(?:[a-z]{1,6}-)?\d+(?:[.-]\d+)*[a-z]?"
_PREFIX = re.compile(
    rf"[\[(]?{_KIND}(?: \(adr\))?[-_ :]*(?:#|n[o°º]\.? ?)?{_NUMBER}(?:{_MARK}|\s+|$)"
    rf"|\[?{_KIND}(?: \(adr\))?(?:\s*[:\]]|\s+[-–—])\s*"
    r"|\d{4}-\d\d-\d\d(?:\s*[-–—:]\s*|\s+)"
    r"|\[?#?\d+(?:[.)\]]\s+|\s*[:–—·]\s*|\s+-\s+|\.(?=[^\W\d]))"
    r"|0\d+[-_\s]+"
    r"|(?-i:[A-Z]{2,5})-0\d+(?:\s*[-–—:.]\s*|\s+)",
    re.IGNORECASE,
)
_FILE_NUMBER = re.compile(r"(?:[a-z]{1,10}[-_ ]?){0,3}?(\d+)(?![\d])", re.IGNORECASE)
_INDEX_NAMES = ("readme", "index", "_index")


def cleaned(heading: str, number: int | None) -> str:
    """Without `5.` or `ADR-005:`. A bare number goes only if it is the file's: `3 tiers` is a title."""
    title = re.sub(r"\s*\{#[^{}]*\}$", "", heading).strip()
    title = re.sub(r"^[^\w\[(\"'`.@#$/<«“¿-]+\s", "", title)
    for _ in range(2):
        if found := _PREFIX.match(title):
            title = title[found.end() :]
        elif title == heading and number is not None:
            title = re.sub(rf"^{number}\s+(?=[^\W\d])", "", title)
    return "" if re.fullmatch(rf"{_KIND}|title|\d*", folded(title)) else title.strip()


def stem_of(path: str) -> str:
    """The name that others call it by. A decision with a folder of its own goes by the folder's."""
    folder, name = posixpath.split(path)
    stem = posixpath.splitext(name)[0]
    return posixpath.basename(folder) if stem.lower() in _INDEX_NAMES else stem


def number_of(path: str) -> int | None:
    found = _FILE_NUMBER.match(stem_of(path))
    return int(found[1]) if found else None


def from_name(path: str) -> str:
    words = re.sub(r"(?i)^(?:adr)?[-_ \d]*", "", stem_of(path)) or stem_of(path)
    words = re.sub(r"[-_]+", " ", words).strip()
    return words[:1].upper() + words[1:] or posixpath.basename(path)
