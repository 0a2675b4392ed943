"""For each folder, how much its files change and how much memory they have."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from memory.graph.tree import folders_of
from memory.store.encoding import Json

MOST_NEGLECTED = 8
_WELL_KNOWN = 3  # Records.

Keys = Mapping[str, set[str]]


class Entry(NamedTuple):
    """A file, or a folder with all that is under it. A file is bare if no record in force is on it."""

    path: str
    is_folder: bool
    files: int
    changes: int
    bare_files: int
    bare_changes: int
    records: int
    proposals: int

    def size(self, by_changes: bool) -> int:
        return self.changes if by_changes else self.files

    def level(self, by_changes: bool) -> str:
        """One record must not hide that the rest of a large folder has none."""
        if not self.records:
            return "bare"
        if 2 * (self.bare_changes if by_changes else self.bare_files) > self.size(by_changes):
            return "thin"
        return "rich" if self.records >= _WELL_KNOWN else "some"


@dataclass
class _Tally:
    files: list[Entry] = field(default_factory=list)  # At any depth.
    children: dict[str, Entry | None] = field(default_factory=dict)  # None for a folder.
    records: set[str] = field(default_factory=set)
    proposals: set[str] = field(default_factory=set)


def listings(
    files: Collection[str], changes: Mapping[str, int], in_force: Keys, proposed: Keys
) -> dict[str, Json]:
    """By folder; the root is ""."""
    tallies: dict[str, _Tally] = defaultdict(_Tally, {"": _Tally()})
    for path in files:
        count, records, is_bare = changes.get(path, 0), len(in_force.get(path, ())), not in_force.get(path)
        entry = Entry(path, False, 1, count, is_bare, count * is_bare, records, len(proposed.get(path, ())))
        child = path
        for folder in (*folders_of(path), ""):
            tallies[folder].files.append(entry)
            tallies[folder].children[child] = entry if child == path else None
            child = folder
    for keys, name in ((in_force, "records"), (proposed, "proposals")):
        for path in keys:
            for folder in tallies.keys() & {path, *folders_of(path), ""}:
                getattr(tallies[folder], name).update(keys[path])
    totals = {folder: _total(folder, tally) for folder, tally in tallies.items()}
    return {folder: _listing(folder, tallies, totals, in_force) for folder in tallies}


def _total(folder: str, tally: _Tally) -> Entry:
    files = tally.files
    bare = [entry.changes for entry in files if entry.bare_files]
    changes = sum(entry.changes for entry in files)
    return Entry(
        folder, True, len(files), changes, len(bare), sum(bare), len(tally.records), len(tally.proposals)
    )


def _listing(folder: str, tallies: dict[str, _Tally], totals: dict[str, Entry], in_force: Keys) -> Json:
    tally = tallies[folder]
    entries = [
        entry or totals[path]._replace(path=_through(path, tallies)) for path, entry in tally.children.items()
    ]
    neglected = sorted((entry for entry in tally.files if entry.bare_changes), key=_busiest_first)
    around = (in_force.get(path, ()) for path in (folder, *folders_of(folder), "."))
    return {
        "total": totals[folder],
        "entries": sorted(entries, key=_busiest_first),
        "neglected": neglected[:MOST_NEGLECTED],
        "more_neglected": max(0, len(neglected) - MOST_NEGLECTED),
        "inherited": len(set[str]().union(*around)),
    }


def _through(folder: str, tallies: dict[str, _Tally]) -> str:
    """Folders that hold only one other folder, as in src/main/java, are one step."""
    while len(children := tallies[folder].children) == 1 and None in children.values():
        (folder,) = children
    return folder


def _busiest_first(entry: Entry) -> tuple[int, int, str]:
    return -entry.changes, -entry.files, entry.path
