"""Knowing code again from its stored fingerprint alone, when no commit has it."""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property

from memory.graph.files import folder_of
from memory.graph.follow import evidence as rules
from memory.graph.follow.evidence import Evidence, Verdict, likeness, plain_name, size_of
from memory.graph.follow.imprints import ANYWHERE, HASH_CHARACTERS, NOBODY, Imprint, mark_of
from memory.graph.follow.names import file_name, last_part, stem_of, suffix_of
from memory.graph.follow.snapshots import EMPTY_BLOB, Code, Snapshot, load_fingerprints
from memory.graph.follow.steps import Index
from memory.graph.places import Place, State
from memory.graph.symbols import Symbol

NAMESAKES_WEIGHED = 40
FILES_WEIGHED = 40


class Search:
    """The files of a snapshot in which to look."""

    def __init__(self, snapshot: Snapshot, paths: Collection[str]) -> None:
        self.snapshot = snapshot
        self.paths = sorted(path for path in paths if snapshot.has(path))

    @cached_property
    def index(self) -> Index:
        return Index(self.snapshot.symbols(self.paths))

    @cached_property
    def by_suffix(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in self.paths:
            paths[suffix_of(path)].append(path)
        return dict(paths)


class Wanted:
    """A symbol as it was captured. `earlier` is a commit from before, which lacks that very code."""

    def __init__(
        self, place: Place, imprint: Imprint, lookalikes: Collection[Place] | None, earlier: Snapshot | None
    ) -> None:
        self.place = place
        self.imprint = imprint
        self.lookalikes = lookalikes
        self.earlier = earlier
        self.name = last_part(place.name)
        self.container = Place(place.path, place.name.partition("(")[0].rpartition(".")[0])

    def find(self, search: Search) -> Verdict:
        snapshot, index = search.snapshot, search.index
        candidates = index.lookalikes(self.name, self.imprint.body)
        candidates.sort(key=lambda code: (code.symbol.body != self.imprint.body, -self._company(code)))
        candidates = candidates[:NAMESAKES_WEIGHED]
        for home in [self.container, *self._homes(search)]:
            candidates += index.by_container.get(home, ())
        fresh = {code.place: code for code in candidates if self._is_new(code)}
        load_fingerprints(fresh.values())
        weighed = [self._evidence(code) for code in fresh.values()]
        accepted = [each for each in weighed if each.is_enough and self._is_safe(each, fresh[each.place])]
        occupant = snapshot.code(self.place)
        if not occupant:
            return rules.decide(self.place, filter(self._is_a_newcomer, accepted), weighed)
        remaining = likeness(self.imprint.code, occupant.fingerprint)
        swapped = self._was_a_sibling(occupant)
        displacing = [
            each for each in accepted if rules.displaces(each, occupant, remaining, swapped=swapped)
        ]
        verdict = rules.decide(self.place, displacing, [])
        return verdict if verdict.state == State.MOVED else Verdict(State.LIVE, self.place)

    def _homes(self, search: Search) -> list[Place]:
        """Where the siblings are now, if the container has gone."""
        if search.snapshot.code(self.container):
            return []
        marks = set(self.imprint.marks) - {NOBODY}
        return sorted({code.container for mark in marks for code in search.index.by_mark.get(mark, ())})

    def _is_new(self, code: Code) -> bool:
        """Whether this cannot have existed beside the original, as far as can be told."""
        if code.place == self.place or code.place in (self.lookalikes or ()):
            return False
        if not rules.same_family(self.imprint.kind, code.symbol.kind):
            return False
        is_copy = code.symbol.body == self.imprint.body
        if (is_copy or last_part(code.place.name) == self.name) and self.lookalikes is not None:
            return True
        if self.earlier and self.earlier.code(code.place):
            return False
        if last_part(code.place.name) == self.name:
            return bool(self.earlier) or self._is_carried(code)
        if self.imprint.was_beside(code.symbol.short_name):
            return False
        return code.container == self.container or self._is_carried(code) or (is_copy and bool(self.earlier))

    def _evidence(self, code: Code) -> Evidence:
        symbol, stayed = code.symbol, code.container == self.container
        same_name = plain_name(symbol.short_name) == plain_name(self.name)
        company = not stayed and self._company(code) > 0
        namesakes = [place for place in self.lookalikes or () if last_part(place.name) == self.name]
        crowd = len(namesakes) > 1 if same_name else len(namesakes) < len(self.lookalikes or ())
        alike = (
            rules.EXACT if symbol.body == self.imprint.body else likeness(self.imprint.code, code.fingerprint)
        )
        sides = zip(self.imprint.marks, map(mark_of, code.neighbours), strict=False)
        return Evidence(
            code.place,
            alike,
            min(size_of(self.imprint.code), size_of(code.fingerprint)),
            self.imprint.kind,
            same_name=same_name,
            similar_name=rules.are_similar_names(self.name, symbol.short_name),
            common=crowd or self.lookalikes is None or (same_name and rules.is_conventional(self.name)),
            stayed=stayed,
            carried=self._is_carried(code),
            same_owner=stayed or (bool(symbol.parent) and symbol.parent == self.container.name),
            company=company,
            neighbours=sum(_overlap(*side) for side in sides) if stayed or company else 0,
        )

    def _is_safe(self, evidence: Evidence, code: Code) -> bool:
        """Whether nothing else that has gone could as well have become this."""
        if evidence.likeness < rules.EXACT and not evidence.same_name:
            # Nothing is known of the siblings' code, but each had a position of its own.
            return evidence.neighbours == 2 and not self._was_a_sibling(code)
        gone = [place for place in self.lookalikes or () if not code.snapshot.code(place)]
        return all(self._outranks(rival, evidence) for rival in gone)

    def _is_a_newcomer(self, evidence: Evidence) -> bool:
        """A near copy in the same file may since have been edited into an exact one."""
        if evidence.same_name or evidence.place.path != self.place.path or evidence.neighbours == 2:
            return True
        return not self.imprint.was_beside(last_part(evidence.place.name))

    def _outranks(self, rival: Place, evidence: Evidence) -> bool:
        ours, theirs = _agreement(self.place, evidence.place), _agreement(rival, evidence.place)
        if ours == theirs:
            return (evidence.carried and rival.path != self.place.path) or evidence.neighbours == 2
        if not evidence.same_name and last_part(rival.name) == self.name and not evidence.stayed:
            return evidence.company
        return ours > theirs

    def _company(self, code: Code) -> int:
        """How many of the old siblings have left for the candidate's container."""
        left_behind = {mark_of(each)[:HASH_CHARACTERS] for each in self._family_at_home(code.snapshot)}
        marks = {mark for mark in self.imprint.marks if mark[:HASH_CHARACTERS] not in left_behind}
        names = {mark[:HASH_CHARACTERS] for mark in marks}
        family = [
            mark_of(each)
            for each in code.family
            if each != code.symbol and not rules.is_conventional(each.short_name)
        ]
        unchanged = sum(mark in marks for mark in family)
        # Classes with one interface have the same names: these count only in a class of the same name.
        same_owner = code.symbol.parent == self.container.name
        named = sum(mark[:HASH_CHARACTERS] in names for mark in family) if same_owner else 0
        return max(unchanged, named if named > 1 else 0)

    def _family_at_home(self, snapshot: Snapshot) -> list[Symbol]:
        symbols = snapshot.outline(self.place.path).symbols
        return [symbol for symbol in symbols if symbol.parent == self.container.name]

    def _is_carried(self, code: Code) -> bool:
        if code.container == self.container or code.snapshot.code(self.container):
            return False
        if code.blob == self.imprint.blob and code.symbol.parent == self.container.name:
            return True
        siblings = len(set(self.imprint.marks) - {NOBODY})
        return self._company(code) >= max(min(siblings, 2), 1)

    def _was_a_sibling(self, code: Code) -> bool:
        body = mark_of(code.symbol)[HASH_CHARACTERS:]
        return any(mark[HASH_CHARACTERS:] == body for mark in self.imprint.marks)


def find_file(path: str, imprint: Imprint, search: Search, earlier: Snapshot | None) -> Verdict:
    snapshot, size = search.snapshot, size_of(imprint.code)
    if snapshot.has(path):
        return Verdict(State.LIVE, Place(path))
    copies, peers = [], []
    for other in search.by_suffix.get(suffix_of(path), ()):
        is_peer = file_name(other) == file_name(path) or folder_of(other) == folder_of(path)
        is_copy = snapshot.source(other).blob == imprint.blob != EMPTY_BLOB
        if not (is_peer or is_copy) or imprint.was_beside(other) or (earlier and earlier.has(other)):
            continue
        if is_copy and (is_peer or earlier or imprint.was_beside(ANYWHERE)):
            copies.append(other)
        elif is_peer and size >= rules.SUBSTANTIAL:
            peers.append(other)
    weighed = [
        Evidence(
            Place(other),
            rules.EXACT if copies else likeness(imprint.code, snapshot.fingerprints(other, [""])[""]),
            size or rules.SUBSTANTIAL,  # A binary file has no words.
            imprint.kind,
            same_name=file_name(other) == file_name(path),
            stayed=folder_of(other) == folder_of(path),
        )
        for other in (copies or peers)[:FILES_WEIGHED]
    ]
    return rules.decide(Place(path), [each for each in weighed if each.is_enough], weighed)


def _overlap(mark: str, other: str) -> bool:
    """The same name, or the same body."""
    return (
        mark[:HASH_CHARACTERS] == other[:HASH_CHARACTERS] or mark[HASH_CHARACTERS:] == other[HASH_CHARACTERS:]
    )


def _agreement(old: Place, new: Place) -> tuple[bool, bool, bool]:
    """What two places have in common, the weightiest first."""
    same_file = stem_of(old.path) == stem_of(new.path)
    same_owner = old.name.rpartition(".")[0] == new.name.rpartition(".")[0]
    return last_part(old.name) == last_part(new.name), same_owner, same_file
