"""What a reviewer was shown. A verdict comes with it, and counts only while all of it still holds."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from memory.graph.parses import Parses
from memory.graph.places import Target
from memory.graph.tree import WorkingTree
from memory.models import Anchor, Event, Record, Repository
from memory.models.records import Ratifiable
from memory.recall.cases import Case, texts_of
from memory.recall.lineage import kin_of
from memory.recall.queues import Item
from memory.store import digests
from memory.store.events import EventType
from memory.sync import listing
from memory.sync.memos import DatabaseCache

# Others' doing that a reviewer must see before acting. An agent's request is an item of its own.
_ACTS = (
    *(EventType.REVIEWED, EventType.RETIRED, EventType.CONFIRMED, EventType.REVERSED),
    *(EventType.ANCHORED, EventType.DETACHED, EventType.FLAGGED, EventType.DISMISSED),
)
# Beyond this, the texts stay out of the form: a change is still noticed, but shown without a word diff.
_TEXT_CHARACTERS = 20_000


class Glance(NamedTuple):
    role: str  # item, record, evidence, displaced, rival or ahead
    mark: str  # Of all that the verdict depends on.
    standing: str
    texts: dict[str, str]
    anchors: list[str]
    acts: list[str]  # Event ids.


@dataclass(frozen=True)
class Sight:
    key: str
    glances: dict[str, Glance]  # By id.
    code: str = ""  # Of the anchored code, if that has changed since anyone vouched for it.

    @property
    def uid(self) -> str:
        return self.key.partition(".")[2]

    @property
    def mark(self) -> str:
        marks = (f"{uid} {glance.role} {glance.mark}" for uid, glance in sorted(self.glances.items()))
        return digests.of([self.key, *marks])


@dataclass
class Difference:
    """How one record differs from what was shown."""

    role: str
    item: Item | None  # None if it is no longer part of the case.
    title: str
    is_new: bool = False
    standing: tuple[str, str] | None = None
    texts: list[tuple[str, str, str]] = field(default_factory=list)  # Each is a name, then and now.
    events: list[Event] = field(default_factory=list)
    successor: Ratifiable | None = None

    @property
    def is_unexplained(self) -> bool:
        return bool(self.item) and not (self.is_new or self.standing or self.texts or self.events)


def sight_of(case: Case) -> Sight:
    glances, room = {}, _TEXT_CHARACTERS
    for role, item in _roles(case):
        glance = _glance(case, role, item)
        size = sum(map(len, glance.texts.values()))
        glances[item.uid] = glance if size <= room else glance._replace(texts={})
        room -= size if size <= room else 0
    return Sight(case.item.pk, glances, _code_mark(case))


def differences(shown: Sight, case: Case) -> list[Difference]:
    found, left = [], dict(shown.glances)
    for role, item in _roles(case):
        then, now = left.pop(item.uid, None), _glance(case, role, item)
        if then is None:
            found.append(Difference(role, item, _title(now), is_new=True))
        elif (then.role, then.mark) != (role, now.mark):
            found.append(_difference(case, item, then, now))
    return found + [Difference(glance.role, None, _title(glance) or uid) for uid, glance in left.items()]


def _difference(case: Case, item: Item, then: Glance, now: Glance) -> Difference:
    pairs = {name: (text, now.texts.get(name, "")) for name, text in then.texts.items()}
    pairs["anchors"] = ("\n".join(then.anchors), "\n".join(now.anchors))
    difference = Difference(now.role, item, _title(now))
    difference.texts = [(name, old, new) for name, (old, new) in pairs.items() if old != new]
    difference.standing = None if then.standing == now.standing else (then.standing, now.standing)
    if isinstance(item, Event):
        difference.events = [each for each in case.own_events if each.details.get("request") == item.uid]
        return difference
    new_acts = set(now.acts) - set(then.acts)
    difference.events = [each for each in case.events.get(item.pk, ()) if each.uid in new_acts]
    if item.status == "superseded":
        difference.successor = kin_of(item).filter(supersedes=item.uid).order_by("key").last()
    return difference


def _title(glance: Glance) -> str:
    return next(iter(glance.texts.values()), "")


def _roles(case: Case) -> Iterator[tuple[str, Item]]:
    yield "item", case.item
    if case.request and case.record:
        yield "record", case.record
    groups = {
        "evidence": case.evidence,
        "displaced": case.displaced,
        "rival": case.rivals,
        "ahead": case.ahead,
    }
    for role, members in groups.items():
        yield from ((role, member) for member in members)  # type: ignore[attr-defined]


def _glance(case: Case, role: str, item: Item) -> Glance:
    texts = texts_of(item)
    anchors = sorted(anchor.written for anchor in case.anchors.get(item.pk, ()))
    acts = [event.uid for event in case.events.get(item.pk, ()) if event.type in _ACTS]
    if isinstance(item, Event):
        standing, digest = "waiting" if item.awaiting else "answered", ""
    else:
        flags = [name for name in ("edited", "contested") if getattr(item, name)]
        standing, digest = ", ".join([item.status, item.trust, *flags]), item.digest
    # Evidence can be shared. If it was accepted along with another decision, this verdict only does less.
    state = [getattr(item, "contest", "")] if role == "evidence" else [standing, *acts]
    return Glance(
        role, digests.of([digest, *texts.values(), *anchors, *state])[:32], standing, texts, anchors, acts
    )


def _code_mark(case: Case) -> str:
    """Read from the disk, so that it does not depend on how lately the anchors were followed."""
    record = case.record
    if not (isinstance(record, Record) and record.is_open and (case.request or record.drifted)):
        return ""
    found = [anchor for anchor in case.own_anchors if anchor.is_found]
    tree = tree_of(case.item.repository, found)
    return digests.of([f"{anchor.place} {_content(tree, anchor)}" for anchor in found])[:32]


def tree_of(repository: Repository, anchors: Iterable[Anchor]) -> WorkingTree:
    """Just the files of these anchors, read afresh and without a lock."""
    paths = {anchor.path for anchor in anchors if anchor.target in (Target.SYMBOL, Target.FILE)}
    return WorkingTree(
        repository.root_path, paths & listing.remembered(repository).blobs.keys(), Parses(DatabaseCache())
    )


def _content(tree: WorkingTree, anchor: Anchor) -> str:
    if anchor.path not in tree.files:
        return ""
    symbol = tree.outline(anchor.path).get(anchor.name) if anchor.name else None
    return symbol.body if symbol else tree.source(anchor.path).blob
