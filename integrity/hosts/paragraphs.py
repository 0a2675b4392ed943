"""Adding lines to the end of a file so that taking them out again gives back the same bytes."""

import re

from integrity.hosts.draft import newline_of

_BREAK = r"(?:\r\n|\r(?!\n)|\n)"


def append(text: str | None, paragraph: str) -> str:
    """Only in a file of our own making does the paragraph start on the first line."""
    if text is None:
        return f"{paragraph}\n"
    ends_open = text and not text.endswith(("\n", "\r"))
    addition = f"\n\n{paragraph}" if ends_open else f"\n{paragraph}\n"
    return text + addition.replace("\n", newline_of(text))


def cut(text: str, start: int, end: int) -> str | None:
    """Undo `append`, for the paragraph between these offsets. None means that no file is left."""
    before, after = text[:start], text[end:]
    if not before:
        return re.sub(rf"\A{_BREAK}", "", after) or None
    if not after:
        return re.sub(rf"{_BREAK}{{1,2}}\Z", "", before)
    return re.sub(rf"(\A|{_BREAK}){_BREAK}\Z", r"\1", before) + re.sub(rf"\A{_BREAK}", "", after)
