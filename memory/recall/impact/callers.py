"""The constraints on the code that calls, or extends, what a change alters or deletes."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from memory.graph import edges
from memory.graph.comparison import Change, Comparison, Fate, is_same
from memory.graph.edges import Edge, Edges
from memory.graph.follow.snapshots import WORD, Code, Snapshot
from memory.graph.links import runs_with_its_owner
from memory.graph.places import Place
from memory.graph.tree import WorkingTree
from memory.models import Record
from memory.recall.impact.scene import Scene
from memory.recall.impact.touched import Ties

_KIND = "constraint"


class Call(NamedTuple):
    on: Place  # The constraint's anchor: the caller, or what encloses it.
    edge: Edge
    change: Change


def on_callers(scene: Scene, ties: Ties) -> dict[Record, list[Call]]:
    """Only files that carry a constraint are read, so a fresh clone need not be parsed first."""
    diff, constrained = scene.comparison, ties.files_of(_KIND)
    if not constrained or not diff.edited_symbols:
        return {}
    words = {word for old in diff.edited_symbols for word in edges.incoming_words(*old.place)}
    found: dict[Record, dict[Place, Call]] = defaultdict(dict)
    # The head comes first, so that a caller which is on both sides is shown where it is now.
    sides = ((scene.head, diff.after, diff.change_into), (scene.base, diff.before, diff.change_of))
    for tree, snapshot, change_at in sides:
        files = [
            path
            for path in sorted(constrained)
            if scene.code.is_graphed(path) and _mentions(snapshot, path, words)
        ]
        calls = defaultdict(list)
        for edge, change in _calls(diff, tree, files, change_at):
            path, name = edge.source
            for around in dict.fromkeys((name, *tree.outline(path).enclosing(name), "")):
                calls[Place(path, around)].append((edge, change))
        near = [tie for tie in ties.on({place.path for place in calls}, kind=_KIND) if tie.record.is_open]
        for tie, place in zip(near, ties.places(near, tree), strict=True):
            if place:
                for edge, change in calls.get(Place(place.path, place.name.partition("(")[0]), ()):
                    found[tie.record].setdefault(change.before, Call(place, edge, change))
    return {record: list(own.values()) for record, own in found.items()}


def _mentions(snapshot: Snapshot, path: str, words: set[str]) -> bool:
    if not snapshot.has(path):
        return False
    text = "\n".join(snapshot.lines(path))
    return not words.isdisjoint(snapshot.words(path)) or any(
        word in text for word in words if not WORD.fullmatch(word)
    )


def _calls(
    diff: Comparison,
    tree: WorkingTree,
    files: list[str],
    change_at: Callable[[Place], Change | None],
) -> Iterator[tuple[Edge, Change]]:
    graph, changed = Edges(tree), set(diff.paths)
    tree.outlines(files)
    for path in files:
        for edge in graph.outgoing(path):
            is_use = edge.relation in ("calls", "inherits") and edge.source != edge.target
            change = change_at(edge.target) if is_use and edge.target.path in changed else None
            if change and change.fate is not Fate.MOVED and _matters(diff, edge, change):
                yield edge, change


def _matters(diff: Comparison, edge: Edge, change: Change) -> bool:
    """To call a class is to depend on how it is built, and not on each of its methods."""
    old, new = diff.before.code(change.before), change.after and diff.after.code(change.after)
    if not (old and new and edge.relation == "calls" and old.symbol.kind in ("class", "type")):
        return True
    (old_bases, then), (new_bases, now) = _making(old), _making(new)
    return (old_bases, list(then)) != (new_bases, list(now)) or not all(
        map(is_same, then.values(), now.values())
    )


def _making(owner: Code) -> tuple[list[str], dict[str, Code]]:
    """A class's bases, and its constructor and fields."""
    (path, name), outline = owner.place, owner.snapshot.outline(owner.place.path)
    members = {
        each.short_name: Code(owner.snapshot, Place(path, each.name), each)
        for each in outline.symbols
        if each.parent == name and (each.kind != "method" or runs_with_its_owner(outline, each))
    }
    return outline.uses.bases.get(name, []), members
