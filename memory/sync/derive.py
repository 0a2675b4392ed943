"""The columns and rows that follow from several files together: standing, and anchors."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, datetime
from itertools import combinations, islice, product
from typing import NamedTuple

from memory.graph.places import Place
from memory.models import Anchor, Binding, Domain, Entity, Event, Record, Repository
from memory.models.repository import uid_of
from memory.store import anchor_events, digests, disputes, names, standing
from memory.store.encoding import Json
from memory.store.events import EventType, Happening
from memory.store.schema import CODE_TIER
from memory.store.standing import Standing
from memory.sync import tables
from memory.sync.anchors import keeping_places
from memory.sync.tables import among, select

_STANDING = ("status", "trust", "edited", "contested", "contest", "guarded")
_MOST_TWIN_DIGESTS = 256


class _Member(NamedTuple):
    uid: str
    type: str
    supersedes: str
    file_status: str
    text_digest: str
    provenance: Json
    clash: str
    file_valid_to: datetime | None


class _Bound(NamedTuple):
    entity_uid: str
    relation: str
    entity: tuple[str, str] | None  # Its name and path; None if its file is missing.


def records(repository: Repository, touched: set[str], neighbours: set[str]) -> None:
    """Rebuild the anchors of the touched records, and the standing of their whole families."""
    family, events = _with_opponents(repository, touched | neighbours)
    bound = _bindings(repository, family, events)
    heirs = _heirs(family, events, bound)
    # What an heir's anchors are depends on its predecessors' files too.
    touched = touched | {
        uid for uid, member in family.items() if member.supersedes and not _is_ours(events, uid)
    }
    standings, details = {}, {}
    anchors: list[Json] = []
    for uid, member in family.items():
        own = events.get(uid, ())
        # The records that it has its anchors from, oldest first, and then itself.
        line = [*reversed(standing.ancestors_of(uid, heirs)), uid]
        entries = anchor_events.anchor_entries(event for elder in line for event in events.get(elder, ()))
        attached = [binding for binding in bound[uid] if entries.get(binding.entity_uid) != {}]
        digest = digests.with_anchors(member.text_digest, (binding.entity_uid for binding in attached))
        state = standings[uid] = standing.own_standing(
            member.file_status,
            digest,
            member.provenance["source"],
            own,
            clash=member.clash,
            equal_digests=_twin_digests(member.text_digest, attached, entries) if own else (),
        )
        details[uid] = (digest, None if state.overrules_end else member.file_valid_to, *_from_capture(own))
        if uid in touched:
            commits = _peer_commits(uid, line, family, own, guarded=state.guarded)
            anchors.extend(_anchors(repository, uid, attached, entries, *commits))
    links = {}
    for uid, member in family.items():
        if member.supersedes and member.supersedes not in family:
            # Its file may be in conflict after a merge, which is just when its successors are rivals.
            standings[member.supersedes] = Standing("superseded")
        if member.supersedes and family.get(member.supersedes, member).type == member.type:
            links[uid] = member.supersedes
    standing.settle_successions(standings, links)
    flags = disputes.settle(
        standings, events, ending={uid for uid in events.keys() & family if details[uid][1]}
    )

    tables.update(
        Record,
        (*_STANDING, "digest", "valid_to", "drift_when", "referent", "look_again", "disputes"),
        (
            (
                *_columns(standings[uid]),
                *details[uid],
                _due(events.get(uid, [])),
                flags.get(uid, []),
                repository.key(uid),
            )
            for uid in sorted(family)
        ),
    )
    with keeping_places(repository, touched):
        tables.delete(Anchor, "record", map(repository.key, touched))
        tables.insert(Anchor, anchors, repository)
    # Locating sets these flags, and never visits a record that has no anchors.
    anchored = {anchor["record_id"] for anchor in anchors}
    bare = {repository.key(uid) for uid in touched & family.keys()} - anchored
    tables.update(Record, ("drifted", "orphaned"), ((False, False, key) for key in bare))
    _mark_requests(repository, events, standings)


def domains(repository: Repository) -> None:
    """There are few domains, so all are worked out again."""
    rows = list(Domain.objects.filter(repository=repository))
    events = events_of(repository, (row.uid for row in rows))
    standings = {}
    for row in rows:
        # A domain is dropped where a record is rejected or retired.
        status = "rejected" if row.file_status == "dropped" else row.file_status
        own = events.get(row.uid, ())
        state = standings[row.key] = standing.own_standing(status, row.digest, "", own, clash=row.clash)
        if state.status in ("rejected", "deprecated"):
            state.status = "dropped"
    standing.settle_successions(standings, {row.key: repository.key(row.supersedes) for row in rows})
    standing.mark_rivals(standings, {row.key: row.slug for row in rows})
    tables.update(Domain, _STANDING, ((*_columns(state), key) for key, state in standings.items()))


def _columns(state: Standing) -> tuple[object, ...]:
    return state.status, str(state.trust), state.edited, state.contested, str(state.contest), state.guarded


def _due(events: list[Happening]) -> date | None:
    reminder = disputes.reminder(events)
    return reminder and date.fromisoformat(reminder.details["due"])


def _with_opponents(
    repository: Repository, uids: set[str]
) -> tuple[dict[str, _Member], dict[str, list[Happening]]]:
    """The families and their events. A contradiction ends with either side, so both are worked out."""
    family: dict[str, _Member] = {}
    events: dict[str, list[Happening]] = {}
    asked: set[str] = set()
    while uids:
        found = _families(repository, uids)
        new = (found.keys() | uids) - asked
        family, asked = family | found, asked | new
        events |= (own := events_of(repository, new))
        uids = set[str]().union(*map(disputes.others_named, own.values())) - asked
    return family, events


def _families(repository: Repository, uids: set[str]) -> dict[str, _Member]:
    """The records, with everything that they supersede or that supersedes them, however far away."""
    rows = Record.objects.values_list(*_Member._fields)
    family: dict[str, _Member] = {}
    asked: set[str] = set()
    while uids:
        asked |= uids
        found = [
            *among(rows, "key", map(repository.key, uids - family.keys())),
            *among(rows.filter(repository=repository), "supersedes", uids),
        ]
        family.update((row[0], _Member(*row)) for row in found)
        uids = {uid for row in found for uid in (row[0], row[2]) if uid} - asked
    return family


def events_of(repository: Repository, uids: Iterable[str]) -> dict[str, list[Happening]]:
    rows = Event.objects.filter(repository=repository).values_list(
        "record_id", "uid", "type", "by_person", "details"
    )
    events = defaultdict(list)
    # Sorted here, because a database's collation could order ids differently.
    for row in sorted(among(rows, "record_id", uids), key=lambda row: row[1]):
        events[row[0]].append(Happening(*row[1:]))
    return {uid: standing.in_effect(own) for uid, own in events.items()}


def _bindings(
    repository: Repository, uids: Iterable[str], events: Mapping[str, list[Happening]]
) -> dict[str, list[_Bound]]:
    keys = map(repository.key, uids)
    bindings = select(Binding, ("record", "entity", "relation"), "record", keys, tier=CODE_TIER)
    # A merge that kept one side of the bindings file still has the events of both.
    if added := {
        (repository.key(uid), repository.key(entry["entity_id"]))
        for uid, own in events.items()
        for event in own
        if event.type == EventType.ANCHORED
        for entry in event.details.get("anchors", ())
    }:
        bindings += [(*pair, "affects") for pair in sorted(added - {binding[:2] for binding in bindings})]
    wanted = {binding[1] for binding in bindings}
    entities = {
        row[0]: row[1:]
        for row in select(Entity, ("key", "name", "file_path"), "key", wanted, kind="concrete")
    }
    bound = defaultdict(list)
    for record_key, entity_key, relation in bindings:
        bound[uid_of(record_key)].append(_Bound(uid_of(entity_key), relation, entities.get(entity_key)))
    return bound


def _twin_digests(text_digest: str, bindings: list[_Bound], entries: dict[str, dict[str, Json]]) -> list[str]:
    """Branches can tie a record to one piece of code by different entities. A review of either covers it."""
    if len(bindings) < 2:
        return []
    twins: dict[object, list[str]] = defaultdict(list)
    for uid, _, entity in sorted(bindings):
        places = frozenset(entries.get(uid, ()))
        twins[places or (names.entity_identity(*entity) if entity else uid)].append(uid)
    if len(twins) == len(bindings):
        return []
    choices = (
        [some for size in (1, 2, len(uids)) for some in combinations(uids, size)] for uids in twins.values()
    )
    return [
        digests.with_anchors(text_digest, (uid for some in choice for uid in some))
        for choice in islice(product(*(dict.fromkeys(each) for each in choices)), _MOST_TWIN_DIGESTS)
    ]


def _from_capture(events: Iterable[Happening]) -> tuple[str, Json | None]:
    """The record's rule for drift, and the URL that it is about."""
    rule, referent = "", None
    for event in events:
        if event.type in (EventType.CAPTURED, EventType.CONFIRMED):
            rule = event.details.get("drift_when", rule)
            if "referent" in event.details:
                state = "confirmed" if event.type == EventType.CONFIRMED else "unknown"
                referent = event.details["referent"] | {"state": state}
    return rule, referent


def _is_ours(events: Mapping[str, list[Happening]], uid: str) -> bool:
    return any(event.type == EventType.CAPTURED for event in events.get(uid, ()))


def _heirs(
    family: Mapping[str, _Member], events: Mapping[str, list[Happening]], bound: Mapping[str, list[_Bound]]
) -> dict[str, str]:
    """The peer's successors that copied their predecessor's bindings, each with that predecessor.

    The peer does not follow code, so the names that it copies may by now be gone, or mean other code.
    """
    heirs = {}
    for uid, member in family.items():
        if member.supersedes in family and not _is_ours(events, uid):
            old, new = ({binding.entity_uid for binding in bound[each]} for each in (member.supersedes, uid))
            if old and old <= new:
                heirs[uid] = member.supersedes
    return heirs


def _peer_commits(
    uid: str, line: list[str], family: Mapping[str, _Member], events: Iterable[Happening], *, guarded: bool
) -> tuple[str, str]:
    """Where to follow from if no event says, and a later commit at which the peer held the record true."""
    checks = [event.details["commit"] for event in events if event.type == EventType.VERIFIED]
    commits = [commit for elder in line if (commit := family[elder].provenance["commit"])]
    if checks and not guarded:  # The peer's check is an agent's, so it cannot vouch for a reviewed record.
        return checks[-1] if len(line) == 1 or not commits else commits[0], checks[-1]
    own = family[uid].provenance["commit"] or ""
    return commits[0] if commits else "", own if len(line) > 1 else ""


def _anchors(
    repository: Repository,
    uid: str,
    bindings: list[_Bound],
    entries: dict[str, dict[str, Json]],
    peer_commit: str,
    vouched_commit: str,
) -> Iterator[Json]:
    for binding in bindings:
        origins = [_captured_origin(entry, binding) for entry in entries.get(binding.entity_uid, {}).values()]
        if not origins and binding.entity:
            target, place = names.described(*binding.entity)
            origins = [(str(place), target.value, place, peer_commit, None)]
        for written, target_name, place, commit, details in origins:
            yield {
                "record_id": repository.key(uid),
                "entity_id": repository.key(binding.entity_uid),
                "relation": binding.relation,
                "written": written,
                "target": target_name,
                "origin_path": place.path,
                "origin_name": place.name,
                "origin_commit": commit,
                "origin_details": details,
                "vouched_commit": "" if vouched_commit == commit else vouched_commit,
                "path": place.path,
                "name": place.name,
            }


def _captured_origin(entry: Json, binding: _Bound) -> tuple[str, str, Place, str, Json | None]:
    details = {name: entry[name] for name in ("fingerprint", "lookalikes", "descriptor", "absent")}
    if binding.entity:
        name, path = binding.entity
        # Pinning, and the peer's own sync, rewrite the entity's descriptor.
        if entry["descriptor"] != str(Place(path, name)):
            details["pinned"] = list(names.described(name, path)[1])
    return (
        entry["written"],
        entry["target"],
        Place(entry["file_path"], entry["name"]),
        entry["commit"],
        details,
    )


def _mark_requests(
    repository: Repository, events: dict[str, list[Happening]], standings: dict[str, Standing]
) -> None:
    rows = []
    for uid, happenings in events.items():
        in_force = uid in standings and standings[uid].status == "accepted"
        waiting = standing.open_requests(happenings) if in_force else set()
        rows += [
            (event.id in waiting, repository.key(event.id))
            for event in happenings
            if event.type == EventType.REQUESTED
        ]
    tables.update(Event, ("awaiting",), rows)
