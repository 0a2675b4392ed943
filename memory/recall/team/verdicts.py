"""The site's side: the verdicts that a checkout may not have pulled."""

from collections.abc import Collection, Iterable
from typing import Any

from django.db.models import Q
from django.db.models.functions import Coalesce

from memory.models import Event, Record, Repository
from memory.models.records import unexpired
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

_VERDICTS = (EventType.REVIEWED.value, EventType.RETIRED.value)
_EVENT = ("uid", "record_id", "type", "by", "by_person", "reason", "details")
_RECORD = ("uid", "status", "trust", "digest", "contested", "valid_to", "ratified_by")


def latest(repository: Repository, on_the_code: Collection[str], staged: Staged) -> tuple[list[Verdict], str]:
    """The verdicts, and the id of the oldest recent ending if older ones were left out."""
    rows = Record.objects.filter(repository=repository)
    ended = rows.filter(Q(status__in=ENDED) | ~unexpired(times.now()))
    when = Coalesce("valid_to", "ratified_at", "valid_from")
    endings = list(ended.order_by(when.desc(), "-key").values_list("uid", flat=True)[: MOST_ENDINGS + 1])
    events = Event.objects.filter(repository=repository, type__in=_VERDICTS)
    reviewed = events.order_by("-uid").values_list("record_id", flat=True)[:MOST_REVIEWS]
    uids = list(dict.fromkeys((*endings[:MOST_ENDINGS], *reviewed, *list(on_the_code)[:MOST_ON_THE_CODE])))

    records = {row["uid"]: row for row in among(rows.values(*_RECORD), "key", map(repository.key, uids))}
    last = _last_by_record(among(events.values(*_EVENT), "record_id", uids))
    found = {uid: _as_mirrored(records.get(uid), last.get(uid)) for uid in uids}
    _name_successors(repository, found)
    _add_staged(repository, found, staged)
    return list(filter(None, found.values())), endings[MOST_ENDINGS - 1] if endings[MOST_ENDINGS:] else ""


def _last_by_record(events: Iterable[Any]) -> dict[str, Json]:
    return {event["record_id"]: event for event in sorted(events, key=lambda event: event["uid"])}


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
        is_its_cause = given and given.status in ENDED and status != "superseded"
        return given._replace(status=status) if given and is_its_cause else Verdict(record["uid"], status)
    if given and given.status == status == "accepted" and record["trust"] == Trust.REVIEWED:
        return given._replace(digest=record["digest"])
    return None


def _of_event(event: Json) -> Verdict | None:
    is_acceptance = event["details"].get("verdict") == "accept"
    if is_acceptance and not event["by_person"]:
        return None
    ending = "deprecated" if event["type"] == EventType.RETIRED else "rejected"
    return Verdict(
        event["record_id"],
        "accepted" if is_acceptance else ending,
        event=event["uid"],
        digest=event["details"].get("digest", ""),
        by=one_line(event["by"], LONGEST_NAME),
        reason="" if is_acceptance else one_line(event["reason"], LONGEST_REASON),
    )


def _name_successors(repository: Repository, found: dict[str, Verdict | None]) -> None:
    """Only one in force is quoted: a successor that has ended in turn would be a wrong record."""
    superseded = [uid for uid, verdict in found.items() if verdict and verdict.status == "superseded"]
    rows = Record.objects.filter(repository=repository).in_force().order_by("key")
    for successor in among(rows.values("uid", "supersedes", "title", "choice"), "supersedes", superseded):
        found[successor["supersedes"]] = _replaced_by(successor)


def _replaced_by(successor: Json) -> Verdict:
    advice = advice_of(successor)
    return Verdict(successor["supersedes"], "superseded", successor=successor["uid"], successor_advice=advice)


def _add_staged(repository: Repository, found: dict[str, Verdict | None], staged: Staged) -> None:
    last = _last_by_record(event for event in staged.events if event["type"] in _VERDICTS)
    pending = {uid: verdict for uid, event in last.items() if (verdict := _of_event(event))}
    accepted = [uid for uid, verdict in pending.items() if verdict.status == "accepted"]
    family = Record.objects.filter(Q(repository=repository) | Q(repository__parent=repository))
    successors = family.exclude(supersedes="").values("uid", "supersedes", "title", "choice")
    new = [staged.records[uid] for uid in accepted if staged.records.get(uid, {}).get("supersedes")]
    pending |= {
        each["supersedes"]: _replaced_by(each) for each in (*among(successors, "uid", accepted), *new)
    }
    found |= {uid: verdict._replace(is_pending=True) for uid, verdict in pending.items()}
    for uid, verdict in found.items():
        if verdict and verdict.successor in pending and pending[verdict.successor].status in ENDED:
            found[uid] = verdict._replace(successor="", successor_advice="")
