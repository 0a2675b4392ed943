"""Making branches merge: the driver, and resolving what was merged without it."""

import sysconfig
from collections.abc import Callable
from pathlib import Path

from memory import limits, system
from memory.errors import SidegraphError, StoreUnavailable
from memory.git import merging as git
from memory.models import Domain, Record, Repository
from memory.recall.conflicts import conflicted_files
from memory.store import encoding, merge_files, standing, writer
from memory.store.events import Actor, EventType
from memory.store.layout import Folder, Key
from memory.store.merge import Merge
from memory.sync import derive, freshness
from memory.sync.writing import Change, writing

# What the driver merges, from the store. git merges the lines of `config.toml` well enough.
_PATTERNS = ("*/*.json", "*/*.jsonl", "*/*.shard", "format", "stamping_live_since", ".git[ia]*")
_FINDER, _FOUND = Actor("", "merge"), "One side of a merge had this verdict."


def register_driver(repository: Repository) -> bool:
    """Have git merge the store's files by meaning in this clone. True if that was not so already."""
    program = Path(sysconfig.get_path("scripts"), "sidegraph")
    try:
        return git.register(repository.store_path, _PATTERNS, program)
    except OSError as error:
        raise SidegraphError(
            f"The merge driver cannot be registered in {error.filename}: {error.strerror}.",
            fix="Make that file writable, and run `sidegraph doctor --fix`.",
        ) from None


def resolve_conflicts(repository: Repository, *, keep: Callable[[str, bytes], None]) -> list[str]:
    """Replace each file that has conflict markers with the merge of its sides, and return their paths.

    `keep` is given each path and its old bytes first. Answers do not change, so what was contested stays so.
    A file whose sides cannot be merged is left alone.
    """
    store, files, opposed = repository.store_path, {}, set()
    with system.locked(store):
        freshness.catch_up(repository, everything=True)
        for path in conflicted_files(repository):
            try:
                merge, old = Merge(), encoding.read_bytes(store / path, limits.PACK_FILE_BYTES)
                files[path] = merge_files.resolved(merge, path, encoding.decode(old))
            except encoding.Damaged:
                continue
            opposed |= merge.opposed
            keep(path, old)
        if not files:
            return []
        try:
            writer.check_writable(store)
            with writing(repository, _FINDER, "Record opposite verdicts") as change:
                for key in sorted(opposed):
                    record_opposite_verdicts(change, key)
            writer.write(store, files)
        except OSError as error:
            raise StoreUnavailable(
                f"The store could not be written: {error.strerror}.", fix="Remove the cause, and try again."
            ) from None
        freshness.catch_up(repository, everything=True)
    return list(files)


def record_opposite_verdicts(change: Change, key: Key) -> list[str]:
    """Give an event to each verdict that only the file's conflict markers hold, and return their ids."""
    rows = Domain.objects if key.folder is Folder.DOMAINS else Record.objects
    digest = rows.filter(pk=change.repository.key(key.id)).values_list("digest", flat=True).first()
    events = derive.events_of(change.repository, [key.id]).get(key.id, ())
    return [
        change.append(EventType.REVIEWED, key.id, by=_FINDER, verdict=verdict, digest=digest, reason=_FOUND)
        for verdict in standing.unrecorded_verdicts(events)
    ]
