"""Lengths of time, in the one unit that suits them."""

from memory.recall.text import counted

_UNITS = (("day", 86400), ("hour", 3600), ("minute", 60))


def unit_of(seconds: float) -> tuple[str, int]:
    """The largest unit of which there are two, and its seconds."""
    return next(((name, size) for name, size in _UNITS if seconds >= 2 * size), ("second", 1))


def duration(seconds: float) -> str:
    if seconds < 1:
        return "under a second" if seconds else "0"
    name, size = unit_of(seconds)
    return counted(round(seconds / size), name)
