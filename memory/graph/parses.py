"""Outlines and fingerprints by content: from memory, from the cache, or by parsing."""

import contextlib
import hashlib
import json
import threading
from collections import OrderedDict
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any, NamedTuple

from memory.git.blob_ids import is_blob
from memory.graph.cache import Cache
from memory.graph.fingerprints import Fingerprint
from memory.graph.languages import language_of
from memory.graph.symbols import Outline
from memory.graph.versions import parser_version

BATCH_BYTES = 96 * 1024  # Of source, sent to a worker at once.
PARALLEL_BATCHES = 4  # With fewer, starting workers costs more than it saves.
WRITE_ENTRIES = 500
MEMO_BYTES = 16 * 1024 * 1024  # As encoded; about five times that in memory.


class Source(NamedTuple):
    path: str
    blob: str


Read = Callable[[Source], bytes]
Names = Mapping[Source, Collection[str]]


class Memo:
    """The outlines that this process used last."""

    def __init__(self) -> None:
        self._entries: OrderedDict[str, tuple[Outline, int]] = OrderedDict()
        self._size = 0
        self._lock = threading.Lock()

    def get(self, key: str) -> Outline | None:
        with self._lock:
            if key not in self._entries:
                return None
            self._entries.move_to_end(key)
            return self._entries[key][0]

    def put(self, key: str, outline: Outline, size: int) -> None:
        with self._lock:
            if key not in self._entries:
                self._entries[key] = (outline, size)
                self._size += size
            while self._size > MEMO_BYTES:
                self._size -= self._entries.popitem(last=False)[1][1]


memo = Memo()


class Parses:
    def __init__(self, cache: Cache) -> None:
        self.cache = cache

    def handles(self, path: str) -> bool:
        return bool(language_of(path))

    def key(self, source: Source) -> str:
        language = language_of(source.path)
        return f"{source.blob}:{language}:{parser_version(language)}"

    def outlines(
        self, sources: Iterable[Source], read: Read, progress: Callable[[int, int], None] | None = None
    ) -> dict[Source, Outline]:
        """The outline of each source. `progress` is told how many are parsed, of those that need it."""
        keys = {source: self.key(source) for source in sources}
        known = self.known({key for source, key in keys.items() if self.handles(source.path)})
        wanted = {
            key: source for source, key in keys.items() if key not in known and self.handles(source.path)
        }
        changed: dict[Source, Outline] = {}
        entries: dict[str, str] = {}
        with contextlib.closing(_parse(wanted.values(), read, {})) as results:
            for done, (source, intact, encoded) in enumerate(results, 1):
                key, outline = keys[source], Outline.decode(encoded) if encoded else Outline()
                if intact and encoded:
                    known[key], entries[key] = outline, encoded
                    memo.put(key, outline, len(encoded))
                else:
                    changed[source] = outline
                if entries and (len(entries) >= WRITE_ENTRIES or done == len(wanted)):
                    self.cache.put_many(entries)
                    entries = {}
                if progress:
                    progress(done, len(wanted))
        # Copies of a file that changed under us have not been read yet.
        if copies := [
            s for s, key in keys.items() if key in wanted and key not in known and s not in changed
        ]:
            for source in copies:
                changed |= self.outlines([source], read)
        return {source: changed.get(source) or known.get(key) or Outline() for source, key in keys.items()}

    def known(self, keys: set[str]) -> dict[str, Outline]:
        """By key, the outlines that need no parsing."""
        known = {key: outline for key in keys if (outline := memo.get(key))}
        if missing := sorted(keys - known.keys()):
            for key, encoded in self.cache.get_many(missing).items():
                with contextlib.suppress(ValueError, TypeError):
                    known[key] = Outline.decode(encoded)
                    memo.put(key, known[key], len(encoded))
        return known

    def fingerprints(
        self, source: Source, read: Read, names: Iterable[str] | None = None
    ) -> dict[str, Fingerprint]:
        """Of the named symbols that exist, or of all symbols. The name "" is the whole file, of any type."""
        if names is None:
            keys: dict[str | None, str] = {None: self._fingerprint_key(source, None)}
        else:
            keys = {name: self._fingerprint_key(source, name) for name in names}
        entries = self.cache.get_many(keys.values()) if keys else {}
        found: dict[str, Fingerprint] = {}
        missing = []
        for name, key in keys.items():
            try:
                found |= {n: Fingerprint.from_json(data) for n, data in json.loads(entries[key]).items()}
            except (KeyError, ValueError, AttributeError):
                missing.append(name)
        if not missing:
            return found

        from memory.graph import extract

        content = read(source)
        named = None if names is None else {name for name in missing if name is not None}
        fresh = extract.fingerprints(language_of(source.path), content, named)
        if is_blob(content, source.blob):
            rows = {name: fingerprint.to_json() for name, fingerprint in fresh.items()}
            self.cache.put_many(self._entries(source, missing, rows))
        return found | fresh

    def prime(self, names: Names, read: Read) -> None:
        """Cache these fingerprints, and their files' outlines, with one parse a file and in parallel."""
        keys = {self._fingerprint_key(source, name): source for source in names for name in names[source]}
        cached = self.cache.get_many(keys) if keys else {}
        wanted = {source for key, source in keys.items() if key not in cached and self.handles(source.path)}
        entries: dict[str, str] = {}
        for source, intact, answer in _parse(sorted(wanted), read, names):
            if intact and answer:
                rows, _, entries[self.key(source)] = answer.partition("\n")
                entries |= self._entries(source, names[source], json.loads(rows))
        if entries:
            self.cache.put_many(entries)

    def _entries(self, source: Source, names: Iterable[str | None], rows: dict[str, Any]) -> dict[str, str]:
        groups = {
            name: rows if name is None else {name: rows[name]} if name in rows else {} for name in names
        }
        return {self._fingerprint_key(source, name): json.dumps(group) for name, group in groups.items()}

    def _fingerprint_key(self, source: Source, name: str | None) -> str:
        return "fingerprints:" + hashlib.sha256(ascii((self.key(source), name)).encode()).hexdigest()[:40]


def _batches(
    sources: Iterable[Source], read: Read, names: Names
) -> Iterator[tuple[list[tuple[Source, bool]], list[tuple[str, bytes, list[str]]]]]:
    tags, jobs, size = [], [], 0
    for source in sources:
        content = read(source)
        tags.append((source, is_blob(content, source.blob)))
        jobs.append((language_of(source.path), content, list(names.get(source, ()))))
        size += len(content)
        if size >= BATCH_BYTES:
            yield tags, jobs
            tags, jobs, size = [], [], 0
    if jobs:
        yield tags, jobs


def _parse(
    sources: Iterable[Source], read: Read, names: Names
) -> Generator[tuple[Source, bool, str | None], None, None]:
    """Each source, whether it was read intact, and `extract.answer` unless the parser died."""
    rest = _batches(sources, read, names)
    first = list(islice(rest, PARALLEL_BATCHES))
    if not first:
        return
    results: Iterable[tuple[list[tuple[Source, bool]], Iterable[str | None]]]
    if len(first) == PARALLEL_BATCHES:
        from memory.graph import workers

        results = workers.parse_batches(chain(first, rest), workers.worker_count())
    else:
        from memory.graph import extract

        results = ((tags, [extract.answer(*job) for job in jobs]) for tags, jobs in first)
    for tags, outlines in results:
        for (source, intact), encoded in zip(tags, outlines, strict=True):
            yield source, intact, encoded
