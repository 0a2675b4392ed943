"""The site's side: the verdicts that a checkout may not have pulled."""

from collections.abc import Collection, Iterable
from typing import Any

from django.db.models import Q
from django.db.models.functions import Coalesce

from memory.models import Event, Record, Repository
from memory.models.repository import uid_of
from memory.recall.team.news import ENDED, LONGEST_NAME, LONGEST_REASON, Verdict, advice_of
from memory.recall.team.staged import Staged
from memory.recall.text import one_line
from memory.store import times
from memory.store.encoding import Json
from memory.store.events import EventType
from memory.store.standing import OPEN, Trust
from memory.sync.tables import among

# A checkout that is far behind still learns of the verdicts on the code that it asks about.
MOST_ENDINGS, MOST_REVIEWS, MOST_ON_THE_CODE = 200, 100, 200
# Of the latest endings, no answer has room to quote the successors of more.
_MOST_QUOTED = 20

_VERDICTS = (EventType.REVIEWED.value, EventType.RETIRED.value)
_DECIDING = (*_VERDICTS, EventType.REVERSED.value)
_EVENT = ("uid", "record_id", "type", "by", "by_person", "reason", "details")
_RECORD = ("uid", "status", "trust", "digest", "contested", "valid_to")
_SUCCESSOR = ("uid", "supersedes", "title", "choice")


def latest(repository: Repository, on_the_code: Collection[str], staged: Staged) -> tuple[list[Verdict], str]:
    """The verdicts, and the id of the oldest recent ending if older ones were left out."""
    endings, has_older = _latest_endings(repository)
    near = list(on_the_code)[:MOST_ON_THE_CODE]
    events = Event.objects.filter(repository=repository, type__in=_DECIDING)
    reviewed = events.order_by("-uid").values_list("record_id", flat=True)[:MOST_REVIEWS]
    uids = list(dict.fromkeys((*endings, *reviewed, *near)))

    rows = among(Record.objects.values(*_RECORD), "key", map(repository.key, uids))
    records = {row["uid"]: row for row in rows}
    undone = _taken_back(staged.events)
    standing = _last_by_record(among(events.values(*_EVENT), "record_id", uids))
    mirrored = (_as_mirrored(records.get(uid), standing.get(uid)) for uid in uids)
    found = {verdict.id: verdict for verdict in mirrored if verdict and verdict.event not in undone}
    found |= _with_successors(repository, found, {*endings[:_MOST_QUOTED], *near})
    return list(_with_staged(repository, found, staged).values()), endings[-1] if has_older else ""


def _latest_endings(repository: Repository) -> tuple[list[str], bool]:
    """Newest first, and whether there are more."""
    # These columns are all in one index, so no row is read.
    ended = Q(status__in=ENDED) | Q(valid_to__lte=times.now())
    rows = Record.objects.filter(ended, repository=repository)
    keys = rows.order_by(Coalesce("valid_to", "valid_from").desc(), "-key").values_list("key", flat=True)
    uids = [uid_of(key) for key in keys[: MOST_ENDINGS + 1]]
    return uids[:MOST_ENDINGS], len(uids) > MOST_ENDINGS


def _taken_back(events: Iterable[Json]) -> set[str]:
    reversals = (event for event in events if event["type"] == EventType.REVERSED and event["by_person"])
    return {uid for event in reversals for uid in event["details"].get("after", ())}


def _last_by_record(events: Iterable[Any]) -> dict[str, Json]:
    """The last verdict on each record that nobody has taken back."""
    ordered = sorted(events, key=lambda event: event["uid"])
    undone = _taken_back(ordered)
    return {
        each["record_id"]: each for each in ordered if each["type"] in _VERDICTS and each["uid"] not in undone
    }


def _as_mirrored(record: Json | None, event: Json | None) -> Verdict | None:
    """A verdict on a proposal that is still on a branch is an event with no record beside it."""
    given = _of_event(event) if event else None
    if record is None:
        return given
    if record["contested"]:
        return None
    status = record["status"]
    if status in OPEN and record["valid_to"] and record["valid_to"] <= times.now():
        status = "deprecated"
    if status in ENDED:
        return given if given and given.status in ENDED else Verdict(record["uid"], status)
    if given and given.status == status == "accepted" and record["trust"] == Trust.REVIEWED:
        return given._replace(digest=record["digest"])
    return None


def _of_event(event: Json) -> Verdict | None:
    signed = {"id": event["record_id"], "event": event["uid"], "by": one_line(event["by"], LONGEST_NAME)}
    if event["details"].get("verdict") == "accept":
        digest = event["details"].get("digest", "")
        return Verdict(status="accepted", digest=digest, **signed) if event["by_person"] else None
    ending = "deprecated" if event["type"] == EventType.RETIRED else "rejected"
    return Verdict(status=ending, reason=one_line(event["reason"], LONGEST_REASON), **signed)


def _with_successors(repository: Repository, found: dict[str, Verdict], uids: set[str]) -> dict[str, Verdict]:
    """Only one in force is quoted: a successor that has ended in turn would be a wrong record."""
    superseded = [uid for uid in uids if uid in found and found[uid].status == "superseded"]
    rows = Record.objects.filter(repository=repository).values(*_SUCCESSOR, "status")
    successors = sorted(among(rows, "supersedes", superseded), key=lambda row: row["uid"])
    return {row["supersedes"]: _replaced_by(row) for row in successors if row["status"] == "accepted"}


def _replaced_by(successor: Any) -> Verdict:
    advice = advice_of(successor)
    return Verdict(successor["supersedes"], "superseded", successor=successor["uid"], successor_advice=advice)


def _with_staged(repository: Repository, found: dict[str, Verdict], staged: Staged) -> dict[str, Verdict]:
    events = _last_by_record(staged.events)
    pending = {uid: verdict for uid, event in events.items() if (verdict := _of_event(event))}
    accepted = [uid for uid, verdict in pending.items() if verdict.status == "accepted"]
    family = [repository, *repository.branches.all()] if accepted else []
    rows = among(
        Record.objects.values(*_SUCCESSOR), "key", (at.key(uid) for at in family for uid in accepted)
    )
    new = (staged.records[uid] for uid in accepted if uid in staged.records)
    pending |= {each["supersedes"]: _replaced_by(each) for each in (*rows, *new) if each["supersedes"]}
    ended = {uid for uid, verdict in pending.items() if verdict.status in ENDED}
    both = found | {uid: verdict._replace(is_pending=True) for uid, verdict in pending.items()}
    return {
        uid: verdict._replace(successor="", successor_advice="") if verdict.successor in ended else verdict
        for uid, verdict in both.items()
    }
