"""The fingerprint that is stored with an anchor, for ever: hashes of its code and of its surroundings."""

import base64
import hashlib
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from weakref import WeakKeyDictionary

from memory.graph.files import Groups, folder_of
from memory.graph.fingerprints import Fingerprint
from memory.graph.follow.names import file_name, suffix_of
from memory.graph.follow.snapshots import Code, Shelf, Working
from memory.graph.places import Place, Target
from memory.graph.symbols import Symbol
from memory.graph.tree import WorkingTree

VERSION = 1
FILE, DIRECTORY = "file", "directory"
HASH_CHARACTERS = 4
SIBLINGS_KEPT = 6
DIRECTORY_FILES_KEPT = 16
COPY_SEARCH_FILES = 2000  # A capture cannot wait for more than this many `stat` calls.
NOBODY = "." * 2 * HASH_CHARACTERS  # In `near`: there is no neighbour on this side.
ANYWHERE = "\0"  # In `beside`: the whole project was searched for copies of the file.

_BITS_PER_NAME, _FEWEST_BYTES, _MOST_BYTES, _PROBES = 12, 12, 96, 3
_TEXT_FIELDS = ("kind", "blob", "text", "body", "beside", "near")
_FIELD = re.compile(r"[A-Za-z0-9_.-]{0,1000}")


@dataclass(frozen=True)
class Imprint:
    kind: str  # The symbol's kind, or FILE or DIRECTORY.
    blob: str = ""  # Of the file.
    code: Fingerprint | None = None
    text: str = ""  # A hash of the symbol's very lines, which spares a parse while they stay the same.
    body: str = ""  # `Symbol.body`.
    beside: str = ""  # A Bloom filter of what already existed: the file's short names, or a file's peers.
    near: str = ""  # Name and content hashes: the two neighbours and other siblings, or a directory's files.

    @property
    def is_symbol(self) -> bool:
        return self.kind not in (FILE, DIRECTORY)

    @property
    def marks(self) -> list[str]:
        """The entries of `near`."""
        return [self.near[at : at + len(NOBODY)] for at in range(0, len(self.near), len(NOBODY))]

    def was_beside(self, name: str) -> bool:
        """Sometimes wrongly true, which only ever costs a move."""
        bits = base64.urlsafe_b64decode(self.beside)
        return not bits or all(bits[bit // 8] >> bit % 8 & 1 for bit in _probes(name, len(bits)))

    def to_json(self) -> dict[str, Any]:
        fields = {name: value for name in _TEXT_FIELDS if (value := getattr(self, name))}
        return {"v": VERSION, **fields} | ({"code": self.code.to_json()} if self.code else {})


def read_imprint(data: object) -> Imprint | None:
    """None for anything that `take_fingerprint` did not write."""
    if not isinstance(data, dict) or data.get("v") != VERSION:
        return None
    fields = {name: data.get(name, "") for name in _TEXT_FIELDS}
    if not all(isinstance(value, str) and _FIELD.fullmatch(value) for value in fields.values()):
        return None
    if not fields["kind"] or "." in fields["beside"] or len(fields["beside"]) % 4:
        return None
    try:
        code = None if fields["kind"] == DIRECTORY else Fingerprint.from_json(data.get("code"))
    except ValueError:
        return None
    return Imprint(code=code, **fields)


def take_fingerprint(tree: WorkingTree, target: Target, place: Place) -> dict[str, Any] | None:
    """What to store with an anchor. None for the repository, and for what is not there."""
    today = Working(Shelf(tree.parses), tree)
    imprint = None
    if target == Target.DIRECTORY:
        imprint = _of_directory(today, place.path)
    elif target != Target.REPOSITORY and (file := today.code(Place(place.path))):
        if target == Target.FILE:
            imprint = _of_file(tree, file)
        elif len(found := today.outline(place.path).find(place.name)) == 1:
            imprint = _of_symbol(Code(today, Place(place.path, found[0].name), found[0]))
        elif not found and (
            tree.find(place.path, place.name) or (today.is_unsure(place.path) and today.mentions(place))
        ):
            imprint = _of_file(tree, file)  # A symbol that we cannot parse goes wherever its file goes.
    return imprint.to_json() if imprint else None


def short_hash(text: str, characters: int = HASH_CHARACTERS) -> str:
    return base64.urlsafe_b64encode(_hash(text)).decode()[:characters]


def text_hash(code: Code) -> str:
    return short_hash(code.text, 12)


def mark(name: str, content: str) -> str:
    return short_hash(name) + short_hash(content)


def mark_of(symbol: Symbol | None) -> str:
    return mark(symbol.short_name, symbol.body) if symbol else NOBODY


def spread(paths: list[str], count: int) -> list[str]:
    """An even sample."""
    return paths if len(paths) <= count else [paths[n * len(paths) // count] for n in range(count)]


def _of_symbol(code: Code) -> Imprint | None:
    if not code.fingerprint:
        return None
    own, neighbours = code.symbol, code.neighbours
    others = [symbol for symbol in code.family if symbol != own and symbol not in neighbours]
    others.sort(key=lambda symbol: abs(symbol.line - own.line))
    names = {symbol.short_name for symbol in code.snapshot.outline(code.place.path).symbols}
    near = "".join(map(mark_of, [*neighbours, *others][:SIBLINGS_KEPT]))
    return Imprint(own.kind, code.blob, code.fingerprint, text_hash(code), own.body, _bloom(names), near)


class _Kin:
    """A tree's files with one suffix. An import anchors thousands, and cannot list them anew for each."""

    def __init__(self, tree: WorkingTree, suffix: str) -> None:
        paths = [path for path in tree.files if path.endswith(suffix)]
        self.groups = Groups(paths)
        self.by_size: dict[int, list[str]] = {}
        for path in paths if len(paths) <= COPY_SEARCH_FILES + 1 else ():
            self.by_size.setdefault(_size(tree, path), []).append(path)


_kin: WeakKeyDictionary[WorkingTree, dict[str, _Kin]] = WeakKeyDictionary()


def _of_file(tree: WorkingTree, file: Code) -> Imprint:
    path, suffix = file.place.path, suffix_of(file.place.path)
    known = _kin.setdefault(tree, {})
    kin = known[suffix] = known.get(suffix) or _Kin(tree, suffix)
    peers = {*kin.groups.by_folder.get(folder_of(path), ()), *kin.groups.by_name.get(file_name(path), ())}
    if kin.by_size:
        peers |= {ANYWHERE, *kin.by_size.get(_size(tree, path), ())}
    peers.discard(path)
    return Imprint(FILE, file.blob, file.fingerprint, beside=_bloom(peers))


def _of_directory(today: Working, folder: str) -> Imprint | None:
    paths = sorted(path for path in today.files if path.startswith(f"{folder}/"))
    if not paths:
        return None
    sample = {path.removeprefix(f"{folder}/"): path for path in spread(paths, DIRECTORY_FILES_KEPT)}
    near = "".join(mark(tail, today.source(path).blob) for tail, path in sample.items())
    # The folders that have such files already are not where this one went.
    endings = tuple(f"/{tail}" for tail in sample)
    peers = {
        path.removesuffix(ending)
        for path in today.files
        if path.endswith(endings)
        for ending in endings
        if path.endswith(ending)
    }
    return Imprint(DIRECTORY, beside=_bloom(peers), near=near)


def _size(tree: WorkingTree, path: str) -> int:
    with suppress(OSError):
        return (tree.root / path).lstat().st_size
    return 0


def _bloom(names: Collection[str]) -> str:
    size = min(max(len(names) * _BITS_PER_NAME // 8, _FEWEST_BYTES), _MOST_BYTES)
    size -= size % 3  # So that base64 needs no padding.
    bits, full = 0, (1 << size * 8) - 1
    for name in names:
        bits |= _mask(name, size)
        if bits == full:
            break
    return base64.urlsafe_b64encode(bits.to_bytes(size, "little")).decode()


@lru_cache(maxsize=16_384)
def _mask(name: str, size: int) -> int:
    return sum({1 << bit for bit in _probes(name, size)})


def _probes(name: str, size: int) -> list[int]:
    digest = _hash(name)
    return [int.from_bytes(digest[4 * n : 4 * n + 4]) % (size * 8) for n in range(_PROBES)]


def _hash(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="backslashreplace")).digest()
