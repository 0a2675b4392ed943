"""Editing TOML in place. Where it can, it adds and removes whole lines, which restores the exact bytes."""

import re
from contextlib import suppress
from functools import reduce
from itertools import islice
from operator import getitem
from typing import Any

from integrity.hosts import paragraphs
from integrity.hosts.draft import newline_of
from integrity.hosts.json_text import Keys
from memory.store.encoding import Damaged
from memory.store.toml import loads as loads

# Each costs a parse. With more, the edit is left to tomlkit.
_MOST_TABLES = 20
# Comments after a table's last setting belong to what follows.
_SETTINGS = r"(?:(?:\r?\n[ \t]*(?:#[^\r\n]*)?)*\r?\n[ \t]*[^\s#\[][^\r\n]*)*"


def put(text: str | None, keys: Keys, value: Any) -> str:
    import tomlkit  # Not at the top: session start only reads.

    longer = None
    if text and (parents := _tables(text, keys[:-1], ending=r"\]")) and not isinstance(value, dict):
        end = parents[0].end()
        longer = text[:end] + newline_of(text) + tomlkit.dumps({str(keys[-1]): value}).rstrip() + text[end:]
    elif isinstance(value, dict):
        longer = paragraphs.append(text, f"[{'.'.join(map(str, keys))}]\n{tomlkit.dumps(value).rstrip()}")
    # New lines do not parse if the key is there already, or if its parent is written inline.
    if longer and _parses(longer):
        return longer
    document = tomlkit.parse(text or "")
    _parent(document, keys)[keys[-1]] = value
    return _rewritten(text or "", document.as_string())


def remove(text: str, keys: Keys) -> str | None:
    """Take out a value that is there. None means that no file is left."""
    import tomlkit

    shorter: str | None = text
    for table in reversed(_tables(text, keys, ending=r"[.\]]")):
        shorter = paragraphs.cut(shorter or "", *table.span())
    with suppress(Damaged):
        if _holds_the_rest(loads(shorter or ""), loads(text), keys):
            return shorter
    document = tomlkit.parse(text)
    del _parent(document, keys)[keys[-1]]
    return _rewritten(text, document.as_string())


def _tables(text: str, keys: Keys, *, ending: str) -> list[re.Match[str]]:
    """Each table whose header starts with these keys, to its last setting."""
    name = r"[ \t]*\.[ \t]*".join(rf"[\"']?{re.escape(str(key))}[\"']?" for key in keys)
    found = re.finditer(rf"^[ \t]*\[[ \t]*{name}[ \t]*{ending}[^\r\n]*{_SETTINGS}", text, re.MULTILINE)
    # Inside a long string, what comes before does not parse.
    return [table for table in islice(found, _MOST_TABLES) if _parses(text[: table.start()])]


def _parses(text: str) -> bool:
    try:
        loads(text)
    except Damaged:
        return False
    return True


def _parent(document: Any, keys: Keys) -> Any:
    return reduce(getitem, keys[:-1], document)


def _holds_the_rest(after: Any, before: Any, keys: Keys) -> bool:
    """Whether the two differ by exactly the value at `keys`."""
    key, deeper = keys[0], keys[1:]
    inner, was = after.pop(key, None), before.pop(key)
    return after == before and (_holds_the_rest(inner or {}, was, deeper) if deeper else inner is None)


def _rewritten(before: str, after: str) -> str:
    if before.count("\n") == before.count("\r\n") > 0:
        after = re.sub(r"\r?\n", "\r\n", after)
    if not _parses(after):
        raise Damaged("its layout cannot be edited safely")
    return after
