"""Taking a file with git's conflict markers apart, in the `merge`, `diff3` and `zdiff3` styles."""

import re
from typing import NamedTuple

from memory.store.encoding import Damaged

_MARKER = re.compile(r"(?:(<{7,}|\|{7,}|>{7,})(?: .*)?|(={7,}))\s*")
# git adds each side's path to its label only where it has seen a rename.
_RENAMED = re.compile(r"^(?:<{7,}|>{7,}) .*[:/]([^:/\s]+\.json)\s*$", re.MULTILINE)
_BROKEN = "its git conflict markers are incomplete; resolve the merge by hand"


class Sides(NamedTuple):
    """Each has the lines that git merged by itself, so it can be a mix that nobody wrote."""

    base: str  # Empty unless every hunk shows it.
    ours: str
    theirs: str


def split(text: str) -> Sides:
    """One level of markers. Those that were committed before this merge stay in the sides. Raises Damaged."""
    lines: dict[str, list[str]] = {"|": [], "<": [], "=": []}
    section, depth, hunks, bases = "", 0, 0, 0
    for line in text.split("\n"):
        mark = line[0] if _MARKER.fullmatch(line) else ""
        depth += mark == "<"
        if mark and depth <= 1:
            if section + mark not in ("<", "<|", "<=", "|=", "=>"):
                raise Damaged(_BROKEN)
            section = "" if mark == ">" else mark
            hunks, bases = hunks + (mark == "<"), bases + (mark == "|")
        else:
            for side in section or lines:
                lines[side].append(line.lstrip("\ufeff"))
        depth -= mark == ">"
    if section:
        raise Damaged(_BROKEN)
    base, ours, theirs = map("\n".join, lines.values())
    return Sides(base if bases == hunks else "", ours, theirs)


def other_file(name: str, text: str) -> str:
    """The name of another file whose changes git has merged into this one. Empty if there is none."""
    names = set(_RENAMED.findall(text))
    return min(names - {name}, default="") if name in names else ""
