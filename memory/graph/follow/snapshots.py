"""The project's files at one moment: a commit, or the working tree."""

import re
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from memory import limits
from memory.git.blob_ids import blob_id
from memory.git.objects import LINK, Objects
from memory.graph.content import as_utf8
from memory.graph.files import folder_of
from memory.graph.fingerprints import Fingerprint, covering
from memory.graph.follow.names import file_name, last_part
from memory.graph.parses import Parses, Source
from memory.graph.places import Place
from memory.graph.symbols import Outline, Symbol
from memory.graph.tree import WorkingTree

EMPTY_BLOB = blob_id(b"")
WORD = re.compile(r"\w+")
# Each request for fingerprints parses the file. After this many, taking all of them is cheaper.
SEPARATE_REQUESTS = 3


class Shelf:
    """What has been worked out from file contents, shared by the snapshots that have the same file."""

    def __init__(self, parses: Parses) -> None:
        self.parses = parses
        self.outlines: dict[Source, Outline] = {}
        self.lines: dict[Source, list[str]] = {}
        self.words: dict[Source, frozenset[str]] = {}
        self.fingerprints: defaultdict[Source, dict[str, Fingerprint | None]] = defaultdict(dict)
        self.requests: Counter[Source] = Counter()

    def load(self, files: Iterable[tuple["Snapshot", str]]) -> None:
        """Outline many files at once."""
        wanted = {
            source: snapshot
            for snapshot, path in files
            if (source := snapshot.source(path)).blob and source not in self.outlines
        }
        if wanted:
            self.outlines |= self.parses.outlines(wanted, lambda source: wanted[source].read(source.path))

    def prime(self, symbols: Iterable[tuple["Snapshot", Place]]) -> None:
        """Fingerprint many symbols at once, in files that need not be outlined yet."""
        names: defaultdict[Source, set[str]] = defaultdict(set)
        holders = {}
        for snapshot, place in symbols:
            if (source := snapshot.source(place.path)).blob:
                names[source].add(place.name)
                holders[source] = snapshot
        self.parses.prime(names, lambda source: holders[source].read(source.path))


class Snapshot(ABC):
    commit = ""  # Empty for the working tree.

    def __init__(self, shelf: Shelf) -> None:
        self.shelf = shelf

    @property
    @abstractmethod
    def files(self) -> Collection[str]: ...

    @abstractmethod
    def has(self, path: str) -> bool: ...

    @abstractmethod
    def source(self, path: str) -> Source:
        """Its blob is empty if there is no such file."""

    @abstractmethod
    def read(self, path: str) -> bytes:
        """Cut just past the parse limit."""

    @abstractmethod
    def chunks(self, path: str) -> Iterable[bytes]:
        """All of a large file."""

    def is_large(self, path: str) -> bool:
        return len(self.read(path)) > limits.SOURCE_BYTES

    def beside(self, path: str) -> list[str]:
        """The other files in a file's folder."""
        return sorted(other for other in self.files if folder_of(other) == folder_of(path) and other != path)

    def outline(self, path: str) -> Outline:
        source = self.source(path)
        if source not in self.shelf.outlines:
            self.shelf.load([(self, path)])
        return self.shelf.outlines.get(source) or Outline()

    def code(self, place: Place) -> "Code | None":
        """The symbol or file at a place."""
        if not place.name:
            return Code(self, place, _WHOLE_FILE) if self.has(place.path) else None
        symbol = self.outline(place.path).get(place.name)
        return Code(self, place, symbol) if symbol else None

    def symbols(self, paths: Collection[str]) -> Iterator["Code"]:
        paths = [path for path in paths if self.shelf.parses.handles(path)]
        self.shelf.load((self, path) for path in paths)
        for path in paths:
            for symbol in self.outline(path).symbols:
                yield Code(self, Place(path, symbol.name), symbol)

    def lines(self, path: str) -> list[str]:
        """None at all for a binary file."""
        source = self.source(path)
        if source not in self.shelf.lines:
            text = as_utf8(self.read(path)) if source.blob else None
            self.shelf.lines[source] = text.decode().split("\n") if text else []
        return self.shelf.lines[source]

    def words(self, path: str) -> frozenset[str]:
        source = self.source(path)
        if source not in self.shelf.words:
            # Most of a file repeats, so each piece is searched once.
            pieces = set(" ".join(self.lines(path)).split())
            self.shelf.words[source] = frozenset(WORD.findall(" ".join(pieces)))
        return self.shelf.words[source]

    def fingerprints(self, path: str, names: Collection[str]) -> dict[str, Fingerprint | None]:
        """At least those that are named."""
        source, parses = self.source(path), self.shelf.parses
        known = self.shelf.fingerprints[source]
        if any(name and name not in known for name in names):
            self.shelf.requests[source] += 1
            if self.shelf.requests[source] == SEPARATE_REQUESTS + 1:
                known |= parses.fingerprints(source, lambda _: self.read(path))
        if missing := [name for name in names if name not in known]:
            known |= dict.fromkeys(missing) | parses.fingerprints(source, lambda _: self.read(path), missing)
            if "" in missing and (start := known[""]) and self.is_large(path):
                known[""] = covering(start, self.chunks(path))
        return known

    def is_unsure(self, path: str) -> bool:
        """Whether the file may have symbols that its outline lacks."""
        outline = self.outline(path)
        return self.has(path) and (outline.has_errors or not outline.language)

    def mentions(self, place: Place) -> bool:
        """Whether the file has the name, or its last part, as a whole word."""
        text = "\n".join(self.lines(place.path))
        names = {place.name, last_part(place.name)} - {""}
        return any(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text) for name in names)


class Committed(Snapshot):
    def __init__(self, shelf: Shelf, objects: Objects, commit: str, exclude: str) -> None:
        super().__init__(shelf)
        self.commit = commit
        self._objects = objects
        self._exclude = exclude
        self._sources: dict[str, Source] = {}

    @cached_property
    def files(self) -> Collection[str]:
        entries = self._objects.files(self.commit, exclude=self._exclude)
        for path, entry in entries.items():
            self._sources[path] = Source(path, EMPTY_BLOB if entry.mode == LINK else entry.id)
        return entries.keys()

    def beside(self, path: str) -> list[str]:
        entries = self._objects.children(self.commit, folder_of(path))
        paths = (
            path.removesuffix(file_name(path)) + name for name, entry in entries.items() if entry.is_file
        )
        return sorted(other for other in paths if other != path)

    def under(self, folder: str) -> list[str]:
        return sorted(self._objects.files(self.commit, folder, self._exclude))

    def has(self, path: str) -> bool:
        return bool(self.source(path).blob)

    def source(self, path: str) -> Source:
        if path not in self._sources:
            entry = self._objects.entry(self.commit, path)
            # The working tree reads a link as empty.
            blob = "" if not entry or not entry.is_file else EMPTY_BLOB if entry.mode == LINK else entry.id
            self._sources[path] = Source(path, blob)
        return self._sources[path]

    def read(self, path: str) -> bytes:
        blob = self.source(path).blob
        return b"" if blob in ("", EMPTY_BLOB) else self._objects.blob(blob, limits.SOURCE_BYTES + 1)

    def chunks(self, path: str) -> Iterable[bytes]:
        return [self._objects.blob(self.source(path).blob)]


class Working(Snapshot):
    def __init__(self, shelf: Shelf, tree: WorkingTree) -> None:
        super().__init__(shelf)
        self._tree = tree

    @property
    def files(self) -> Collection[str]:
        return self._tree.files

    def has(self, path: str) -> bool:
        return path in self._tree.files

    def source(self, path: str) -> Source:
        return self._tree.source(path) if self.has(path) else Source(path, "")

    def read(self, path: str) -> bytes:
        return self._tree.read(path)

    def chunks(self, path: str) -> Iterable[bytes]:
        return self._tree.chunks(path)


_WHOLE_FILE = Symbol("", "file", "", (), "")


class Code(NamedTuple):
    """A symbol, or a whole file, in one snapshot."""

    snapshot: Snapshot
    place: Place
    symbol: Symbol

    @property
    def blob(self) -> str:
        return self.snapshot.source(self.place.path).blob

    @property
    def fingerprint(self) -> Fingerprint | None:
        return self.snapshot.fingerprints(self.place.path, [self.place.name])[self.place.name]

    @property
    def lines(self) -> list[str]:
        lines = self.snapshot.lines(self.place.path)
        if not self.place.name:
            return lines
        return [line for first, last in self.symbol.spans for line in lines[first - 1 : last]]

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    @property
    def container(self) -> Place:
        """The symbol around this one, or else its file."""
        return Place(self.place.path, self.symbol.parent)

    @property
    def family(self) -> list[Symbol]:
        """The symbols in the same container, this one included, in order."""
        symbols = self.snapshot.outline(self.place.path).symbols
        return [symbol for symbol in symbols if symbol.parent == self.symbol.parent]

    @property
    def neighbours(self) -> tuple[Symbol | None, Symbol | None]:
        family = self.family
        index = next((n for n, symbol in enumerate(family) if symbol.name == self.symbol.name), None)
        if index is None:
            return None, None
        return family[index - 1] if index else None, family[index + 1] if index + 1 < len(family) else None


def load_fingerprints(codes: Iterable[Code]) -> None:
    """Take many fingerprints with one parse for each file."""
    names = defaultdict(list)
    for code in codes:
        names[code.snapshot, code.place.path].append(code.place.name)
    for (snapshot, path), wanted in names.items():
        snapshot.fingerprints(path, wanted)
