"""Whether a person has held a touched constraint against the code as the change leaves it."""

from collections.abc import Iterator
from enum import StrEnum

from memory.git import ranges
from memory.graph.comparison import Change, Fate, is_same
from memory.graph.follow import drift
from memory.graph.follow.imprints import DIRECTORY, read_imprint
from memory.graph.places import Place
from memory.models import Record
from memory.recall.impact.scene import Scene
from memory.recall.impact.touched import Touch
from memory.store import standing
from memory.store.encoding import Json
from memory.store.events import EventType, Happening
from memory.store.layout import Folder, Key
from memory.store.standing import Trust

_VOUCHING = (EventType.CAPTURED, EventType.CONFIRMED, EventType.ANCHORED)


class Confirmation(StrEnum):
    NEEDED = "needed"
    GIVEN = "given"
    NOT_NEEDED = "not-needed"  # It is no constraint, is only proposed, or its code was only moved.


def confirmation(scene: Scene, record: Record, touches: list[Touch]) -> Confirmation:
    altered = [touch for touch in touches if touch.change.fate is not Fate.MOVED]
    if record.kind != "constraint" or record.status == "proposed" or not altered:
        return Confirmation.NOT_NEEDED
    if record.is_open:
        is_given = all(_is_vouched(scene, record, touch) for touch in altered)
    else:
        is_given = _was_ended_by_a_person(scene, record)
    return Confirmation.GIVEN if is_given else Confirmation.NEEDED


def remedy(record: Record) -> str:
    """What a person does about a constraint that needs it."""
    if record.status == "superseded":
        return "It was superseded without a person. Accept its successor with `sidegraph ratify --accept ID`."
    if not record.is_open:
        return f"It was ended without a person. Undo that in git, and run `sidegraph retire {record.uid}`."
    if record.orphaned:
        return f"Run `sidegraph retire {record.uid}`, or put it on other code with `sidegraph anchor`."
    return (
        f"If it still holds, run `sidegraph confirm {record.uid}`; if not, `sidegraph retire {record.uid}`."
    )


def _by_people(scene: Scene, record: Record) -> list[Happening]:
    """Since the base. What a person said in another repository was about other code."""
    events = scene.baseline.events(record.uid)
    foreign = {
        uid for each in events if each.type == EventType.IMPORTED for uid in each.details.get("after", ())
    }
    return [
        each for each in events if each.by_person and scene.baseline.is_new(each) and each.id not in foreign
    ]


def _was_ended_by_a_person(scene: Scene, record: Record) -> bool:
    if any(
        event.type == EventType.RETIRED or event.details.get("verdict") == "reject"
        for event in _by_people(scene, record)
    ):
        return True
    successors, seen = [record.uid], {record.uid}
    while successors:
        rows = list(Record.objects.filter(repository=scene.repository, supersedes__in=successors))
        if any(row.trust == Trust.REVIEWED and row.status != "rejected" for row in rows):
            return True
        successors = [row.uid for row in rows if row.uid not in seen]
        seen.update(successors)
    return False


def _is_vouched(scene: Scene, record: Record, touch: Touch) -> bool:
    for event in _by_people(scene, record):
        if any(key["written"] == touch.written for key in event.details.get("detached", ())):
            return True
        for entry, source in _entries_seen(scene, record, event):
            if entry["written"] == touch.written and _is_as_seen(scene, entry, source, touch.change):
                return True
    return False


def _entries_seen(scene: Scene, record: Record, event: Happening) -> Iterator[tuple[Json, Happening]]:
    """The anchors that an event vouches for, each with the event that looked at its code.

    To accept a record is to vouch for the code that it was last held against.
    """
    sources = [event] if event.type in _VOUCHING else []
    if event.details.get("verdict") == "accept" and event.details.get("action") != standing.CARRY:
        sources = [
            each
            for each in scene.baseline.events(record.uid)
            if each.type in _VOUCHING and each.id < event.id
        ]
    latest = {
        entry["written"]: (entry, each) for each in sources for entry in each.details.get("anchors", ())
    }
    yield from latest.values()


def _is_as_seen(scene: Scene, entry: Json, event: Happening, change: Change) -> bool:
    if change.after is None or entry["absent"]:
        return change.after is None and bool(entry["absent"])
    imprint, after = read_imprint(entry["fingerprint"]), scene.comparison.after
    if not imprint:
        return False
    if imprint.kind == DIRECTORY:
        return _saw_folder(scene, event, change.after.path)
    now = after.code(change.after if imprint.is_symbol else Place(change.after.path))
    return now is not None and drift.against_imprint(now, imprint) is False


def _saw_folder(scene: Scene, event: Happening, folder: str) -> bool:
    """A directory's fingerprint is only a sample, so the commits must tell what the person saw."""
    git, diff, repository = event.details.get("git", {}), scene.comparison, scene.repository
    seen = None if git.get("dirty_count") else scene.at(str(git.get("commit") or ""))
    if not seen:
        file = f"{repository.store_prefix}/{Key(Folder.EVENTS, event.id).path}"
        added = ranges.adding_commit(repository.root_path, scene.range.base, scene.code.head, file)
        if not (seen := scene.at(added)):
            return True  # It is not committed yet, and neither is the code that it is about.
    for path in diff.files_in(folder):
        then, now = seen.code(Place(path)), diff.after.code(Place(path))
        if not (is_same(then, now) if then and now else then is now):
            return False
    return True
