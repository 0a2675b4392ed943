"""The two sides of a range of commits, beside the checkout whose records are asked about."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from memory.errors import InvalidInput
from memory.git import ranges
from memory.git.objects import Objects
from memory.graph.comparison import CommitTree, Comparison
from memory.graph.follow.snapshots import Committed, Shelf, Working
from memory.graph.tree import WorkingTree
from memory.models import Repository
from memory.recall.impact.baseline import Baseline
from memory.store.encoding import storable
from memory.sync import freshness
from memory.sync.code import Code


@dataclass(frozen=True)
class Scene:
    code: Code
    range: ranges.Range
    objects: Objects
    base: WorkingTree
    head: WorkingTree
    comparison: Comparison
    baseline: Baseline

    @property
    def repository(self) -> Repository:
        return self.code.repository

    def at(self, commit: str) -> Committed | None:
        """None if this clone lacks the commit."""
        found = self.objects.commit(commit)
        shelf = self.comparison.before.shelf
        return Committed(shelf, self.objects, found, self.repository.store_prefix) if found else None


@contextmanager
def opened(repository: Repository, typed: str) -> Iterator[Scene]:
    if repository.parent_id:
        raise InvalidInput(
            "A branch on the site has only its own records.",
            fix="Ask its repository, with a range such as main...BRANCH.",
        )
    if repository.is_hosted and not typed.strip():
        raise InvalidInput(
            "A hosted repository has no edits of its own.", fix="Give a range, such as main...BRANCH."
        )
    code = freshness.fresh(repository, everything=True)
    root, store = repository.root_path, repository.store_prefix
    span = ranges.read(root, typed)
    if repository.is_hosted and not span.head:
        span = span._replace(head=repository.commit)
    with closing(Objects(root)) as objects:
        shelf = Shelf(code.tree.parses)
        before = Committed(shelf, objects, span.base, store)
        after = Committed(shelf, objects, span.head, store) if span.head else None
        paths = (
            objects.changed(span.base, span.head, store)
            if after
            else ranges.edited_since(root, span.base, store)
        )
        comparison = Comparison(
            before, after or Working(shelf, code.tree), [path for path in paths if storable(path) == path]
        )
        head = CommitTree(code.tree, after) if after else code.tree
        baseline = Baseline(repository, objects, span.base)
        yield Scene(code, span, objects, CommitTree(code.tree, before), head, comparison, baseline)
