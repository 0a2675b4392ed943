"""Parsing the source files on the other cores while a first sync reads the store on this one."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

from memory.graph import grammars
from memory.graph.cache import MemoryCache
from memory.graph.parses import Parses, Source
from memory.models import Repository
from memory.store.layout import PACK_SUFFIXES, Folder
from memory.sync.code import Code
from memory.sync.tables import batches

# Their parses wait in memory until the sync ends. The rest are parsed after it.
_MOST_FILES = 5000
_AT_A_TIME = 500


@contextmanager
def parsing_meanwhile(repository: Repository) -> Iterator[None]:
    """The thread touches no database: its parses are stored when the block has ended."""
    has_records = any((repository.store_path / name).is_dir() for name in (Folder.DECISIONS, *PACK_SUFFIXES))
    if repository.store_marks or not has_records:
        yield
        return
    code, cache, stopped = Code(repository), MemoryCache(), Event()
    paths = code.unindexed()[:_MOST_FILES]
    grammars.require_for(paths)
    sources = {code.tree.parses.key(source): source for source in map(code.tree.source, paths)}
    known = code.tree.parses.known(set(sources))

    def parse(wanted: list[Source]) -> None:
        for batch in batches(wanted, _AT_A_TIME):
            if not stopped.is_set():
                Parses(cache).outlines(batch, lambda source: code.tree.read(source.path))

    with ThreadPoolExecutor(1) as thread:
        parsing = thread.submit(parse, [source for key, source in sources.items() if key not in known])
        try:
            yield
            parsing.result()
        finally:
            stopped.set()
    code.cache.put_many(cache.entries)
