"""Typed access to the fields of one JSON object, with errors that name the field."""

import math
from collections.abc import Collection
from datetime import datetime
from typing import Any

from memory import limits
from memory.store import times
from memory.store.encoding import Damaged, storable
from memory.store.layout import ID


def is_too_long(text: str) -> bool:
    return len(text) * 4 > limits.TEXT_BYTES and len(text.encode("utf-8", "replace")) > limits.TEXT_BYTES


class Fields:
    def __init__(self, value: Any, what: str = "it") -> None:
        if not isinstance(value, dict):
            raise Damaged(f"{what} is not a JSON object")
        self.values: dict[str, Any] = value
        spelling = "".join(value)
        if not spelling.islower() or " " in spelling:
            self.values = {key.strip().lower(): item for key, item in value.items()} | value

    def get(self, name: str) -> Any:
        return self.values.get(name)

    def text(self, name: str, *, required: bool = False) -> str:
        value = self.values.get(name)
        if type(value) is str and value.isascii() and len(value) <= limits.TEXT_BYTES and "\0" not in value:
            return value
        if value is None:
            if required:
                raise Damaged(f"`{name}` is missing")
            return ""
        if not isinstance(value, str):
            raise Damaged(f"`{name}` is not text")
        if is_too_long(value):
            raise Damaged(f"`{name}` is longer than the limit of {limits.TEXT_BYTES // 1024} KB")
        return storable(value)

    def filled(self, name: str) -> str:
        value = self.text(name, required=True)
        if not value.strip():
            raise Damaged(f"`{name}` is blank")
        return value

    def id(self, name: str, *, required: bool = False) -> str:
        value = self.text(name, required=required).strip()
        if (value or required) and not ID.fullmatch(value):
            raise Damaged(f"`{name}` is not an id")
        return value

    def choice(self, name: str, options: Collection[str], default: str | None = None) -> str:
        if type(exact := self.values.get(name)) is str and exact in options:
            return exact
        value = self.text(name, required=default is None).strip().lower()
        if not value and default is not None:
            return default
        if value not in options:
            raise Damaged(f"`{name}` is {value[:40]!r}, not one of {', '.join(options)}")
        return value

    def time(self, name: str, *, required: bool = False) -> datetime | None:
        value = self.text(name, required=required).strip()
        if not value and not required:
            return None
        try:
            return times.read(value)
        except ValueError:
            raise Damaged(
                f"`{name}` is {value[:40]!r}, which is not a clear time; write it as 2026-03-01T10:42:00Z"
            ) from None

    def number(self, name: str, default: float | None = None) -> float:
        value = self.values.get(name)
        try:
            number = float(default if value is None else value)  # type: ignore[arg-type]
        except (TypeError, ValueError, OverflowError):
            number = math.nan
        if not math.isfinite(number):
            raise Damaged(f"`{name}` is not a number")
        return number

    def items(self, name: str) -> list[Any]:
        value = self.values.get(name)
        if value is not None and not isinstance(value, list):
            raise Damaged(f"`{name}` is not a list")
        return value or []

    def texts(self, name: str) -> list[str]:
        return [Fields({name: item}).text(name, required=True) for item in self.items(name)]
