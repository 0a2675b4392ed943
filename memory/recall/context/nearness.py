"""The anchors around the seeds, and how near to them each record is."""

from collections.abc import Collection, Iterator
from datetime import datetime
from enum import IntEnum
from typing import NamedTuple

from django.db.models import Q
from django.db.models.functions import Length

from memory.graph.languages import language_of
from memory.graph.places import FOUND, Place, State, Target
from memory.graph.tree import folders_of
from memory.models import Anchor
from memory.recall.refs import Resolution
from memory.recall.seeds import Reading
from memory.sync.code import Code
from memory.sync.tables import raw


class Nearness(IntEnum):
    OWN = 0
    ENCLOSING = 1
    FILE = 2
    DIRECTORY = 3
    REPOSITORY = 4
    # From here on a record is not about the seed itself.
    WAS_HERE = 5
    IN_DIRECTORY = 6
    INSIDE = 7
    GUESSED = 8
    AROUND_GUESSED = 9
    NEIGHBOUR = 10
    SIBLING = 11


GUESSES = (Nearness.GUESSED, Nearness.AROUND_GUESSED)


class Row(NamedTuple):
    key: str
    path: str
    name: str
    origin_path: str
    origin_name: str
    state: str
    kind: str
    status: str
    trust: str
    contested: bool
    drifted: bool
    valid_to: datetime | None
    advice_length: int


_COLUMNS = (
    *("record_id", "path", "name", "origin_path", "origin_name", "state"),
    *("record__kind", "record__status", "record__trust", "record__contested", "record__drifted"),
    *("record__valid_to", Length("record__choice")),
)


def anchors_near(
    code: Code, readings: list[Reading], neighbours: Collection[Place], most_distant: int
) -> tuple[list[Row], bool]:
    """Every anchor that bears on a seed itself; and of those on other symbols of its file, and on its
    neighbours, the newest `most_distant` each, or all if that is 0. Also whether that left any out.
    """
    seeds = [seed for reading in readings for seed in _searched(reading)]
    paths = {seed.place.path for seed in seeds} - {""}
    in_part = paths - {seed.place.path for seed in seeds if not seed.place.name}
    around = (paths - in_part).union(*map(folders_of, paths), ["."] if paths else [])
    near = [Q(path__in=around), Q(origin_path__in=paths, state=State.MOVED.value)]
    listed = {reading.meant.place for reading in readings if reading.folder and not reading.folder.read}
    for seed in seeds:
        if _may_be_folder(seed) and seed.place not in listed:
            near.append(Q(path__under=seed.place.path))
        if typed := _bare_name(seed):
            near.append(Q(origin_name=typed) | Q(origin_name__endswith=f".{typed}"))
    distant = []
    if in_part:
        near.append(
            Q(_bearing_on(code, [s.place for s in seeds if s.place.path in in_part]), path__in=in_part)
        )
        distant.append(Q(path__in=in_part))
    if others := [place for place in neighbours if place.path not in paths]:
        distant.append(Q(path__in={path for path, _ in others}, name__in={name for _, name in others}))
    is_cut, own = False, Anchor.objects.filter(repository=code.repository).order_by("-record_id")
    # With the repository in every arm, each can use an index of its own.
    arms = [Q(arm, repository_id=code.repository.pk) for arm in (near if most_distant else near + distant)]
    if most_distant:
        for arm in distant:
            newest = [number for (number,) in raw(own.filter(arm).values_list("pk")[: most_distant + 1])]
            is_cut |= len(newest) > most_distant
            arms.append(Q(pk__in=newest[:most_distant]))
    rows = Anchor.objects.filter(Q(*arms, _connector=Q.OR)).values_list(*_COLUMNS)
    return list(map(Row._make, rows)), is_cut


def _bearing_on(code: Code, symbols: list[Place]) -> Q:
    """Among the anchors of their files: those on the file, on these, around or inside them, and lost ones."""
    around = {outer for path, name in symbols for outer in code.tree.outline(path).enclosing(name)}
    inside = (("name__startswith", name) for name in {name for _, name in symbols})
    return Q(Q(name__in=["", *around]), ~Q(state__in=FOUND), *inside, _connector=Q.OR)


def by_record(
    code: Code, readings: list[Reading], neighbours: Collection[Place], rows: list[Row]
) -> dict[str, tuple[Nearness, Row]]:
    """Each record once, by its nearest anchor."""
    offers = [offer for reading in readings for offer in _offers(code, reading, rows)]
    offers += [
        (Nearness.NEIGHBOUR, row) for row in rows if row.state in FOUND and (row.path, row.name) in neighbours
    ]
    offers.sort(key=lambda offer: (offer[0], offer[1][1:3]), reverse=True)
    return {row.key: (nearness, row) for nearness, row in offers}


def _searched(reading: Reading) -> list[Resolution]:
    both = filter(None, (reading.literal, reading.guess))
    return [seed for seed in both if seed.place.path or seed.problem == "name-not-found"]


def _may_be_folder(seed: Resolution) -> bool:
    """What is gone may have been one. Looking under a path is slow, so a source file's name is let off."""
    path, name = seed.place
    is_missing = seed.problem == "file-not-found" and not name
    return seed.target is Target.DIRECTORY or (is_missing and not language_of(path))


def _offers(code: Code, reading: Reading, rows: list[Row]) -> Iterator[tuple[Nearness, Row]]:
    folder = reading.folder
    unread = set(folder.files).difference(folder.read) if folder else ()
    for seed in _searched(reading):
        path, name = seed.place
        around = {Place(path, outer) for outer in code.tree.outline(path).enclosing(name)} if name else set()
        for row in rows:
            nearness = _nearness(seed, around, row)
            if nearness is not None and row.path not in unread:
                yield _as_guess(nearness) if seed is reading.guess else nearness, row


def _as_guess(nearness: Nearness) -> Nearness:
    if nearness in (Nearness.OWN, Nearness.IN_DIRECTORY):
        return Nearness.GUESSED
    # What holds for the whole repository holds whatever was meant.
    return nearness if nearness in (Nearness.REPOSITORY, Nearness.SIBLING) else Nearness.AROUND_GUESSED


def _bare_name(seed: Resolution) -> str:
    """A seed that was not found and may be the name of a symbol that is gone."""
    path, name = seed.place
    if seed.problem == "file-not-found" and not name and "/" not in path:
        return path
    return name if seed.problem == "name-not-found" else ""


def _nearness(seed: Resolution, around: set[Place], row: Row) -> Nearness | None:
    path, name = seed.place
    is_found = row.state in FOUND
    if row.path == path:
        if not is_found:
            return Nearness.WAS_HERE if not name or _same_name(row.name, name) else Nearness.SIBLING
        if not name or row.name == name or row.name.startswith(f"{name}("):
            return Nearness.OWN
        if not row.name:
            return Nearness.FILE
        if (row.path, row.name) in around:
            return Nearness.ENCLOSING
        if row.name.startswith(f"{name}."):
            return Nearness.INSIDE
    if (
        row.origin_path == path
        and row.state == State.MOVED
        and (not name or _same_name(row.origin_name, name))
    ):
        return Nearness.WAS_HERE
    if row.path == path:
        return Nearness.SIBLING
    if seed.problem and (typed := _bare_name(seed)) and _same_name(row.origin_name, typed):
        return Nearness.WAS_HERE
    if path and is_found and not row.name:
        if row.path == ".":
            return Nearness.REPOSITORY
        if path.startswith(f"{row.path}/"):
            return Nearness.DIRECTORY
    return Nearness.IN_DIRECTORY if path and row.path.startswith(f"{path}/") else None


def _same_name(qualified: str, typed: str) -> bool:
    return qualified == typed or qualified.endswith(f".{typed}")
