"""The records that a walk meets, and their short forms."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from memory.graph.places import Place
from memory.graph.tree import folders_of
from memory.models import Record
from memory.recall.briefing.notes import found_anchors
from memory.recall.text import one_line
from memory.store import schema
from memory.store.encoding import Json
from memory.store.standing import TRUST_WEIGHTS
from memory.sync.code import Code
from memory.sync.tables import among

_TITLE, _ADVICE = 200, 400


class Met(NamedTuple):
    key: str
    on: Place  # Its anchor: the place itself, or what encloses it.
    kind: str
    status: str
    trust: str


def records_at(code: Code, places: Collection[Place]) -> dict[Place, list[Met]]:
    """Each record once, at the first of the places that it holds for. Mistakes come first."""
    paths = {path for place in places for path in (place.path, *folders_of(place.path))}
    columns = ("record_id", "path", "name", "record__kind", "record__status", "record__trust")
    anchored: dict[Place, list[Met]] = defaultdict(list)
    for key, path, name, *rest in among(found_anchors(code.repository).values_list(*columns), "path", paths):
        met = Met(key, Place(path, name), *rest)
        anchored[met.on].append(met)
        if name.endswith(")"):  # Edges end at all the overloads of a name together.
            anchored[Place(path, name.partition("(")[0])].append(met)
    found: dict[Place, list[Met]] = {}
    seen: set[str] = set()
    for place in places:
        here = found[place] = []
        for around in _outwards(code, place):
            for met in sorted(anchored.pop(around, ()), key=precedence):
                if met.key not in seen:
                    seen.add(met.key)
                    here.append(met)
    return found


def precedence(met: Met) -> tuple[bool, bool, float, str]:
    return met.status != "accepted", met.kind not in schema.MISTAKES, -TRUST_WEIGHTS[met.trust], met.key


def _outwards(code: Code, place: Place) -> list[Place]:
    path, name = place
    outer = code.tree.outline(path).enclosing(name) if name else []
    return [place, *(Place(path, each) for each in outer), *map(Place, (path, *folders_of(path)))]


def briefs(keys: Iterable[str]) -> dict[str, Json]:
    return {record.key: brief(record) for record in among(Record.objects.all(), "key", set(keys))}


def brief(record: Record) -> Json:
    return {
        "id": record.uid,
        "kind": record.kind or "fact",
        "title": one_line(record.title, _TITLE),
        "choice": one_line(record.choice, _ADVICE),
        "status": record.status,
        "trust": record.trust,
        "flags": record.flags,
    }


def line_of(record: Json, *, with_choice: bool = False) -> str:
    """Of a brief, or of a whole record object."""
    state = {"accepted": [], "proposed": ["unratified"]}.get(record["status"], [record["status"]])
    tags = "".join(f"[{tag}] " for tag in (record["kind"] or "fact", *state, *record["flags"]))
    title, choice = one_line(record["title"], _TITLE), one_line(record.get("choice") or "", _ADVICE)
    advice = (
        title
        if not (with_choice and choice)
        else choice
        if choice.startswith(title)
        else f"{title}: {choice}"
    )
    return f"{tags}{advice} (trust: {record['trust']}) (id: {record['id']})"
