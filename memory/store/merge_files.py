"""Merging whole files of the store, and reading one with conflict markers as the merge of its sides."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Generic, NamedTuple, TypeVar

from memory.store import config, conflict_markers, marker, packs, schema, times, toml
from memory.store.encoding import Damaged, Json, has_markers, parse, serialise
from memory.store.layout import PACK_SUFFIXES, Folder, Key
from memory.store.merge import Merge

Value = TypeVar("Value")
Pack = dict[Key, tuple[Any, str]]  # Each object's body and line.

# Markers within markers come from merging a file that was committed with them.
_DEEPEST_MARKERS = 5


class _Format(NamedTuple, Generic[Value]):
    read: Callable[[str], Value]
    merge: Callable[[Value | None, Value, Value, bool], Value]
    write: Callable[[Value], str]


def merged(merge: Merge, path: str, base: str, ours: str, theirs: str) -> str:
    """The text of the file at this path in the store. Any side may hold markers. Raises Damaged."""
    form = _format(merge, path)
    return form.write(_joined(form, conflict_markers.Sides(base, ours, theirs), 0))


def resolved(merge: Merge, path: str, text: str) -> str:
    """A file without its conflict markers. Raises Damaged."""
    if other := conflict_markers.other_file(path.rpartition("/")[2], text):
        raise Damaged(f"git took it for a new name of {other[:60]}, and mixed the two; restore it from git")
    form = _format(merge, path)
    return form.write(_read(form, text, 0))


def _read(form: _Format[Value], text: str, depth: int) -> Value:
    if not has_markers(text):
        return form.read(text)
    if depth >= _DEEPEST_MARKERS:
        raise Damaged("its git conflict markers are nested too deep; resolve the merge by hand")
    return _joined(form, conflict_markers.split(text), depth + 1)


def _joined(form: _Format[Value], sides: conflict_markers.Sides, depth: int) -> Value:
    base = None
    with suppress(Damaged):
        base = _read(form, sides.base, depth) if sides.base.strip() else None
    # A side that is empty has nothing to add, and nothing is ever deleted.
    texts = [text for text in sides[1:] if text.strip()] or [""]
    values = [_read(form, text, depth) for text in texts]
    return form.merge(base, values[0], values[-1], depth > 0)


def _format(merge: Merge, path: str) -> _Format[Any]:
    folder, _, name = path.rpartition("/")
    if folder in tuple(Folder) and name.endswith(".json"):
        return _loose(merge, Key(Folder(folder), name.removesuffix(".json")))
    if folder in PACK_SUFFIXES:
        return _pack(merge, path)
    if path in _SMALL_FILES:
        return _Format(_lines, lambda base, ours, theirs, _: _SMALL_FILES[path](base, ours, theirs), "".join)
    raise Damaged("it is not one of the store's files")


def _loose(merge: Merge, key: Key) -> _Format[Any]:
    def write(value: Any) -> str:
        schema.read(key, value)
        return serialise(value)

    return _Format(
        parse, lambda base, one, other, mixed: merge.objects(key, base, one, other, mixed=mixed), write
    )


def _pack(merge: Merge, path: str) -> _Format[Pack]:
    is_shard = path.startswith("shards/")

    def join(base: Pack | None, ours: Pack, theirs: Pack, _: bool) -> Pack:
        both = {}
        for key in ours.keys() & theirs.keys():
            (mine, my_line), (yours, your_line) = ours[key], theirs[key]
            if mine == yours:
                both[key] = mine, min(my_line, your_line)
            else:
                body = merge.objects(key, (base or {}).get(key, (None,))[0], mine, yours)
                schema.read(key, body)
                both[key] = body, _line(parse(min(my_line, your_line)), body, is_shard)
        return ours | theirs | both

    def read(text: str) -> Pack:
        copies, causes = packs.split(path, text.encode())
        if causes:
            raise Damaged(causes[0])
        pack: Pack = {}
        # git can also merge two lines for one object into a file without markers.
        for key, copy in copies:
            pack |= join(
                None, {key: pack[key]} if key in pack else {}, {key: (copy.open()[1], copy.line)}, False
            )
        return pack

    def write(pack: Pack) -> str:
        # The folders sort as the types of a shard's lines do.
        keys = sorted(pack, key=lambda key: (key.folder if is_shard else "", key.id))
        return "".join(f"{pack[key][1]}\n" for key in keys)

    return _Format(read, join, write)


def _line(like: Json, body: Any, is_shard: bool) -> str:
    if is_shard:
        return packs.line_of(like | {"body": parse(serialise(body))}, in_shard=True)
    return packs.line_of(body | {"record_type": like.get("record_type")}, in_shard=False, sort_keys=True)


def _lines(text: str) -> list[str]:
    return [f"{line.rstrip()}\n" for line in text.rstrip().splitlines()]


def _newest_marker(base: list[str] | None, ours: list[str], theirs: list[str]) -> list[str]:
    shards = {line for line in ours + theirs if line.lower().startswith("shards")}
    if len(shards) > 1:
        raise Damaged("its sides have different numbers of shards; keep one, and that side's shards/")
    return max(ours, theirs, key=lambda side: ([*map(int, re.findall(r"\d{1,9}", "".join(side)))], side))


def _first_time(base: list[str] | None, ours: list[str], theirs: list[str]) -> list[str]:
    try:
        return min(ours, theirs, key=lambda side: (times.read("".join(side).strip()), side))
    except ValueError:
        raise Damaged("it does not hold a time") from None


def _all_rules(base: list[str] | None, ours: list[str], theirs: list[str]) -> list[str]:
    """Their order matters to git, so each side's is kept."""
    first, second = sorted((ours, theirs))
    removed = set(base or ()) - (set(ours) & set(theirs))
    return [line for line in dict.fromkeys(first + second) if line not in removed]


def _same_settings(base: list[str] | None, ours: list[str], theirs: list[str]) -> list[str]:
    """Two releases write different comments. A difference in the policy is for people to settle."""
    try:
        mine, yours = (
            {name: table for name, table in toml.loads("".join(side)).items() if table != {}}
            for side in (ours, theirs)
        )
    except Damaged:
        raise Damaged("a side of its git conflict markers is not valid TOML") from None
    if mine != yours:
        raise Damaged("the sides of its git conflict markers have different settings; keep one")
    return max(ours, theirs, key=lambda side: (len(side), side))


_SMALL_FILES = {
    "format": _newest_marker,
    marker.STAMPING: _first_time,
    ".gitignore": _all_rules,
    ".gitattributes": _all_rules,
    config.FILE: _same_settings,
}
SMALL_FILES = tuple(_SMALL_FILES)
