"""Finding the ids of withheld records wherever they stand: as a link, or inside a text."""

import re
from collections.abc import Iterable
from typing import Any

WITHHELD = "[withheld]"
_ULID_LENGTH = 26
_LONG_RUN = re.compile(r"[0-9A-Za-z]{26,}")
# An id that was made by hand. Without a digit or a separator it could not be told from a word.
_WORD = re.compile(r"[A-Za-z0-9]+(?:[._-]+[A-Za-z0-9]+)*")
_SUFFIX = re.compile(r"\.(json|md)$")


class Withheld:
    def __init__(self, ids: Iterable[str]) -> None:
        self._ids = {uid.upper() for uid in ids}
        self._handmade = {uid for uid in self._ids if len(uid) != _ULID_LENGTH or not uid.isalnum()} - {
            uid for uid in self._ids if uid.isalpha() or uid.isdigit()
        }

    def __bool__(self) -> bool:
        return bool(self._ids)

    def __contains__(self, value: object) -> bool:
        return isinstance(value, str) and value.strip().upper() in self._ids

    def from_text(self, text: str) -> str:
        if len(text) >= _ULID_LENGTH:
            text = _LONG_RUN.sub(self._blank_run, text)
        return _WORD.sub(self._blank_word, text) if self._handmade else text

    def from_value(self, value: Any) -> Any:
        """A copy of a JSON value. An id leaves a list, and is blanked anywhere else."""
        if not self._ids:
            return value
        if isinstance(value, str):
            return self.from_text(value)
        if isinstance(value, list):
            return [self.from_value(item) for item in value if item not in self]
        if isinstance(value, dict):
            return {self.from_text(name): self.from_value(item) for name, item in value.items()}
        return value

    def _blank_run(self, found: re.Match[str]) -> str:
        run = found[0].upper()
        starts = range(len(run) - _ULID_LENGTH + 1)
        return WITHHELD if any(run[at : at + _ULID_LENGTH] in self._ids for at in starts) else found[0]

    def _blank_word(self, found: re.Match[str]) -> str:
        return WITHHELD if _SUFFIX.sub("", found[0]).upper() in self._handmade else found[0]
