"""Where the memory is, when a file that was asked about has none."""

from typing import NamedTuple

from memory.graph.places import Target
from memory.graph.tree import folders_of
from memory.recall.anchored import AnchoredFiles, fullest_first
from memory.recall.context.gather import Found
from memory.recall.context.structure import Surroundings
from memory.recall.seeds import Reading

MOST_SEEDS, MOST_FILES, MOST_LINKED = 3, 3, 2
# A directory with more than a quarter of all anchored files is near to nothing, unless they are few.
_SHARE, _FEW = 4, 4


class Nearby(NamedTuple):
    path: str
    tie: str
    records: int


def to_bare_files(
    readings: list[Reading], found: Found, surroundings: Surroundings, anchored: AnchoredFiles
) -> dict[str, list[Nearby]]:
    """For the first file seeds that carry no record and have anchored files near them."""
    seeds = dict.fromkeys(
        reading.meant.place
        for reading in readings
        if reading.meant.target is Target.FILE and reading.meant.problem in ("", "file-not-found")
    )
    nearest: dict[str, list[Nearby]] = {}
    folders = _Folders(anchored)
    for seed in seeds:
        if seed.path not in found.remembered and len(nearest) < MOST_SEEDS:
            linked = anchored.among(surroundings.links.get(seed, ()))
            files = [Nearby(path, "linked in the code", linked[path]) for path in fullest_first(linked)]
            files = files[:MOST_LINKED]
            taken = {file.path for file in files}
            files += [file for file in folders.around(seed.path) if file.path not in taken]
            if files:
                nearest[seed.path] = files[:MOST_FILES]
    return nearest


class _Folders:
    def __init__(self, anchored: AnchoredFiles) -> None:
        self._anchored = anchored
        self._known: dict[str, list[Nearby] | None] = {}

    def around(self, path: str) -> list[Nearby]:
        """The anchored files under the nearest directory that has any. The root is no such directory."""
        for folder in folders_of(path):
            if folder not in self._known:
                self._known[folder] = self._under(folder)
            if (files := self._known[folder]) is not None:
                return files
        return []

    def _under(self, folder: str) -> list[Nearby] | None:
        if not (files := self._anchored.count_under(folder)):
            return None
        if files > _FEW and not self._anchored.are_at_least(_SHARE * files):
            return []
        counts = self._anchored.under(folder)
        return [Nearby(path, f"in {folder}/", counts[path]) for path in fullest_first(counts)]
