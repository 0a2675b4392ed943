"""Editing TOML in place. A whole table is added and removed as lines, which restores the exact bytes."""

import re
import tomllib
from contextlib import suppress
from functools import reduce
from operator import getitem
from typing import Any

from integrity.hosts import paragraphs
from integrity.hosts.draft import newline_of
from integrity.hosts.json_text import Keys
from memory.store.encoding import Damaged, Json


def loads(text: str) -> Json:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise Damaged(f"it is not valid TOML ({error})") from None


def put(text: str | None, keys: Keys, value: Any) -> str:
    import tomlkit  # Not at the top: session start only reads.

    if isinstance(value, dict):
        table = f"[{'.'.join(map(str, keys))}]\n{tomlkit.dumps(value).rstrip()}"
        # It is refused if the table exists already, or its parent is written inline.
        with suppress(Damaged):
            loads(longer := paragraphs.append(text, table))
            return longer
    document = tomlkit.parse(text or "")
    parent: Any = reduce(getitem, keys[:-1], document)
    parent[keys[-1]] = value
    return _rewritten(text or "", document.as_string())


def remove(text: str, keys: Keys) -> str | None:
    """Take out a value that is there. None means that no file is left."""
    import tomlkit

    shorter: str | None = text
    while shorter and (table := _table_pattern(keys).search(shorter)):
        shorter = paragraphs.cut(shorter, *table.span())
    with suppress(Damaged):
        if _holds_the_rest(loads(shorter or ""), loads(text), keys):
            return shorter
    document = tomlkit.parse(text)
    parent: Any = reduce(getitem, keys[:-1], document)
    del parent[keys[-1]]
    return _rewritten(text, document.as_string())


def _table_pattern(keys: Keys) -> re.Pattern[str]:
    """The table or one under it, to its last setting. Comments after that belong to what follows."""
    name = r"[ \t]*\.[ \t]*".join(rf"[\"']?{re.escape(str(key))}[\"']?" for key in keys)
    setting = r"(?:\r?\n[ \t]*(?:#[^\r\n]*)?)*\r?\n[ \t]*[^\s#\[][^\r\n]*"
    return re.compile(rf"^[ \t]*\[[ \t]*{name}[ \t]*[.\]][^\r\n]*(?:{setting})*", re.MULTILINE)


def _holds_the_rest(after: Any, before: Any, keys: Keys) -> bool:
    """Whether the two differ by exactly the value at `keys`."""
    key, *deeper = keys
    inner, was = after.pop(key, None), before.pop(key)
    return after == before and (_holds_the_rest(inner or {}, was, tuple(deeper)) if deeper else inner is None)


def _rewritten(before: str, after: str) -> str:
    if newline_of(before) == "\r\n" and before.count("\n") == before.count("\r\n"):
        after = re.sub(r"\r?\n", "\r\n", after)
    try:
        loads(after)
    except Damaged:
        raise Damaged("its layout cannot be edited safely") from None
    return after
