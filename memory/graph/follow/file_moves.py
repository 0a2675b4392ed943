"""Where a file went in one step: renamed, moved with its folder, split, or merged into another."""

from collections import Counter, defaultdict
from functools import cached_property
from itertools import pairwise

from memory.graph.files import folder_of
from memory.graph.follow.evidence import CANDIDATES_SHOWN, NEAR_COPY, Verdict, confidence, is_conventional
from memory.graph.follow.imprints import spread
from memory.graph.follow.names import file_name, is_nearer, stem_of, suffix_of
from memory.graph.follow.snapshots import EMPTY_BLOB, WORD, Snapshot
from memory.graph.follow.steps import Step
from memory.graph.places import Place, State

# Shares of the old file's pairs of words that arrived in a candidate.
MOST = 0.55
PART = 0.3
LEAD = 0.15
NAME_BONUS = 0.2
TRIVIAL_PAIRS = 6  # A smaller file is known only by the company it keeps.
FEWEST_NAMES = 3
FILES_READ = 40  # For each file that is followed.
FOLDER_WITNESSES = 8

Pairs = frozenset[tuple[str, str]]


class FileMoves:
    def __init__(self, step: Step) -> None:
        self.step = step
        self._by_content: dict[str, Verdict] = {}
        self._pairs_of: dict[tuple[Snapshot, str], Pairs] = {}

    def verdict(self, path: str) -> Verdict:
        if self.step.after.has(path):
            return self._replaced(path)
        verdict = self._from_content(path)
        if verdict.state != State.MOVED and (heir := self._with_its_folder(path)):
            return Verdict(State.MOVED, Place(heir), "the same name; its folder went there too", 0.9)
        return verdict

    def _replaced(self, path: str) -> Verdict:
        """Another file has taken this one's name. A stub that refers to the moved code keeps its records."""
        verdict = self._from_content(path)
        heir = verdict.place.path
        if verdict.state == State.MOVED and self._arrived(path, heir) >= NEAR_COPY:
            words = {word for pair in self._pairs(self.step.after, path) for word in pair}
            if stem_of(heir) not in {word.strip("_").lower() for word in words}:
                return verdict
        return Verdict(State.LIVE, Place(path))

    def _from_content(self, path: str) -> Verdict:
        if path not in self._by_content:
            self._by_content[path] = self._weigh(path)
        return self._by_content[path]

    def _weigh(self, path: str) -> Verdict:
        blob = self.step.before.source(path).blob
        pairs = self._pairs(self.step.before, path)
        is_binary = blob != EMPTY_BLOB and not self.step.before.lines(path)
        if len(pairs) < TRIVIAL_PAIRS and not is_binary:
            return self._trivial(path, blob)
        scores = {other: self._score(path, other) for other in self._candidates(path, blob)}
        ranked = sorted(
            (other for other in scores if self._arrived(path, other) >= PART),
            key=lambda other: (-scores[other], other),
        )
        free = [other for other in ranked if not self._is_taken(other, path, scores[other])]
        tied = [other for other in free if scores[other] > scores[free[0]] - LEAD]
        tied = [a for a in tied if not any(is_nearer(Place(b), Place(a), Place(path)) for b in tied)]
        if len(tied) == 1 and scores[tied[0]] >= MOST:
            share = self._arrived(path, tied[0])
            same = self.step.after.source(tied[0]).blob == blob
            why = "the same content" if same else f"{share:.0%} of its content went there"
            return Verdict(State.MOVED, Place(tied[0]), why, confidence(0.5 + share / 2, same))
        state = State.AMBIGUOUS if len(tied) > 1 else State.ORPHANED
        return Verdict(state, Place(path), candidates=tuple(map(Place, (free or ranked)[:CANDIDATES_SHOWN])))

    def _trivial(self, path: str, blob: str) -> Verdict:
        copies, originals = self._new_blobs.get(blob, []), self._old_blobs.get(blob, [])
        if blob != EMPTY_BLOB and len(copies) == len(originals) == 1:
            near = folder_of(copies[0]) == folder_of(path) or file_name(copies[0]) == file_name(path)
            if near and not file_name(path).startswith(("__init__.", "index.", "mod.")):
                return Verdict(State.MOVED, Place(copies[0]), "the same content", 0.8)
        return Verdict(State.ORPHANED, Place(path))

    def _candidates(self, path: str, blob: str) -> list[str]:
        if copies := self._new_blobs.get(blob):
            return sorted(copies, key=lambda other: -_kinship(path, other))[:FILES_READ]
        step = self.step
        votes: Counter[str] = Counter()
        for code in step.before.symbols([path]):
            arrivals = step.new.lookalikes(code.symbol.short_name, code.symbol.body)
            homes = {each.place.path for each in arrivals if step.is_new(each.place)}
            votes.update(dict.fromkeys(homes, 1 + 10 // max(len(homes), 1)))
        others = {*votes, *(other for other in step.added_files if _kinship(path, other))} - {path}
        return sorted(others, key=lambda other: (-votes[other] - _kinship(path, other), other))[:FILES_READ]

    def _score(self, path: str, other: str) -> float:
        same = self.step.before.source(path).blob == self.step.after.source(other).blob
        bonus = NAME_BONUS * (same + (stem_of(path) == stem_of(other)))
        same_folder = file_name(folder_of(path)) == file_name(folder_of(other))
        return self._arrived(path, other) + bonus + NAME_BONUS * (same and same_folder)

    def _arrived(self, path: str, other: str) -> float:
        """The share of a file that is in another now, and was not there before."""
        before, after = self.step.before, self.step.after
        if before.source(path).blob == after.source(other).blob:
            return 1.0
        ours = self._pairs(before, path)
        novel = ours - self._pairs(before, other)
        if len(novel) < max(TRIVIAL_PAIRS, PART * len(ours)):
            return 0.0
        share = len(novel & self._pairs(after, other)) / len(novel)
        names = self._names(before, path)
        if len(names) < FEWEST_NAMES:
            return share
        # Names outlast edits, and tell a file from one that merely has the same idioms.
        arrived = names & self._names(after, other) - self._names(before, other)
        return max((share + len(arrived) / len(names)) / 2, share - LEAD)

    def _names(self, snapshot: Snapshot, path: str) -> set[str]:
        symbols = snapshot.outline(path).symbols
        return {symbol.name for symbol in symbols if not is_conventional(symbol.name)}

    def _is_taken(self, other: str, path: str, score: float) -> bool:
        """Whether the candidate is as likely to be some other file that went, with much the same content."""
        step, ours = self.step, self._pairs(self.step.before, path)
        rivals = self._old_blobs.get(step.after.source(other).blob) or sorted(
            step.removed_files, key=lambda rival: (-_kinship(rival, other), rival)
        )
        return any(
            rival != path
            and not is_nearer(Place(path), Place(rival), Place(other))
            and self._score(rival, other) > score - LEAD
            and len(ours & self._pairs(step.before, rival)) >= MOST * len(ours)
            for rival in rivals[:FILES_READ]
        )

    def _with_its_folder(self, path: str) -> str:
        """A file of the same name where most of the files around this one went."""
        folder = folder_of(path)
        prefix = f"{folder}/" if folder else ""
        others = [other for other in self.step.removed_files if other.startswith(prefix) and other != path]
        witnesses = spread(others, FOLDER_WITNESSES)
        homes: Counter[str] = Counter()
        for other in witnesses:
            verdict, tail = self._from_content(other), other.removeprefix(prefix)
            if verdict.state == State.MOVED and f"/{verdict.place.path}".endswith(f"/{tail}"):
                homes[verdict.place.path.removesuffix(tail)] += 1
        for home, count in homes.most_common(1):
            heir = home + file_name(path)
            if 2 * count > homes.total() and self.step.after.has(heir) and not self.step.before.has(heir):
                return heir
        return ""

    @cached_property
    def _new_blobs(self) -> dict[str, list[str]]:
        return _by_blob(self.step.after, self.step)

    @cached_property
    def _old_blobs(self) -> dict[str, list[str]]:
        return _by_blob(self.step.before, self.step)

    def _pairs(self, snapshot: Snapshot, path: str) -> Pairs:
        if (snapshot, path) not in self._pairs_of:
            words = WORD.findall("\n".join(snapshot.lines(path)))
            self._pairs_of[snapshot, path] = frozenset(pairwise(words))
        return self._pairs_of[snapshot, path]


def _by_blob(snapshot: Snapshot, step: Step) -> dict[str, list[str]]:
    paths = defaultdict(list)
    for path in step.changed:
        paths[snapshot.source(path).blob].append(path)
    return dict(paths)


def _kinship(path: str, other: str) -> int:
    """How much two paths have in common, to choose which files are worth reading."""
    same_stem = stem_of(path) == stem_of(other)
    same_folder = file_name(folder_of(path)) == file_name(folder_of(other))
    return 4 * same_stem + 2 * same_folder + (suffix_of(path) == suffix_of(other))
