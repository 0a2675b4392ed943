"""The files that lie in the store itself: the marker, the team's policy, and git's."""

import re
from contextlib import suppress
from pathlib import Path

from integrity.verify.report import Code, Report
from memory.errors import StoreUnavailable
from memory.store import config, marker
from memory.store.encoding import Damaged, has_markers, read_text

MARKER_FILE = "format"
SHARDED_FORMAT = 2
_OTHERS = (".gitattributes", ".gitignore", "stamping_live_since", "domain-snapshot.json")
_CONFLICT = "it holds git conflict markers; resolve the merge"
_EARLY_FORMATS = range(2, 7)  # 0.2 to 0.6


def check(store: Path, report: Report) -> bool:
    """False if the marker says that this release cannot judge the other files."""
    try:
        marker.check(store)
    except StoreUnavailable as error:
        if not (store / MARKER_FILE).exists():
            raise
        report.add(Code.UNKNOWN_SCHEMA_VERSION, MARKER_FILE, str(error).replace(f"{store}/", ""))
        return False
    _check_marker(store, report)
    if problem := config.load(store).problem:
        conflict = has_markers(_text(store / config.FILE))
        report.add(Code.BAD_CONFIG, config.FILE, _CONFLICT if conflict else problem)
    for name in (MARKER_FILE, *_OTHERS):
        if has_markers(_text(store / name)):
            report.add(Code.PARSE_ERROR, name, _CONFLICT)
    return True


def format_of(text: str) -> tuple[int, int]:
    found = re.findall(r"sidegraph-store\s+(\d{1,9})\.(\d{1,9})", text.lower())
    return max(((int(major), int(minor)) for major, minor in found), default=(0, 0))


def _check_marker(store: Path, report: Report) -> None:
    text = _text(store / MARKER_FILE)
    major, minor = format_of(text)
    if not text:
        report.add(Code.UNKNOWN_SCHEMA_VERSION, MARKER_FILE, "it is missing; restore it from git")
    elif major == 0 and minor not in _EARLY_FORMATS:
        report.add(Code.UNKNOWN_SCHEMA_VERSION, MARKER_FILE, f"there is no format 0.{minor}")
    elif major < SHARDED_FORMAT and any(store.glob("shards/*.shard")):
        detail = f"shards need format 2, and the marker says {major}.{minor}; restore the marker from git"
        report.add(Code.SHARDS_WITHOUT_FORMAT2, "shards", detail)


def _text(file: Path) -> str:
    with suppress(Damaged):
        return read_text(file)
    return ""
