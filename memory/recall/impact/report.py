"""The answer of `impact`, from which each of its formats is made."""

from memory.graph.comparison import Change
from memory.graph.follow.snapshots import Code
from memory.graph.places import Place
from memory.models import Record, Repository
from memory.recall import gaps, records
from memory.recall.impact import scene as scenes
from memory.recall.impact.callers import Call, on_callers
from memory.recall.impact.scene import Scene
from memory.recall.impact.touched import Ties, Touch, touched
from memory.recall.impact.vouching import Confirmation, confirmation, remedy
from memory.recall.text import some_of
from memory.recall.window import Gap, Window
from memory.store import schema
from memory.store.encoding import Json
from memory.store.standing import TRUST_WEIGHTS


def impact(repository: Repository, typed_range: str = "", window: Window | None = None) -> Json:
    """The window is over `records` and then `on_callers`. `unconfirmed` is never cut."""
    window = window or Window()
    with scenes.opened(repository, typed_range) as scene:
        ties = Ties(scene)
        direct = touched(scene, ties)
        indirect = {
            record: calls for record, calls in on_callers(scene, ties).items() if record not in direct
        }
        scene.baseline.load(record.uid for record in direct)
        states = {record: confirmation(scene, record, touches) for record, touches in direct.items()}
        ordered = [
            *sorted(
                direct, key=lambda record: (states[record] is not Confirmation.NEEDED, *_precedence(record))
            ),
            *sorted(indirect, key=_precedence),
        ]
        shown = window.of(ordered)
        objects = dict(zip(shown, records.record_objects(shown), strict=True))
        return {
            "base": scene.range.base,
            "head": scene.range.head or None,
            "records_at": scene.code.head,
            "root": "/".join(scene.objects.prefix),
            "files": len(scene.comparison.paths),
            "records": [
                objects[record] | _direct(scene, record, direct[record], states[record])
                for record in shown
                if record in direct
            ],
            "on_callers": [
                objects[record] | {"calls": [_call(scene, call) for call in indirect[record]]}
                for record in shown
                if record in indirect
            ],
            "unconfirmed": [record.uid for record in ordered if states.get(record) is Confirmation.NEEDED],
            "completeness": window.completeness(len(shown), len(ordered), _gaps(scene)),
        }


def _precedence(record: Record) -> tuple[bool, bool, bool, float, str]:
    is_advice = record.kind not in schema.MISTAKES
    return (
        record.status == "proposed",
        record.kind != "constraint",
        is_advice,
        -TRUST_WEIGHTS[record.trust],
        record.uid,
    )


def _direct(scene: Scene, record: Record, touches: list[Touch], state: Confirmation) -> Json:
    changes = dict.fromkeys(touch.change for touch in touches)
    return {
        "touches": [_change(change) | _position(scene, change) for change in changes],
        "confirmation": state.value,
        "remedy": remedy(record) if state is Confirmation.NEEDED else None,
    }


def _change(change: Change) -> Json:
    return {
        "change": change.fate.value,
        "before": str(change.before),
        "after": change.after and str(change.after),
        "candidates": list(map(str, change.candidates)),
    }


def _call(scene: Scene, call: Call) -> Json:
    edge = call.edge
    about = {
        "on": str(call.on),
        "caller": str(edge.source),
        "relation": edge.relation,
        "inferred": edge.inferred,
    }
    return about | _change(call.change) | _position(scene, call.change)


def _position(scene: Scene, change: Change) -> Json:
    """Where the change shows in the head: its first line that differs, which a review displays."""
    diff, place = scene.comparison, change.after or change.before
    old, new = diff.before.code(change.before), change.after and diff.after.code(change.after)
    if not place.name and not (old or new):
        place = Place(next(iter(diff.files_in(place.path)), place.path))
    elif old and not new and diff.after.has(place.path):  # Deleted: where the rest of the file closed up.
        above = (each for each in reversed(old.family) if each.line < old.symbol.line)
        kept = next(filter(None, (diff.after.code(Place(place.path, each.name)) for each in above)), None)
        return {"file_path": place.path, "line": kept.symbol.spans[-1][1] if kept else 1}
    return {"file_path": place.path, "line": _first_difference(old, new) if old and new else 1}


def _first_difference(old: Code, new: Code) -> int:
    spans = new.symbol.spans or ((1, len(new.lines)),)
    numbers = [number for first, last in spans for number in range(first, last + 1)]
    pairs = zip(numbers, old.lines, new.lines, strict=False)
    differing = next((number for number, was, now in pairs if was.rstrip() != now.rstrip()), None)
    if differing or not numbers or len(old.lines) == len(new.lines):
        return differing or spans[0][0]
    return numbers[min(len(old.lines), len(numbers) - 1)]


def _gaps(scene: Scene) -> list[Gap]:
    found = gaps.in_store(scene.repository)
    uids = records.rows(scene.repository).values_list("uid", flat=True)
    if gone := not found and scene.baseline.missing_from(set(uids)):
        reason = f"The base has decisions that this checkout lacks: {some_of(gone, 3)}."
        found.append((reason, "Restore them from git, or check out the range's head."))
    return [scene.range.doubt, *found] if scene.range.doubt else found
