"""A document's title and number, from its heading and its file's name."""

import posixpath
import re

_KIND = r"(?:(?:architectur(?:e|al) )?(?:decision|design) record|m?adr|d[eé]cisi[oó]n|entscheidung)"
_MARK = r"\s*[-–—:.·|)\]]+\s*"
_NUMBER = r"(?:[a-z]{1,10}-)?\d+(?:[.-]\d+)*[a-z]?"
_LABEL = re.compile(
    rf"[\[(]?{_KIND}(?: \(adr\))?[-_ :]*(?:#|n[o°º]\.? ?)?{_NUMBER}(?:{_MARK}|\s+|$)"
    rf"|\[?{_KIND}(?: \(adr\))?(?:\s*[:\]]|\s+[-–—])\s*"
    # With the project's name: `Shop - SHOP-ADR-0003 - …`.
    rf"|(?:[\w ]{{1,40}} - )?(?:[a-z]{{2,10}}-adr-{_NUMBER}{_MARK}|architecture decision record: )",
    re.IGNORECASE,
)
_NUMBERING = re.compile(
    r"\d{4}-\d\d-\d\d(?:\s*[-–—:]\s*|\s+)"
    r"|\[?#?\d+(?:[.)\]]\s+|\s*[–—·]\s*|\s*:\s+|\s+-\s+|\.(?=[A-Z][a-z]))"
    r"|0\d+\s+|0\d\d+[-_]"
    r"|[A-Z]{2,5}-0\d+(?:\s*[-–—:.]\s*|\s+)"
)
_FILE_NUMBER = re.compile(r"(?:adr[-_ ]?|(?:[a-z]{1,10}[-_ ]){1,4}(?=0\d|\d{3}\b))?(\d{1,18})", re.IGNORECASE)
_INDEX_NAMES = ("readme", "index", "_index")


def cleaned(heading: str, number: int | None) -> str:
    """Without `5.` or `ADR-005:`. A bare number goes only if it is the file's: `3 tiers` is a title."""
    title = re.sub(r"\s*\{#[^{}]*\}$", "", heading).strip()
    title = re.sub(r"^[^\w\[(\"'`.@#$/<«“¿-]+\s", "", title)
    bare = title
    for pattern in (_LABEL, _NUMBERING, _LABEL):
        if found := pattern.match(bare):
            bare = bare[found.end() :]
    if bare == title and number is not None:
        bare = re.sub(rf"^{number}\s+(?=[^\W\d])", "", title)
    # A heading that only says what kind of document this is.
    is_generic = re.fullmatch(rf"(?i)(?:.* - )?(?:{_KIND}|title)(?: \(adr\))?|\d*", bare.strip())
    return "" if is_generic else bare.strip()


def stem_of(path: str) -> str:
    """The name that others call it by. A decision with a folder of its own goes by the folder's."""
    folder, name = posixpath.split(path)
    stem = posixpath.splitext(name)[0]
    return posixpath.basename(folder) if stem.lower() in _INDEX_NAMES else stem


def number_of(path: str) -> int | None:
    found = _FILE_NUMBER.match(stem_of(path))
    return int(found[1]) if found else None


def from_name(path: str) -> str:
    stem = stem_of(path)
    words = _FILE_NUMBER.sub("", stem, count=1).lstrip("-_ 0123456789") if _FILE_NUMBER.match(stem) else stem
    words = re.sub(r"[-_]+", " ", words).strip()
    return words[:1].upper() + words[1:] or posixpath.basename(path)
