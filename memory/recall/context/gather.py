"""Which records bear on the seeds, and in what order."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import IntEnum
from itertools import accumulate
from typing import TYPE_CHECKING

from memory.graph.places import FOUND, Place
from memory.models import Anchor, Record, Support
from memory.models.repository import uid_of
from memory.recall import conflicts, records
from memory.recall.context.nearness import Nearness, Row, anchors_near, by_record
from memory.recall.seeds import Reading
from memory.recall.task_types import Group, TaskType
from memory.store import config, schema, times
from memory.store.standing import TRUST_WEIGHTS, Trust
from memory.sync.code import Code
from memory.sync.tables import among, select

if TYPE_CHECKING:
    from memory.recall.past import Past

# The least that a record's line costs beside its advice, and the most advice that its short form has.
_LINE_FRAME, SHORT_ADVICE = 60, 240
_MOST_WATCHED_UNSERVED = 100
# Anchors on siblings, and on neighbours, that are ranked: over twice as many as the budget could show.
FEWEST_DISTANT = 200
_MOST_BOUNDED_BUDGET = 100_000
_UNSHOWN = ("provenance", "supports", "ratified_at")


class Section(IntEnum):
    MISTAKES = 0
    DECISIONS = 1
    FACTS = 2
    PROPOSALS = 3
    RELATED = 4


@dataclass
class Hit:
    record: Record
    section: Section
    nearness: Nearness
    place: Place  # Of the anchor that brought it here.
    anchors: list[Anchor]  # Loaded only if one of them needs explaining: it is lost, or has drifted.
    evidence: list[Record]
    rivals: list[str] = field(default_factory=list)  # The ids of other successors of its predecessor.
    trusted_only: bool = False  # Nothing that an agent wrote about it may be quoted.


@dataclass
class Found:
    hits: list[Hit] = field(default_factory=list)
    unloaded: list[Section] = field(default_factory=list)  # One entry for each record that cannot fit.
    has_uncounted: bool = False  # There are older records on siblings or neighbours, which were not read.
    untrusted: int = 0
    watched: set[str] = field(default_factory=set)  # The ids of records whose files decide the answer.
    remembered: set[str] = field(default_factory=set)  # The paths near the seeds that carry a current record.

    @property
    def is_empty(self) -> bool:
        return not (self.hits or self.unloaded)

    @property
    def paths(self) -> set[str]:
        return {path for (path,) in select(Anchor, ["path"], "record", [hit.record.key for hit in self.hits])}


def gather(
    code: Code,
    readings: list[Reading],
    neighbours: Collection[Place],
    budget: int,
    *,
    task: TaskType,
    trusted_only: bool,
    own_only: bool = False,
    past: "Past | None" = None,
) -> Found:
    """`own_only` keeps to the accepted records that are on the seeds themselves."""
    found = Found()
    if not budget:
        return found
    # The newest anchors say nothing about the past, or about which records were reviewed.
    is_bounded = not (past or trusted_only) and budget <= _MOST_BOUNDED_BUDGET
    most_distant = max(FEWEST_DISTANT, 2 * budget // _LINE_FRAME) if is_bounded else 0
    rows, found.has_uncounted = anchors_near(code, readings, neighbours, most_distant)
    if past:
        states = past.states({row.key for row in rows})
        rows = [row._replace(**states[row.key]._asdict(), drifted=False) for row in rows if row.key in states]
    now, ranked = past.moment.time if past else times.now(), []
    hidden = _hidden_proposals(list({row.key for row in rows if row.status == "proposed"}), now)
    found.remembered = {
        row.path for row in rows if row.state in FOUND and row.key not in hidden and _is_current(row, now)
    }
    for key, (nearness, row) in by_record(code, readings, neighbours, rows).items():
        if own_only and (nearness is not Nearness.OWN or row.status != "accepted"):
            continue
        section = None if key in hidden else _section(row, nearness, now)
        if section is not None and trusted_only and (row.trust != Trust.REVIEWED or row.status != "accepted"):
            found.untrusted += 1
        elif section is not None:
            ranked.append((section, nearness, row))
        elif nearness < Nearness.WAS_HERE and len(found.watched) < _MOST_WATCHED_UNSERVED:
            # An edit can bring it back into force.
            found.watched.add(uid_of(key))
    # Ids begin with their time, so among equals the newest comes first.
    ranked.sort(key=lambda item: item[2].key, reverse=True)
    ranked.sort(key=lambda item: _rank(task, *item))
    # Loading is most of an answer's cost, so it stops where even the shortest lines would not fit.
    sizes = accumulate(_LINE_FRAME + min(row.advice_length, SHORT_ADVICE) for *_, row in ranked)
    fitting = sum(size <= budget for size in sizes) + 1
    found.unloaded = [section for section, *_ in ranked[fitting:]]
    found.hits = _load(ranked[:fitting], trusted_only, now, past)
    found.watched.update(record.uid for hit in found.hits for record in (hit.record, *hit.evidence))
    return found


def _rank(task: TaskType, section: Section, nearness: Nearness, row: Row) -> tuple[float, ...]:
    is_direct = nearness < Nearness.WAS_HERE
    return (
        section is Section.PROPOSALS and not is_direct,
        not (task.own_first and nearness is Nearness.OWN and section <= Section.FACTS),
        task.turn(_group(section, nearness, row)),
        -nearness if task.widest_first and is_direct else nearness,
        row.status == "superseded",
        row.kind not in schema.MISTAKES,
        not (task.drifted_first and row.drifted),
        -TRUST_WEIGHTS[row.trust],
    )


def _group(section: Section, nearness: Nearness, row: Row) -> Group:
    if section is Section.PROPOSALS:
        return Group.PROPOSAL
    if section is not Section.RELATED:
        return Group(row.kind) if row.kind else Group.FACT
    if nearness <= Nearness.WAS_HERE:
        return Group.HISTORY
    is_linked_mistake = nearness is Nearness.NEIGHBOUR and row.kind in schema.MISTAKES
    return Group.LINKED_MISTAKE if is_linked_mistake else Group.RELATED


def _is_current(row: Row | Record, now: datetime) -> bool:
    return row.status in ("accepted", "proposed") and (
        row.contested or not row.valid_to or row.valid_to > now
    )


def _section(row: Row, nearness: Nearness, now: datetime) -> Section | None:
    if row.status == "superseded":
        return Section.RELATED if row.kind and nearness is Nearness.OWN else None
    if not _is_current(row, now):
        return None
    if row.status == "proposed":
        return Section.PROPOSALS if nearness < Nearness.NEIGHBOUR else None
    if nearness >= Nearness.WAS_HERE:
        return Section.RELATED
    return (
        Section.MISTAKES if row.kind in schema.MISTAKES else Section.DECISIONS if row.kind else Section.FACTS
    )


def _hidden_proposals(keys: list[str], now: datetime) -> set[str]:
    if not (keys and config.serves_proposals()):
        return set(keys)
    if not (days := config.proposal_window_days()):
        return set()
    old = Record.objects.filter(valid_from__lt=now - timedelta(days=days))
    return set(among(old.values_list("key", flat=True), "key", keys))


def _load(
    chosen: list[tuple[Section, Nearness, Row]], trusted_only: bool, now: datetime, past: "Past | None"
) -> list[Hit]:
    keys = [row.key for _, _, row in chosen]
    loaded = {record.key: record for record in among(Record.objects.defer(*_UNSHOWN), "key", keys)}
    evidence = defaultdict(list)
    links = sorted(select(Support, ("fact", "decision"), "decision", keys))
    facts = {fact.key: fact for fact in among(Record.objects.all(), "key", {key for key, _ in links})}
    if past:
        loaded, facts = ({each.key: each for each in past.records(own.values())} for own in (loaded, facts))
    for fact_key, decision_key in links:
        fact = facts.get(fact_key)
        if (
            fact
            and fact.status == "accepted"
            and _is_current(fact, now)
            and (fact.trust == Trust.REVIEWED or not trusted_only)
        ):
            evidence[decision_key].append(fact)
    lost = {row.key for _, _, row in chosen if row.state not in FOUND}
    anchors = records.anchors_by_record(
        key for key, record in loaded.items() if record.drifted or key in lost
    )
    hits = [
        Hit(
            loaded[row.key],
            section,
            nearness,
            Place(row.path, row.name),
            anchors[row.key],
            evidence[row.key],
            trusted_only=trusted_only,
        )
        for section, nearness, row in chosen
        if row.key in loaded
    ]
    return hits if past else _with_rivals(hits)


def _with_rivals(hits: list[Hit]) -> list[Hit]:
    """Give a contested record's rivals room right after it. One that is about other code is related."""
    by_key = {hit.record.key: hit for hit in hits}
    ordered: dict[str, Hit] = {}
    for hit in hits:
        record = hit.record
        ordered.setdefault(record.key, hit)
        for rival in conflicts.rivals_of(record):
            assert isinstance(rival, Record)
            hit.rivals.append(rival.uid)
            # Anyone can write a record and set it against a reviewed one.
            if hit.trusted_only and rival.trust != Trust.REVIEWED:
                continue
            if rival.key not in by_key:
                anchors = records.anchors_by_record([rival.key])[rival.key]
                place = anchors[0].place if anchors else hit.place
                by_key[rival.key] = Hit(
                    rival,
                    Section.RELATED,
                    Nearness.NEIGHBOUR,
                    place,
                    anchors,
                    [],
                    [record.uid],
                    hit.trusted_only,
                )
            ordered.setdefault(rival.key, by_key[rival.key])
    return list(ordered.values())
