"""A checkout's code graph as one answer sees it. Files are parsed when the answer first needs them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from fnmatch import translate
from functools import cached_property
from pathlib import PurePosixPath

from django.db import transaction

from memory import progress, system
from memory.graph import edges
from memory.graph.files import Groups
from memory.graph.graphify import Graphify
from memory.graph.parses import Parses, Source
from memory.graph.places import Place
from memory.graph.tree import WorkingTree
from memory.models import Repository, Term
from memory.store import config
from memory.store.encoding import Json, storable
from memory.sync import listing as listings
from memory.sync import tables
from memory.sync.listing import Listing
from memory.sync.memos import DatabaseCache

# So few unparsed files are simply parsed; among more, a text search picks those that can matter.
PARSED_WITHOUT_ASKING = 150
_FILES_AT_A_TIME = 2000


class _HeldBack(DatabaseCache):
    """Rows that all repositories share stay out of a long transaction, where others would wait for them."""

    def __init__(self) -> None:
        self.entries: dict[str, str] = {}

    def get_many(self, keys: Iterable[str]) -> dict[str, str]:
        keys = set(keys)
        held = {key: self.entries[key] for key in keys if key in self.entries}
        return super().get_many(keys - held.keys()) | held

    def put_many(self, entries: Mapping[str, str]) -> None:
        self.entries.update(entries)


_held_back: ContextVar[_HeldBack | None] = ContextVar("held_back", default=None)


@contextmanager
def advancing() -> Iterator[None]:
    """For the job that mirrors a hosted repository, which alone looks at its files."""
    cache = _HeldBack()
    before = _held_back.set(cache)
    try:
        yield
    finally:
        _held_back.reset(before)
    DatabaseCache().put_many(cache.entries)


def is_at_rest(repository: Repository) -> bool:
    """Whether the rows are taken as they are, with no look at the disk, no lock and no wait."""
    return repository.is_hosted and _held_back.get() is None


class _Lookups:
    """What takes a pass over all of a listing's files."""

    def __init__(self, listing: Listing) -> None:
        self.listing = listing
        self.groups = Groups(listing.blobs.keys())

    @cached_property
    def paths_by_key(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path, key in self.listing.parse_keys.items():
            paths[key].append(path)
        return dict(paths)


_lookups: dict[str, _Lookups] = {}


def _lookups_for(repository: Repository, listing: Listing) -> _Lookups:
    """A process's answers share them until a file changes. A branch has too few files to be worth it."""
    kept = _lookups.get(repository.pk)
    if kept is None or kept.listing is not listing:
        kept = _Lookups(listing)
        if not repository.parent_id:
            if len(_lookups) >= listings.REMEMBERED_REPOSITORIES:
                _lookups.clear()
            _lookups[repository.pk] = kept
    return kept


def policy_of(repository: Repository) -> config.Config:
    return (
        config.Config(**repository.policy) if is_at_rest(repository) else config.load(repository.store_path)
    )


class Code:
    def __init__(
        self, repository: Repository, *, everything: bool = False, paths: Collection[str] = ()
    ) -> None:
        self.repository = repository
        self.cache = _held_back.get() or DatabaseCache()
        self._is_at_rest = is_at_rest(repository)
        self.config = policy_of(repository)
        if self._is_at_rest:
            self.listing, self.is_verified = listings.remembered(repository), True
            has_graphify = repository.tree_marks.get("graphify", system.MISSING) != system.MISSING
        else:
            self.listing, self.is_verified = listings.current(repository, everything=everything, paths=paths)
            has_graphify = listings.graphify_file(repository).is_file()
        self._lookups = _lookups_for(repository, self.listing)
        self.tree = WorkingTree(
            repository.root_path,
            self.listing.blobs.keys(),
            Parses(self.cache),
            blobs=self.listing.blobs,
            groups=self._lookups.groups,
            graphify=Graphify(listings.graphify_file(repository)) if has_graphify else None,
        )

    @property
    def head(self) -> str:
        return str(self.repository.tree_marks.get("head", ""))

    @cached_property
    def _ignored(self) -> re.Pattern[str]:
        return ignored_by(self.config)

    def is_graphed(self, path: str) -> bool:
        return self.tree.parses.handles(path) and not self._ignored.match(path)

    def parsers_changed(self) -> bool:
        """Whether an upgrade of a grammar or a query has outdated the index. One file of each type tells."""
        if self._is_at_rest:
            return False
        return not all(map(self._is_indexed, self.listing.one_of_each_type))

    def _is_indexed(self, path: str) -> bool:
        return self.listing.parse_keys.get(path) == self.tree.parses.key(
            Source(path, self.listing.blobs[path])
        )

    def forget_outdated(self) -> None:
        keys = self.listing.parse_keys
        self._store_keys({path: "" for path in keys if not self._is_indexed(path)})

    def unindexed(self) -> list[str]:
        return [path for path in self.listing.unparsed_sources if not self._ignored.match(path)]

    def index(self, paths: Collection[str], *, parsed: Collection[str] = ()) -> None:
        """Parse these files, and record which names they define and use, unless `parsed` has their keys."""
        if parsed:
            keys = {path: self.tree.parses.key(self.tree.source(path)) for path in paths}
            self._store_keys({path: key for path, key in keys.items() if key in parsed})
            paths = [path for path, key in keys.items() if key not in parsed]
        for keys, terms in parse_terms(self.tree, paths):
            self._store_keys(keys, terms)

    def _store_keys(self, keys: dict[str, str], terms: Sequence[Json] = ()) -> None:
        repository, mine = self.repository, self.listing
        self.listing = replace(mine, parse_keys=_with_keys(mine.parse_keys, keys))
        with system.locked(repository.store_path), transaction.atomic():
            tables.insert(Term, terms)
            # Parsing held no lock, so another process may have seen some of these files change.
            repository.refresh_from_db(fields=["tree_version"])
            latest = listings.remembered(repository)
            same = {path: key for path, key in keys.items() if latest.stamps.get(path) == mine.stamps[path]}
            blobs = latest.blobs | {path: mine.blobs[path] for path in same}
            listings.save(
                repository, replace(latest, blobs=blobs, parse_keys=_with_keys(latest.parse_keys, same)), same
            )

    def files_with(self, terms: Collection[str], words: Collection[str]) -> list[str]:
        """The files that have one of the index's terms. Each such file's text holds one of the words."""
        waiting = [] if self._is_at_rest else self.unindexed()
        if len(waiting) > PARSED_WITHOUT_ASKING:
            needles = {word.lower().encode() if word.isascii() else b"" for word in words}
            waiting = [path for path in waiting if _may_hold(self.tree.read(path), needles)]
        if waiting:
            self.index(waiting)
        keys = {key for (key,) in tables.select(Term, ["parse_key"], "term", map(storable, terms))}
        if self._lookups.listing is not self.listing:
            self._lookups = _Lookups(self.listing)
        found = (path for key in keys for path in self._lookups.paths_by_key.get(key, ()))
        return sorted(filter(self.is_graphed, found))

    def named(self, name: str) -> list[Place]:
        """Every symbol, in any file, that a typed name can mean. Exact names hide looser matches."""
        word = max(
            re.findall(r"\w+", re.split(r"[.:#>]", name.partition("(")[0].rstrip(".:"))[-1]),
            key=len,
            default="",
        )
        paths = self.files_with({edges.defines_term(name)}, {word})
        outlines = self.tree.outlines(paths)
        places = [Place(path, symbol.name) for path in paths for symbol in outlines[path].find(name)]
        if self.tree.graphify:
            places += [place for place in self.tree.graphify.find(name) if place.path in self.tree.files]
        places = list(dict.fromkeys(places))
        typed = name.removesuffix("()")
        return [place for place in places if f".{place.name}".endswith(f".{typed}")] or places

    def files_named(self, name: str) -> list[str]:
        """The files whose path ends in this name."""
        tail = f"/{PurePosixPath(name)}"
        namesakes = self._lookups.groups.by_name.get(tail.rpartition("/")[2], ())
        return sorted(path for path in namesakes if f"/{path}".endswith(tail))


def ignored_by(policy: config.Config) -> re.Pattern[str]:
    patterns = [pattern.strip("/") for pattern in policy.graph_ignore]
    return re.compile(
        "|".join(translate(glob) for text in patterns for glob in (text, f"{text}/*")) or "(?!)"
    )


def parse_terms(tree: WorkingTree, paths: Collection[str]) -> Iterator[tuple[dict[str, str], list[Json]]]:
    """For some files at a time: the key of each one's parse, and their rows for the index."""
    with progress.step("Parsing source files") as report:
        done = 0
        for batch in tables.batches(paths, _FILES_AT_A_TIME):
            outlines = tree.parses.outlines(
                map(tree.source, batch),
                lambda source: tree.read(source.path),
                lambda count, _, base=done: report(base + count, len(paths)),  # type: ignore[misc]
            )
            done += len(batch)
            keys = {source.path: tree.parses.key(source) for source in outlines}
            terms = sorted(
                (storable(term), keys[source.path])
                for source, outline in outlines.items()
                for term in edges.terms(outline)
            )
            yield keys, [{"term": term, "parse_key": key} for term, key in terms]


def _with_keys(known: dict[str, str], keys: dict[str, str]) -> dict[str, str]:
    return {path: key for path, key in (known | keys).items() if key}


def _may_hold(content: bytes, needles: Collection[bytes]) -> bool:
    lowered = content.lower()
    # In UTF-16 the letters of a word are not next to each other.
    return b"\0" in content[:200] or any(needle in lowered for needle in needles)
