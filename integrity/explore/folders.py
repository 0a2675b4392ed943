"""For each folder, how much its files change and how much memory they have."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from memory.graph.tree import folders_of
from memory.store.encoding import Json

MOST_NEGLECTED = 8
_WELL_KNOWN = 3  # Records.
# Change logs and lock files are the busiest of all, and would drown the code. What is not listed is code.
_NOT_CODE = (
    *(
        "adoc",
        "md",
        "pdf",
        "rst",
        "txt",
        "gif",
        "ico",
        "jpeg",
        "jpg",
        "png",
        "svg",
        "csv",
        "mo",
        "po",
        "snap",
    ),
    *("cfg", "ini", "json", "lock", "mod", "sum", "toml", "xml", "yaml", "yml"),
)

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
    has_code: bool

    def size(self, by_changes: bool) -> int:
        return self.changes if by_changes else self.files

    def level(self, by_changes: bool) -> str:
        """One record must not hide that the rest of a large folder has none."""
        if not self.records:
            return "bare" if self.has_code else "other"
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
        entry = _file(path, changes.get(path, 0), len(in_force.get(path, ())), len(proposed.get(path, ())))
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


def _file(path: str, changes: int, records: int, proposals: int) -> Entry:
    name = path.rpartition("/")[2]
    is_code = not (name.startswith(".") or name.isupper() or name.rpartition(".")[2].lower() in _NOT_CODE)
    bare = int(not records)
    return Entry(path, False, 1, changes, bare, changes * bare, records, proposals, is_code)


def _total(folder: str, tally: _Tally) -> Entry:
    return Entry(
        folder,
        is_folder=True,
        files=len(tally.files),
        changes=sum(entry.changes for entry in tally.files),
        bare_files=sum(entry.bare_files for entry in tally.files),
        bare_changes=sum(entry.bare_changes for entry in tally.files),
        records=len(tally.records),
        proposals=len(tally.proposals),
        has_code=any(entry.has_code for entry in tally.files),
    )


def _listing(folder: str, tallies: dict[str, _Tally], totals: dict[str, Entry], in_force: Keys) -> Json:
    tally = tallies[folder]
    entries = [
        entry or totals[path]._replace(path=_through(path, tallies)) for path, entry in tally.children.items()
    ]
    neglected = sorted(
        (entry for entry in tally.files if entry.bare_changes and entry.has_code), key=_busiest_first
    )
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
