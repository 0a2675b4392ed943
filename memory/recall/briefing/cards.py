"""A card for each file and directory that has mistakes or constraints: all that the tool hook needs."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection
from datetime import datetime, timedelta

from django.db.models import Min

from memory.graph.places import FOUND, Place
from memory.graph.tree import folders_of
from memory.models import Anchor, Record
from memory.recall.briefing.notes import Notes, found_anchors, served
from memory.recall.text import one_line
from memory.store import config, schema, times
from memory.store.encoding import Json
from memory.sync import tables
from memory.sync.code import Code

# Whatever of a record shows on a card, or follows from these.
_STANDING = ("key", "digest", "status", "trust", "edited", "contested", "drifted")
_LONGEST_LIFE = timedelta(days=7)
_LABEL = 200


def stock(code: Code, known: Collection[str], edition: str) -> Json:
    """The name of every card, and those cards that the caller lacks. A card's name changes when it does.

    `edition` goes into each name, so that a client can have all of them made again.
    """
    records = Record.objects.filter(served(), repository=code.repository)
    mistakes = {
        row[0]: row for row in tables.raw(records.filter(kind__in=schema.MISTAKES).values_list(*_STANDING))
    }
    others = {key for (key,) in tables.raw(records.exclude(kind__in=schema.MISTAKES).values_list("key"))}
    anchors = Anchor.objects.filter(repository=code.repository).values_list(
        "record_id", "path", "name", "state"
    )
    by_path: dict[str, list[tuple[str, str]]] = defaultdict(list)
    decided, lost = set(), set()
    for key, path, name, state in tables.raw(anchors):
        if key in others:
            decided.add(path)
        elif key in mistakes and state not in FOUND:
            lost.add(Place(path, name))
        elif key in mistakes and path != ".":
            by_path[path if path in code.tree.files else f"{path}/"].append((key, name))
    summaries = {key: " ".join(map(str, row)) for key, row in mistakes.items()}
    names = {
        path: _name(code, path, [edition, *(summaries[key] + name for key, name in sorted(rows))])
        for path, rows in by_path.items()
    }
    missing = {path: by_path[path] for path, name in names.items() if name not in known}
    keys = {row[0] for rows in missing.values() for row in rows}
    notes = Notes(keys)
    notes.load(keys)
    code.tree.outlines(path for path, rows in missing.items() if any(row[1] for row in rows))
    return {
        "names": names,
        "cards": {names[path]: _card(code, path, rows, notes) for path, rows in missing.items()},
        "decided": sorted(decided - names.keys()),
        "lost": sorted({words for place in lost if (words := _telling_words(place))}),
        "guard": code.config.guard_enabled,
        "expires": times.write(_next_expiry(code)),
    }


def around(code: Code, file: str) -> dict[str, Json]:
    """Those cards of the stock that a tool call on one file looks at, by their paths."""
    anchors = found_anchors(code.repository).filter(
        record__kind__in=schema.MISTAKES, path__in=[file, *folders_of(file)]
    )
    by_path: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for key, path, name in anchors.values_list("record_id", "path", "name"):
        by_path[path if path == file else f"{path}/"].append((key, name))
    notes = Notes(key for rows in by_path.values() for key, _ in rows)
    return {path: _card(code, path, rows, notes) for path, rows in by_path.items()}


def _name(code: Code, path: str, parts: list[str]) -> str:
    content = "" if path.endswith("/") else code.listing.stamps[path] or code.tree.source(path).blob
    return hashlib.blake2b("\0".join((path, content, *parts)).encode(), digest_size=10).hexdigest()


def _card(code: Code, path: str, rows: list[tuple[str, str]], notes: Notes) -> Json:
    names = {name for _, name in rows} - {""}
    outline = code.tree.outline(path) if names else None
    labels = {one_line(name, _LABEL): name for name in names}
    return {
        "path": path,
        "label": one_line(path, _LABEL),
        "stamp": code.listing.stamps.get(path, ""),
        "spans": {
            label: symbol.spans for label, name in labels.items() if outline and (symbol := outline.get(name))
        },
        "notes": [
            note | {"name": note["on"]}
            for note in notes.on({(key, one_line(name, _LABEL)) for key, name in rows})
        ],
    }


def _telling_words(place: Place) -> tuple[str, ...]:
    """Words that a file's text or path holds if the code of a lost anchor has turned up in it."""
    return tuple(re.findall(r"\w+", place.name.partition("(")[0] or place.path.rpartition("/")[2]))


def _next_expiry(code: Code) -> datetime:
    """When time alone ends a record, or takes a proposal out of its window."""
    now, window = times.now(), timedelta(days=config.proposal_window_days())
    rows = Record.objects.filter(repository=code.repository)
    moments = [now + _LONGEST_LIFE, rows.filter(valid_to__gt=now).aggregate(first=Min("valid_to"))["first"]]
    if window:
        young = rows.filter(status="proposed", valid_from__gte=now - window)
        oldest = young.aggregate(first=Min("valid_from"))["first"]
        moments.append(oldest and min(oldest, now) + window)
    return min(filter(None, moments))
