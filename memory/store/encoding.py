"""Bytes to JSON and back, for files as editors and shells really save them."""

import codecs
import json
import os
import re
import stat
from pathlib import Path
from typing import Any, NoReturn

from memory import limits, system

Json = dict[str, Any]

_CONFLICT = re.compile(r"^(<{7,}|>{7,})( |\r?$)", re.MULTILINE)
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class Damaged(Exception):
    """A file or a line cannot be used. The message is the cause, as a clause."""


class Conflicted(Damaged):
    """The text holds git's conflict markers. `memory.store.merge_files` can read it as both sides."""


def has_markers(text: str) -> bool:
    return bool(_CONFLICT.search(text))


def read_bytes(path: str | Path, limit: int = limits.RECORD_FILE_BYTES) -> bytes:
    try:
        descriptor = os.open(path, system.READ_FLAGS)
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                raise Damaged("it is not a regular file")
            if status.st_size > limit:
                raise Damaged(f"it is larger than the limit of {limit // 2**20} MB")
            content = os.read(descriptor, status.st_size)
            while len(content) < status.st_size and (rest := os.read(descriptor, status.st_size)):
                content += rest
            return content
        finally:
            os.close(descriptor)
    except OSError as error:
        raise Damaged(f"it cannot be read ({error.strerror})") from None


def decode(content: bytes) -> str:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in content[:2]:
        encoding = json.detect_encoding(content)
    else:
        encoding = "utf-8"
    try:
        return content.decode(encoding).lstrip("\ufeff")
    except UnicodeDecodeError as error:
        # Guessing a code page could change what a record says.
        raise Damaged(f"byte {error.start} is not {encoding.upper()}; save the file as UTF-8") from None


def read_text(path: Path) -> str:
    return decode(read_bytes(path))


def _refuse_constant(name: str) -> NoReturn:
    raise Damaged(f"{name} is not a JSON value")


_DECODER = json.JSONDecoder(parse_constant=_refuse_constant, strict=False)


def parse(text: str) -> Any:
    try:
        value = _DECODER.decode(text)
    except json.JSONDecodeError as error:
        if has_markers(text):
            raise Conflicted("it holds git conflict markers; resolve the merge") from None
        if not text.strip():
            raise Damaged("it is empty") from None
        raise Damaged(f"it is not valid JSON ({error.msg}: line {error.lineno})") from None
    except RecursionError:
        raise Damaged(f"it is nested more than {limits.JSON_DEPTH} deep") from None
    except ValueError:
        raise Damaged("it holds a number that is too long") from None
    if text.count("[") + text.count("{") > limits.JSON_DEPTH and is_too_deep(value):
        raise Damaged(f"it is nested more than {limits.JSON_DEPTH} deep")
    return value


def is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(limits.JSON_DEPTH):
        level = [
            child
            for item in level
            if isinstance(item, dict | list)
            for child in (item.values() if isinstance(item, dict) else item)
        ]
    return any(isinstance(item, dict | list) for item in level)


def storable(text: str) -> str:
    """Replace what UTF-8 or PostgreSQL cannot hold: half a surrogate pair, and NUL."""
    return text if text.isascii() and "\0" not in text else _UNSTORABLE.sub("\ufffd", text)


def storable_json(value: Any) -> Any:
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, list):
        return [storable_json(item) for item in value]
    if isinstance(value, dict):
        return {storable(key): storable_json(item) for key, item in value.items()}
    # A literal such as 1e999 parses to infinity, which no database takes as JSON.
    return None if isinstance(value, float) and abs(value) == float("inf") else value


def serialise(value: Any) -> str:
    """The peer's byte-exact form."""
    return dumps(value, sort_keys=True, indent=2) + "\n"


def dumps(value: Any, **layout: Any) -> str:
    """What came from a file goes back so that it parses: half a surrogate pair, and a huge number."""
    text = json.dumps(value, ensure_ascii=False, **layout)
    if "Infinity" in text:
        text = re.sub(r"""("(?:[^"\\]|\\.)*+")|Infinity""", lambda found: found[1] or "1e999", text)
    return text.encode("utf-8", "backslashreplace").decode()
