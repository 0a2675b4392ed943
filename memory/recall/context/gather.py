"""Which records bear on the seeds, and in what order."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import IntEnum
from itertools import accumulate
from typing import NamedTuple

from django.db.models import Q
from django.db.models.functions import Length

from memory.graph.places import FOUND, Place, State, Target
from memory.graph.tree import folders_of
from memory.models import Anchor, Record, Support
from memory.models.repository import uid_of
from memory.recall import records
from memory.recall.refs import Resolution
from memory.store import config, schema, times
from memory.store.standing import TRUST_WEIGHTS, Trust
from memory.sync.code import Code
from memory.sync.tables import among, select

# The least that a record's line costs beside its advice, and the most advice that its short form has.
_LINE_FRAME, SHORT_ADVICE = 60, 240
_MOST_WATCHED_UNSERVED = 100
_UNSHOWN = ("provenance", "supports", "ratified_at")


class Nearness(IntEnum):
    OWN = 0
    ENCLOSING = 1
    FILE = 2
    DIRECTORY = 3
    REPOSITORY = 4
    # From here on a record is not about the seed itself.
    WAS_HERE = 5
    INSIDE = 6
    NEIGHBOUR = 7
    SIBLING = 8


class Section(IntEnum):
    """In the order in which they are given room."""

    MISTAKES = 0
    DECISIONS = 1
    FACTS = 2
    PROPOSALS = 3
    RELATED = 4


class _Row(NamedTuple):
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
    valid_to: datetime | None
    advice_length: int


_COLUMNS = (
    *("record_id", "path", "name", "origin_path", "origin_name", "state"),
    *("record__kind", "record__status", "record__trust", "record__contested", "record__valid_to"),
    Length("record__choice"),
)


@dataclass
class Hit:
    record: Record
    section: Section
    nearness: Nearness
    place: Place  # Of the anchor that brought it here.
    anchors: list[Anchor]  # Loaded only if one of them needs explaining: it is lost, or has drifted.
    evidence: list[Record]
    rivals: list[str] = field(default_factory=list)  # The ids of other successors of its predecessor.


@dataclass
class Found:
    hits: list[Hit] = field(default_factory=list)
    unloaded: list[Section] = field(default_factory=list)  # One entry for each record that cannot fit.
    untrusted: int = 0
    watched: set[str] = field(default_factory=set)  # The ids of records whose files decide the answer.

    @property
    def paths(self) -> set[str]:
        return {path for (path,) in select(Anchor, ["path"], "record", [hit.record.key for hit in self.hits])}


def gather(
    code: Code, seeds: list[Resolution], neighbours: Collection[Place], budget: int, *, trusted_only: bool
) -> Found:
    found = Found()
    if not budget:
        return found
    nearest = _nearest(code, seeds, neighbours)
    hidden = _hidden_proposals([key for key, (_, row) in nearest.items() if row.status == "proposed"])
    now, ranked = times.now(), []
    for key, (nearness, row) in nearest.items():
        section = None if key in hidden else _section(row, nearness, now)
        if section is not None and trusted_only and (row.trust != Trust.REVIEWED or row.status != "accepted"):
            found.untrusted += 1
        elif section is not None:
            aside = section is Section.PROPOSALS and nearness >= Nearness.WAS_HERE
            closed, is_mistake = row.status == "superseded", row.kind in schema.MISTAKES
            ranked.append(
                ((aside, section, nearness, closed, not is_mistake, -TRUST_WEIGHTS[row.trust]), row)
            )
        elif nearness < Nearness.WAS_HERE and len(found.watched) < _MOST_WATCHED_UNSERVED:
            # An edit can bring it back into force.
            found.watched.add(uid_of(key))
    # Ids begin with their time, so among equals the newest comes first.
    ranked.sort(key=lambda item: item[1].key, reverse=True)
    ranked.sort(key=lambda item: item[0])
    # Loading is most of an answer's cost, so it stops where even the shortest lines would not fit.
    sizes = accumulate(_LINE_FRAME + min(row.advice_length, SHORT_ADVICE) for _, row in ranked)
    fitting = sum(size <= budget for size in sizes) + 1
    found.unloaded = [rank[1] for rank, _ in ranked[fitting:]]
    found.hits = _load([(rank[1], rank[2], row) for rank, row in ranked[:fitting]], trusted_only)
    found.watched.update(record.uid for hit in found.hits for record in (hit.record, *hit.evidence))
    return found


def _section(row: _Row, nearness: Nearness, now: datetime) -> Section | None:
    if row.status == "superseded":
        return Section.RELATED if row.kind and nearness <= Nearness.OWN else None
    if row.valid_to and row.valid_to <= now and not row.contested:
        return None
    if row.status == "proposed":
        return Section.PROPOSALS if nearness < Nearness.NEIGHBOUR else None
    if row.status != "accepted":
        return None
    if nearness >= Nearness.WAS_HERE:
        return Section.RELATED
    return (
        Section.MISTAKES if row.kind in schema.MISTAKES else Section.DECISIONS if row.kind else Section.FACTS
    )


def _hidden_proposals(keys: list[str]) -> set[str]:
    if not (keys and config.serves_proposals()):
        return set(keys)
    if not (days := config.proposal_window_days()):
        return set()
    old = Record.objects.filter(valid_from__lt=times.now() - timedelta(days=days))
    return set(among(old.values_list("key", flat=True), "key", keys))


def _nearest(
    code: Code, seeds: list[Resolution], neighbours: Collection[Place]
) -> dict[str, tuple[Nearness, _Row]]:
    """Each record once, by its nearest anchor."""
    seeds = [seed for seed in seeds if seed.place.path or seed.problem == "name-not-found"]
    rows = list(_anchors_near(code, seeds, neighbours))
    nearest: dict[str, tuple[Nearness, _Row]] = {}

    def offer(nearness: Nearness | None, row: _Row) -> None:
        if nearness is not None and (
            row.key not in nearest or (nearness, row[1:3]) < _order(nearest[row.key])
        ):
            nearest[row.key] = nearness, row

    for seed in seeds:
        path, name = seed.place
        around = {Place(path, outer) for outer in code.tree.outline(path).enclosing(name)} if name else set()
        for row in rows:
            offer(_nearness(seed, around, row), row)
    for row in rows:
        if row.state in FOUND and (row.path, row.name) in neighbours:
            offer(Nearness.NEIGHBOUR, row)
    return nearest


def _order(entry: tuple[Nearness, _Row]) -> tuple[Nearness, tuple[object, ...]]:
    return entry[0], entry[1][1:3]


def _anchors_near(code: Code, seeds: list[Resolution], neighbours: Collection[Place]) -> Iterator[_Row]:
    paths = {seed.place.path for seed in seeds} - {""}
    around = paths.union(*map(folders_of, paths), ["."] if paths else [])
    near = [Q(path__in=around), Q(origin_path__in=paths, state=State.MOVED.value)]
    if others := [place for place in neighbours if place.path not in paths]:
        near.append(Q(path__in={path for path, _ in others}, name__in={name for _, name in others}))
    for seed in seeds:
        path, name = seed.place
        if seed.target is Target.DIRECTORY or (seed.problem == "file-not-found" and not name):
            near.append(Q(path__startswith=f"{path}/"))
        if typed := _bare_name(seed):
            near.append(Q(origin_name=typed) | Q(origin_name__endswith=f".{typed}"))
    # With the repository in every arm, each can use an index of its own.
    any_of = Q(*(Q(arm, repository_id=code.repository.pk) for arm in near), _connector=Q.OR)
    return map(_Row._make, Anchor.objects.filter(any_of).values_list(*_COLUMNS))


def _bare_name(seed: Resolution) -> str:
    """A seed that was not found and may be the name of a symbol that is gone."""
    path, name = seed.place
    if seed.problem == "file-not-found" and not name and "/" not in path:
        return path
    return name if seed.problem == "name-not-found" else ""


def _nearness(seed: Resolution, around: set[Place], row: _Row) -> Nearness | None:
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
    return Nearness.INSIDE if path and row.path.startswith(f"{path}/") else None


def _same_name(qualified: str, typed: str) -> bool:
    return qualified == typed or qualified.endswith(f".{typed}")


def _load(chosen: list[tuple[Section, Nearness, _Row]], trusted_only: bool) -> list[Hit]:
    keys = [row.key for _, _, row in chosen]
    loaded = {record.key: record for record in among(Record.objects.defer(*_UNSHOWN), "key", keys)}
    evidence = defaultdict(list)
    links = sorted(select(Support, ("fact", "decision"), "decision", keys))
    facts = {fact.key: fact for fact in among(Record.objects.all(), "key", {key for key, _ in links})}
    for fact_key, decision_key in links:
        fact = facts.get(fact_key)
        if (
            fact
            and fact.status == "accepted"
            and fact.is_open
            and (fact.trust == Trust.REVIEWED or not trusted_only)
        ):
            evidence[decision_key].append(fact)
    lost = {row.key for _, _, row in chosen if row.state not in FOUND}
    anchors = records.anchors_by_record(
        key for key, record in loaded.items() if record.drifted or key in lost
    )
    hits = [
        Hit(
            loaded[row.key], section, nearness, Place(row.path, row.name), anchors[row.key], evidence[row.key]
        )
        for section, nearness, row in chosen
        if row.key in loaded
    ]
    return _with_rivals(hits)


def _with_rivals(hits: list[Hit]) -> list[Hit]:
    """Give a contested record's rivals room right after it. One that is about other code is related."""
    by_key = {hit.record.key: hit for hit in hits}
    ordered: dict[str, Hit] = {}
    for hit in hits:
        record = hit.record
        ordered.setdefault(record.key, hit)
        if record.contested and record.supersedes:
            rivals = Record.objects.filter(
                repository=record.repository_id, supersedes=record.supersedes, contested=True
            )
            for rival in rivals.exclude(pk=record.key).order_by("key"):
                hit.rivals.append(rival.uid)
                if rival.key not in by_key:
                    anchors = records.anchors_by_record([rival.key])[rival.key]
                    place = anchors[0].place if anchors else hit.place
                    by_key[rival.key] = Hit(
                        rival, Section.RELATED, Nearness.NEIGHBOUR, place, anchors, [], [record.uid]
                    )
                ordered.setdefault(rival.key, by_key[rival.key])
    return list(ordered.values())
