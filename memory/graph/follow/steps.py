"""One change to the project: what left its place, and what arrived."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property

from memory.graph.follow.evidence import FAINT, NEAR_COPY, RELATED, plain_name, spellings
from memory.graph.follow.imprints import mark_of
from memory.graph.follow.names import last_part
from memory.graph.follow.snapshots import WORD, Code, Snapshot
from memory.graph.places import Place


class Index:
    """Symbols by what can be looked up without reading them."""

    def __init__(self, codes: Iterable[Code]) -> None:
        self.codes = {code.place: code for code in codes}
        self.by_name: defaultdict[str, list[Code]] = defaultdict(list)
        self.by_body: defaultdict[str, list[Code]] = defaultdict(list)
        self.by_container: defaultdict[Place, list[Code]] = defaultdict(list)
        self._words: dict[Place, frozenset[str]] = {}
        for code in self.codes.values():
            self.by_name[plain_name(code.symbol.short_name)].append(code)
            self.by_body[code.symbol.body].append(code)
            self.by_container[code.container].append(code)

    @cached_property
    def by_mark(self) -> dict[str, list[Code]]:
        marks = defaultdict(list)
        for code in self.codes.values():
            marks[mark_of(code.symbol)].append(code)
        return dict(marks)

    def lookalikes(self, name: str, body: str) -> list[Code]:
        return [*self.by_name.get(plain_name(name), ()), *self.by_body.get(body, ())]

    def words(self, code: Code) -> frozenset[str]:
        if code.place not in self._words:
            self._words[code.place] = frozenset(WORD.findall(code.text))
        return self._words[code.place]


class Step:
    def __init__(self, before: Snapshot, after: Snapshot, changed: Collection[str]) -> None:
        self.before = before
        self.after = after
        self.changed = changed

    @cached_property
    def old(self) -> Index:
        """The symbols that are gone, or whose text changed, as they were."""
        return Index(_differing(self.before, self.after, self.changed))

    @cached_property
    def new(self) -> Index:
        """The symbols that are new, or whose text changed, as they are."""
        return Index(_differing(self.after, self.before, self.changed))

    @cached_property
    def standing(self) -> Index:
        """The symbols of the changed files that stayed as they were."""
        return Index(code for code in self.before.symbols(self.changed) if code.place not in self.old.codes)

    @cached_property
    def added_files(self) -> list[str]:
        return [path for path in self.changed if not self.before.has(path)]

    @cached_property
    def removed_files(self) -> list[str]:
        return [path for path in self.changed if not self.after.has(path)]

    def around(self, old: Code) -> "Step":
        """The part of the step that has a namesake or a copy of a symbol, found with little parsing."""
        name = last_part(old.place.name)
        spelling, words = spellings(name), set(WORD.findall(old.text)) - {name}
        plain, body = plain_name(old.symbol.short_name), old.symbol.body

        def may_hold(path: str) -> bool:
            shared = len(words & self.after.words(path))
            return shared >= NEAR_COPY * len(words) or (
                shared >= FAINT * len(words)
                and bool(spelling.search("\n".join(self.after.lines(path)).lower()))
            )

        paths = {old.place.path} | {
            code.place.path
            for code in self.after.symbols(list(filter(may_hold, self._sources)))
            if code.symbol.body == body or plain_name(code.symbol.short_name) == plain
            if len(words.intersection(WORD.findall(code.text))) >= FAINT * len(words)
        }
        return Step(self.before, self.after, [path for path in self._sources if path in paths])

    def around_file(self, path: str) -> "Step":
        """The part of the step that can show where nearly all of a file went, found without parsing."""
        words = self.before.words(path)

        def gained(other: str) -> bool:
            if len(words & self.after.words(other)) < RELATED * len(words):
                return False
            novel = words - self.before.words(other)
            return len(novel & self.after.words(other)) > RELATED * len(novel)

        unrelated = {other for other in self._sources if not gained(other)}
        unrelated.difference_update(self.added_files, self.removed_files)
        return Step(self.before, self.after, [other for other in self.changed if other not in unrelated])

    @cached_property
    def _sources(self) -> list[str]:
        return list(filter(self.after.shelf.parses.handles, self.changed))

    def is_gone(self, place: Place) -> bool:
        return place in self.old.codes and place not in self.new.codes

    def is_new(self, place: Place) -> bool:
        return place in self.new.codes and place not in self.old.codes


def _differing(ours: Snapshot, theirs: Snapshot, paths: Collection[str]) -> Iterable[Code]:
    others = {code.place: code.symbol.body for code in theirs.symbols(paths)}
    return (code for code in ours.symbols(paths) if others.get(code.place) != code.symbol.body)
