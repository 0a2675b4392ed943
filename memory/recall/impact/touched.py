"""Where the records' anchors are on each side of a range, and which of them the change touches."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

from memory.graph import comparison
from memory.graph.comparison import Change
from memory.graph.follow.snapshots import Working
from memory.graph.places import FOUND, Origin, Place, Target
from memory.graph.tree import WorkingTree
from memory.models import Anchor, Record
from memory.models.repository import uid_of
from memory.recall.briefing.notes import served
from memory.recall.impact.scene import Scene
from memory.store import anchor_events
from memory.store.layout import RECORD_FOLDERS, Key
from memory.sync import anchors as anchoring
from memory.sync.tables import among


class Tie(NamedTuple):
    """One anchor of one record."""

    record: Record
    written: str
    origin: Origin


class Touch(NamedTuple):
    written: str
    change: Change


class Ties:
    """The anchors of the records that are in force now, or were at the base."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene

    def on(self, paths: Collection[str], *, kind: str = "") -> list[Tie]:
        """Those that have ever been in one of these files or directories."""
        wanted = set(paths)
        chosen = [
            pk for pk, its_kind, known in self._whereabouts if kind in ("", its_kind) and wanted & known
        ]
        anchors = list(among(Anchor.objects.select_related("record"), "pk", chosen))
        repository = self._scene.repository
        ties = [
            Tie(each.record, each.written, anchoring.origin_of(repository, each, each.record.type))
            for each in anchors
        ]
        # The origin that an anchor had at the base comes first, since it is the surer guide there.
        ties = [*(tie for tie in self._former if kind in ("", tie.record.kind)), *ties]
        records = {tie.record.key: tie.record for tie in ties}
        current = set(among(Record.objects.filter(served()).values_list("key", flat=True), "key", records))
        self._scene.baseline.load(uid_of(key) for key in records.keys() - current)
        kept = current | {key for key in records.keys() - current if self._has_just_ended(records[key])}
        return [tie for tie in ties if tie.record.key in kept]

    def files_of(self, kind: str) -> set[str]:
        return {path for _, its_kind, known in self._whereabouts if its_kind == kind for path in known}

    def places(self, ties: list[Tie], tree: WorkingTree) -> list[Place | None]:
        found = comparison.locate(
            tree, [tie.origin for tie in ties], exclude=self._scene.repository.store_prefix
        )
        return [each.place if each.state in FOUND else None for each in found]

    def _has_just_ended(self, record: Record) -> bool:
        return not record.is_open and self._scene.baseline.was_in_force(record)

    @cached_property
    def _whereabouts(self) -> list[tuple[int, str, set[str]]]:
        rows = Anchor.objects.filter(repository=self._scene.repository).exclude(path=".")
        found = []
        for pk, kind, written, trail, *paths in rows.values_list(
            "pk", "record__kind", "written", "trail", "path", "origin_path"
        ):
            stops = [written, *(move["to"] for move in (trail or {}).get("moves", ()))]
            found.append((pk, kind, {*paths, *(Place.read(stop).path for stop in stops)}))
        return found

    @cached_property
    def _former(self) -> list[Tie]:
        """As they were at the base, the anchors of the records that have been re-anchored since."""
        repository, baseline = self._scene.repository, self._scene.baseline
        records = list(among(Record.objects.all(), "key", map(repository.key, baseline.reanchored)))
        baseline.load(record.uid for record in records)
        return [tie for record in records if baseline.was_in_force(record) for tie in self._at_base(record)]

    def _at_base(self, record: Record) -> Iterator[Tie]:
        baseline, seen = self._scene.baseline, set()
        for entries in anchor_events.anchor_entries(baseline.earlier(record.uid)).values():
            for written, entry in entries.items():
                seen.add(written)
                place, lookalikes = Place(entry["file_path"], entry["name"]), entry["lookalikes"]
                others = None if lookalikes is None else tuple(map(Place.read, lookalikes))
                origin = Origin(Target(entry["target"]), place, entry["commit"], entry["fingerprint"], others)
                yield Tie(record, written, origin)
        # An anchor that the peer wrote has no entry, so only the event that detached it names it.
        file = f"{self._scene.repository.store_prefix}/{Key(RECORD_FOLDERS[record.type], record.uid).path}"
        for event in filter(baseline.is_new, baseline.events(record.uid)):
            for key in event.details.get("detached", ()):
                if key["written"] not in seen:
                    place, commit = Place.read(key["written"]), record.provenance.get("commit") or ""
                    target = Target.SYMBOL if place.name else Target.FILE
                    yield Tie(record, key["written"], Origin(target, place, commit, record_file=file))


def touched(scene: Scene, ties: Ties) -> dict[Record, list[Touch]]:
    diff = scene.comparison
    near = ties.on({*diff.paths, *diff.folders, *_moved_since(scene)})
    changes: dict[Record, dict[str, Change | None]] = defaultdict(dict)
    unplaced = []
    for tie, place in zip(near, ties.places(near, scene.base), strict=True):
        if place:
            changes[tie.record].setdefault(tie.written, diff.change_of(place))
        else:
            unplaced.append(tie)
    # A record that was written along with the change may know its code only as the change left it.
    for tie, place in zip(unplaced, ties.places(unplaced, scene.head), strict=True):
        if place:
            changes[tie.record].setdefault(tie.written, diff.change_into(place))
    found = {
        record: [Touch(written, change) for written, change in sorted(own.items()) if change]
        for record, own in changes.items()
    }
    return {record: touches for record, touches in found.items() if touches}


def _moved_since(scene: Scene) -> set[str]:
    """For a range in the past: the files that now hold its code, since a later record names only those."""
    if scene.range.head in ("", scene.code.head):
        return set()
    diff, head = scene.comparison, scene.range.head
    today = Working(diff.after.shelf, scene.code.tree)
    edited = (
        new.place
        for new in diff.after.symbols(diff.paths)
        if not new.symbol.parent and (not (old := diff.before.code(new.place)) or old.lines != new.lines)
    )
    gone = [
        place for place in (*map(Place, filter(diff.after.has, diff.paths)), *edited) if not today.code(place)
    ]
    origins = [Origin(Target.SYMBOL if place.name else Target.FILE, place, head) for place in gone]
    found = comparison.locate(scene.code.tree, origins, exclude=scene.repository.store_prefix)
    return {each.place.path for each in found if each.state in FOUND}
