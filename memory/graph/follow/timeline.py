"""A checkout's past and present, as snapshots and the steps between them."""

import hashlib
import json
from collections.abc import Callable
from functools import cached_property
from typing import Any

from memory.git import history
from memory.git.layout import head_commit
from memory.git.objects import Objects
from memory.graph.cache import Cache, sealed, unsealed
from memory.graph.follow.recognition import Search
from memory.graph.follow.snapshots import Committed, Shelf, Snapshot, Working
from memory.graph.follow.steps import Step
from memory.graph.follow.symbol_moves import SymbolMoves
from memory.graph.follow.version import rules_version
from memory.graph.tree import WorkingTree


class Timeline:
    def __init__(self, tree: WorkingTree, cache: Cache, exclude: str) -> None:
        self.root = tree.root
        self.shelf = Shelf(tree.parses)
        self.today = Working(self.shelf, tree)
        self._cache = cache
        self._exclude = exclude
        self._commits: dict[str, Committed] = {}
        self._steps: dict[tuple[Snapshot, Snapshot], SymbolMoves] = {}
        self._searches: dict[Snapshot, Search] = {}
        self._ancestries: dict[str, history.Ancestry] = {}
        self._remembered: dict[str, Any] = {}
        self._objects: Objects | None = None

    def close(self) -> None:
        if self._objects:
            self._objects.close()

    @property
    def objects(self) -> Objects:
        self._objects = self._objects or Objects(self.root)
        return self._objects

    @cached_property
    def head(self) -> str:
        return head_commit(self.root)

    @cached_property
    def shallow(self) -> frozenset[str]:
        return history.shallow_commits(self.root)

    @cached_property
    def uncommitted(self) -> list[str]:
        """Files that were added or removed since HEAD, and source files that were edited."""
        head, today = self.at(self.head), self.today
        files, handles = set(head.files), self.shelf.parses.handles
        kept = files.intersection(today.files)
        edited = (path for path in kept if handles(path) and head.source(path) != today.source(path))
        return sorted(files.symmetric_difference(today.files).union(edited))

    def find(self, commit: str) -> Committed | None:
        """The commit with this id, if this clone has it."""
        found = self.objects.commit(commit) if commit and self.head else ""
        return self.at(found) if found else None

    def at(self, commit: str) -> Committed:
        if commit not in self._commits:
            self._commits[commit] = Committed(self.shelf, self.objects, commit, self._exclude)
        return self._commits[commit]

    def descent(self, start: str, end: str) -> list[str]:
        """Commits from `start` to `end`, each a child of the last. Empty if there is no such line."""
        return self._ancestries.setdefault(end, history.Ancestry(self.root, end)).route(start)

    def fork(self, one: str, other: str) -> str:
        fork: str = self.remember(["fork", one, other], lambda: history.merge_base(self.root, one, other))
        return fork

    def moves(self, before: Snapshot, after: Snapshot) -> SymbolMoves:
        """The step from a commit to another, or to the working tree."""
        if (before, after) not in self._steps:
            changed = self.objects.changed(before.commit, after.commit or self.head, self._exclude)
            if not after.commit:
                changed = sorted(p for p in {*changed, *self.uncommitted} if before.has(p) or after.has(p))
            self._steps[before, after] = SymbolMoves(Step(before, after, changed))
        return self._steps[before, after]

    def search(self, snapshot: Snapshot) -> Search:
        """All of a commit; of the working tree, what HEAD does not have."""
        if snapshot not in self._searches:
            paths = self.uncommitted if self.head and not snapshot.commit else snapshot.files
            self._searches[snapshot] = Search(snapshot, paths)
        return self._searches[snapshot]

    def remember(self, question: list[Any], work: Callable[[], Any]) -> Any:
        """The JSON that `work` gives, which must depend only on the question and on HEAD's history."""
        key = "follow:" + hashlib.sha256(json.dumps([self._scope, question]).encode()).hexdigest()[:48]
        if key not in self._remembered:
            if not (text := unsealed(self._cache.get_many([key]).get(key, ""))):
                text = json.dumps(work(), separators=(",", ":"))
                self._cache.put_many({key: sealed(text)})
            self._remembered[key] = json.loads(text)
        return self._remembered[key]

    @cached_property
    def _scope(self) -> str:
        parts = [rules_version(), self.head, sorted(self.shallow), self.objects.prefix, self._exclude]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
