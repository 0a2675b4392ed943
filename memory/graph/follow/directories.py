"""A directory goes where most of its files went."""

from collections import Counter
from functools import cached_property

from memory.graph.files import folder_of
from memory.graph.follow.imprints import DIRECTORY_FILES_KEPT, HASH_CHARACTERS, Imprint, short_hash, spread
from memory.graph.follow.names import file_name
from memory.graph.follow.snapshots import EMPTY_BLOB, Committed, Snapshot
from memory.graph.follow.trails import Trails
from memory.graph.places import LOST, Location, Move, Place, State
from memory.graph.tree import folders_of

NAMES_ALONE = 4  # With no file unchanged, this many names must agree.


def follow_directory(trails: Trails, start: Committed, folder: str) -> Location:
    votes: Counter[str] = Counter()
    commits: dict[str, str] = {}
    sample = spread(start.under(folder), DIRECTORY_FILES_KEPT)
    for path in sample:
        trail = trails.follow(start.commit, Place(path))
        if trail.state not in LOST and trail.moves:
            home = _home(path.removeprefix(f"{folder}/"), trail.place.path)
            votes[home] += 1
            commits[home] = trail.moves[-1].commit
    # Files that were deleted have no say, but one stray file does not take a directory with it.
    return _count(folder, votes, max(votes.total(), len(sample) // 2), commits)


class Folders:
    """Today's folders, to know one again by its fingerprint."""

    def __init__(self, today: Snapshot) -> None:
        self.today = today

    @cached_property
    def _by_tail(self) -> dict[str, list[tuple[str, str]]]:
        tails: dict[str, list[tuple[str, str]]] = {}
        for path in sorted(self.today.files):
            for folder in folders_of(path):
                tails.setdefault(short_hash(path[len(folder) + 1 :]), []).append((folder, path))
        return tails

    def find(self, folder: str, imprint: Imprint) -> Location:
        votes: Counter[str] = Counter()
        unchanged = set()
        for mark in imprint.marks:
            for home, path in self._by_tail.get(mark[:HASH_CHARACTERS], ()):
                if imprint.was_beside(home):
                    continue
                votes[home] += 1
                blob = self.today.source(path).blob
                if blob != EMPTY_BLOB and short_hash(blob) == mark[HASH_CHARACTERS:]:
                    unchanged.add(home)
        known = {
            home: count
            for home, count in votes.items()
            if home in unchanged or (count >= NAMES_ALONE and file_name(home) == file_name(folder))
        }
        return _count(folder, Counter(known), len(imprint.marks), {})


def _home(tail: str, path: str) -> str:
    """The folder that is to `path` what the old directory was to `tail`."""
    inner, folder = folder_of(tail), folder_of(path)
    return folder.removesuffix(f"/{inner}") if inner else folder


def _count(folder: str, votes: Counter[str], voters: int, commits: dict[str, str]) -> Location:
    ranked = sorted((home for home in votes if home), key=lambda home: (-votes[home], home))
    tied = [home for home in ranked if votes[home] == votes[ranked[0]]]
    if len(tied) == 1 and 2 * votes[tied[0]] > voters:
        home, count = tied[0], votes[tied[0]]
        why = f"{count} of the {voters} files that were checked went there"
        move = Move(
            Place(folder), Place(home), why, round(0.5 + count / voters / 2, 2), commits.get(home, "")
        )
        return Location(State.MOVED, Place(home), False, (move,), volatile=True)
    state = State.AMBIGUOUS if len(tied) > 1 else State.ORPHANED
    return Location(state, Place(folder), False, candidates=tuple(map(Place, ranked)), volatile=True)
