"""Record text is data: these keep it from acting as a heading, a terminal command or a hidden instruction."""

import json
import re

from memory.store.secrets import redacted

# Control characters, bidirectional overrides, half surrogates, and the invisible "tag" alphabet.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\U000e0000-\U000e007f]"
)


def printable(text: str) -> str:
    """Safe to print on a terminal. Line breaks stay."""
    return _UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n"))


def one_line(text: str, limit: int = 0) -> str:
    """Safe inside one line of an answer, and cut to `limit` characters if there is one."""
    line = printable(" ".join(text.split()))
    return line if not limit or len(line) <= limit else line[: limit - 1].rstrip() + "…"


def echo(text: object, limit: int = 120) -> str:
    """A caller's own input, fit to be quoted back in a message."""
    return one_line(redacted(str(text)[: limit * 4]), limit)


def as_json(value: object, *, indent: int | None = None) -> str:
    """JSON that keeps ordinary letters readable, and escapes what a terminal would obey."""
    text = json.dumps(value, ensure_ascii=False, indent=indent, separators=(",", ": " if indent else ":"))
    return _UNPRINTABLE.sub(lambda found: json.dumps(found[0])[1:-1].replace("\x7f", "\\u007f"), text)


def fence_for(text: str, shortest: int = 3) -> str:
    """Backticks that no run in the text can close."""
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some_of(items: list[str], most: int) -> str:
    """The first few, and how many more there are."""
    return ", ".join(items[:most]) + (f" and {len(items) - most:,} more" if len(items) > most else "")
