"""Fitting text into a drawing, which cannot wrap or cut it by itself."""

import unicodedata

from memory.pages.text import spelled_out

# The width of a letter of 12 pixels, in the widest of the usual fonts.
FIXED, PROPORTIONAL = 7.25, 6.9
_LONGEST = 300


def fitted(text: str, pixels: float, letter: float = PROPORTIONAL, *, keep_end: bool = False) -> str:
    """Empty if too little of it fits to say anything."""
    text = _plain(text[-_LONGEST:] if keep_end else text[:_LONGEST])
    room = int(pixels / letter)
    if _fitting(text, room) == len(text):
        return text
    if room < 4:
        return ""
    if keep_end:
        return "…" + text[len(text) - _fitting(text[::-1], room - 1) :]
    return text[: _fitting(text, room - 1)].rstrip() + "…"


def in_two_lines(text: str, pixels: float) -> list[str]:
    text = _plain(text[:_LONGEST])
    end = _fitting(text, int(pixels / PROPORTIONAL))
    if end == len(text):
        return [text]
    space = text.rfind(" ", end // 2, end + 1)
    end = space if space > 0 else end
    return [text[:end], fitted(text[end:], pixels)]


def _plain(text: str) -> str:
    return spelled_out(" ".join(text.split()))


def _fitting(text: str, room: int) -> int:
    """How many of its characters fit in the room of so many Latin letters."""
    for count, character in enumerate(text):
        room -= 2 if unicodedata.east_asian_width(character) in "WF" else 1
        if room < 0:
            return count
    return len(text)
