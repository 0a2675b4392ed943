"""Keeping each anchor's row at the place where its code is today. Nothing here touches the store's files."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from django.db import transaction

from memory import progress, system
from memory.graph.places import FOUND, LOST, Location, Move, Origin, Place, State, Target
from memory.models import Anchor, Record, Repository, SearchBacklog
from memory.models.repository import uid_of
from memory.store import drift_rule
from memory.store.encoding import Json, storable_json
from memory.store.layout import RECORD_FOLDERS, Key
from memory.sync import tables
from memory.sync.code import Code

if TYPE_CHECKING:
    from memory.graph.follow import Follower

_ANCHORS_AT_A_TIME = 5000
_ORIGIN = (
    "record_id",
    "record__type",
    "target",
    "origin_path",
    "origin_name",
    "origin_commit",
    "origin_details",
)
_PLACE = ("stale", "volatile", "state", "path", "name", "drifted", "trail")
# A larger change is a pull or a first sync, after which the anchors are followed anyway.
_MOST_RECORDS_KEPT_IN_PLACE = 200


def listed(repository: Repository, *, everything: bool = False, paths: Collection[str] = ()) -> Code:
    """The checkout's code, with each anchor that needs to be followed again marked as stale."""
    code = Code(repository, everything=everything, paths=paths)
    if code.parsers_changed():
        with system.locked(repository.store_path), transaction.atomic():
            code.forget_outdated()
            tables.unguarded(Anchor, repository).update(stale=True)
    return code


def located(repository: Repository, *, everything: bool = False, paths: Collection[str] = ()) -> Code:
    """The checkout's code, with no anchor left stale."""
    code = listed(repository, everything=everything, paths=paths)
    version, stale = repository.tree_version, Anchor.objects.filter(repository=repository, stale=True)
    if not stale.exists():
        return code
    with system.locked(repository.store_path):
        # Another process may have seen newer files meanwhile, and a new anchor may name an ignored file.
        repository.refresh_from_db()
        origins = set(stale.values_list("origin_path", flat=True))
        if not (
            code.is_verified and version == repository.tree_version and origins <= code.listing.blobs.keys()
        ):
            was_verified = code.is_verified
            code = Code(repository, paths={*paths, *origins})
            code.is_verified |= was_verified
        # Asked to sort them, SQLite would walk all anchors in the order of another index.
        rows = stale.values_list("pk", *_ORIGIN, "vouched_commit")
        _locate(code, sorted(rows, key=itemgetter(1 + _ORIGIN.index("origin_path"), 0)))
    return code


@contextmanager
def keeping_places(repository: Repository, uids: Collection[str]) -> Iterator[None]:
    """While these records' anchors are written anew. A verdict moves no code, so none is followed again."""
    is_worth_it = repository.store_marks and len(uids) <= _MOST_RECORDS_KEPT_IN_PLACE
    rows = Anchor.objects.filter(record__in=[repository.key(uid) for uid in uids] if is_worth_it else [])
    question = (*_ORIGIN, "vouched_commit")
    before = rows.filter(stale=False).values_list(*_PLACE, *question)
    known = {ascii(row[len(_PLACE) :]): row[: len(_PLACE)] for row in before}
    yield
    if known:
        after = list(rows.values_list("pk", *question))
        kept = [(*place, row[0]) for row in after if (place := known.get(ascii(row[1:])))]
        tables.update(Anchor, _PLACE, kept)
        # A record that still has a stale anchor is flagged when that is followed.
        waiting = {row[1] for row in after if ascii(row[1:]) not in known}
        _flag_records({row[1] for row in after} - waiting)


@contextmanager
def following(code: Code) -> Iterator["Follower"]:
    # Most answers have nothing to follow, and skip this import.
    from memory.graph.follow import Follower

    with Follower(code.tree, code.cache, exclude=code.repository.store_prefix) as follower:
        yield follower


def origin_of(repository: Repository, anchor: Anchor, record_type: str) -> Origin:
    columns = (
        anchor.target,
        anchor.origin_path,
        anchor.origin_name,
        anchor.origin_commit,
        anchor.origin_details,
    )
    return _origin(repository.store_prefix, anchor.record_id, record_type, *columns)


def location_of(anchor: Anchor) -> Location:
    trail = anchor.trail or {}
    moves = tuple(
        Move(
            Place.read(move["from"]),
            Place.read(move["to"]),
            move["why"],
            move["confidence"],
            move["commit"] or "",
        )
        for move in trail.get("moves", ())
    )
    candidates = tuple(map(Place.read, trail.get("candidates", ())))
    return Location(State(anchor.state), anchor.place, anchor.drifted, moves, candidates, anchor.volatile)


def _origin(
    store: str,
    record_key: str,
    record_type: str,
    target: str,
    path: str,
    name: str,
    commit: str,
    details: Json | None,
) -> Origin:
    details = details or {}
    lookalikes = details.get("lookalikes")
    return Origin(
        Target(target),
        Place(path, name),
        commit,
        details.get("fingerprint"),
        None if lookalikes is None else tuple(map(Place.read, lookalikes)),
        f"{store}/{Key(RECORD_FOLDERS[record_type], uid_of(record_key)).path}" if store else "",
        Place(*details["pinned"]) if "pinned" in details else None,
    )


def _locate(code: Code, rows: list[tuple[Any, ...]]) -> None:
    store = code.repository.store_prefix
    updates: list[tuple[object, ...]] = []
    moved: set[str] = set()
    with following(code) as follower, progress.step("Following anchors") as report:
        for batch in tables.batches(rows, _ANCHORS_AT_A_TIME):
            report(len(updates), len(rows))
            origins = [_origin(store, *row[1:-1]) for row in batch]
            for row, origin, location in zip(batch, origins, follower.locate(origins), strict=True):
                if location.drifted and row[-1] and _is_as_at(follower, origin, location, row[-1]):
                    location = replace(location, drifted=False)
                updates.append((*_columns(code, location), row[0]))
                if location.place != origin.place:
                    moved.add(row[1])
    with transaction.atomic():
        tables.update(Anchor, _PLACE, updates)
        _flag_records({row[1] for row in rows})
        # A record is also found by the present names of its code.
        tables.insert(SearchBacklog, [{"subject": key} for key in sorted(moved)], code.repository)


def _is_as_at(follower: "Follower", origin: Origin, location: Location, commit: str) -> bool:
    (since,) = follower.locate([Origin(origin.target, location.place, commit)])
    return since.place == location.place and since.drifted is False


def _columns(code: Code, location: Location) -> tuple[object, ...]:
    moves = [
        {
            "from": str(move.source),
            "to": str(move.destination),
            "why": move.why,
            "confidence": round(move.confidence, 2),
            "commit": move.commit or None,
        }
        for move in location.moves
    ]
    candidates = [str(place) for place in location.candidates]
    trail = storable_json({"moves": moves, "candidates": candidates}) if moves or candidates else None
    lost = location.state in LOST
    # A directory comes and goes with files that its anchor does not name.
    volatile = location.volatile or lost or location.place.path in code.tree.folders
    return (
        False,
        volatile,
        location.state.value,
        *storable_json(list(location.place)),
        location.drifted,
        trail,
    )


def _flag_records(keys: Iterable[str]) -> None:
    rows = Anchor.objects.values_list(
        "record_id", "record__drift_when", "written", "state", "drifted", "origin_details"
    )
    anchors = defaultdict(list)
    for row in tables.among(rows, "record_id", keys):
        anchors[row[:2]].append(row[2:])
    flags = []
    for (key, rule), own in anchors.items():
        orphaned = not any(state in FOUND for _, state, _, _ in own)
        changed: dict[str, bool] = defaultdict(bool)
        for written, state, drifted, details in own:  # Twin entities give one anchor twice.
            changed[written] |= bool(drifted or (state == State.ORPHANED and _was_there(details or {})))
        flags.append((not orphaned and drift_rule.holds(rule, changed), orphaned, key))
    tables.update(Record, ("drifted", "orphaned"), flags)


def _was_there(details: Json) -> bool:
    """Code that has gone since capture has changed; an anchor that never matched has not."""
    return bool(details.get("fingerprint")) and not details.get("absent")
