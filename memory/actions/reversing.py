"""Taking a verdict back. That is a new event; and where the verdict changed a record's file, a copy."""

from dataclasses import dataclass

from memory.actions import copies, review, succession
from memory.actions.drafts import Scrubber
from memory.errors import Conflict
from memory.models import Event, Record, Repository
from memory.models.records import Ratifiable
from memory.recall import lineage, reversals
from memory.recall.reversals import LastVerdict, Step
from memory.recall.text import echo
from memory.store.events import Actor, EventType
from memory.sync import anchors as anchoring
from memory.sync import freshness
from memory.sync.code import Code
from memory.sync.writing import Change, writing


@dataclass
class Reversed:
    id: str  # The record that stands where it stood before: a copy, or the record itself.
    is_repeat: bool = False


def reverse(repository: Repository, uid: str, verdict_id: str, *, by: Actor, reason: str = "") -> Reversed:
    """Take back a record's last verdict, which must be the one named, with those that went with it."""
    review.check_is_reviewer(by)
    reason = Scrubber().optional("reason", reason)
    freshness.catch_up(repository, records=[uid])
    about, retry_key = _concerned(repository, uid), f"reverse {uid} {verdict_id}"
    with writing(
        repository, by, f"Take back the verdict on {echo(uid)}", about=about, retry_key=retry_key
    ) as change:
        item = _record(repository, uid)
        verdict = reversals.last_verdict(item)
        if verdict is None or verdict.id != verdict_id:
            return _earlier_reversal(item, verdict_id)
        result = _take_back(change, anchoring.listed(repository), verdict, reason)
    anchoring.located(repository)
    return result


def _record(repository: Repository, uid: str) -> Ratifiable:
    item = review.subject(repository, uid)
    return item if isinstance(item, Ratifiable) else _record(repository, item.record_id)


def _concerned(repository: Repository, uid: str) -> list[str]:
    item = _record(repository, uid)
    steps = reversals.steps(verdict) if (verdict := reversals.last_verdict(item)) else []
    restored = [each.source for step in steps for each in step.restored]
    facts = copies.evidence_of([each.pk for each in (item, *restored)]) if restored else []
    return sorted({each.uid for each in (item, *(step.verdict.item for step in steps), *restored, *facts)})


def _earlier_reversal(item: Ratifiable, verdict_id: str) -> Reversed:
    for event in Event.objects.filter(
        repository=item.repository_id, record_id=item.uid, type=EventType.REVERSED
    ):
        if verdict_id in event.details.get("after", [reversals.IN_FILE]):
            return Reversed(event.details.get("successor", item.uid), is_repeat=True)
    raise Conflict(
        f"{item.uid} has moved on since that verdict, so nothing was taken back.",
        fix="See its timeline, and act on the record as it is now.",
    )


def _take_back(change: Change, code: Code, verdict: LastVerdict, reason: str) -> Reversed:
    successors: dict[str, str] = {}
    steps = reversals.steps(verdict)
    # Decisions come before their evidence, whose copies must name theirs.
    for step in steps:
        successor = _restore(change, code, step, successors)
        undone = step.verdict
        change.append(
            EventType.REVERSED, undone.item.uid, after=undone.event_ids, successor=successor, reason=reason
        )
    for fact in copies.evidence_of([change.repository.key(uid) for uid in successors]):
        if fact.uid not in successors:
            copies.move_evidence(
                change, code, fact, copies.supports_of(_as_before(fact, verdict), successors)
            )
    return Reversed(successors.get(verdict.item.uid, verdict.item.uid))


def _restore(change: Change, code: Code, step: Step, successors: dict[str, str]) -> str:
    """Write the step's copies, and return the id of the last."""
    item = step.verdict.item
    if not step.restored:
        return ""
    last = item.uid
    for source, status, is_reviewed in step.restored:
        made = copies.copy(
            change, code, source, status, supersedes=last, **copies.supports_of(source, successors)
        )
        if is_reviewed:
            copies.carry_review(change, made, source)
        last = successors[source.uid] = made.uid
    successors[item.uid] = last
    if item.is_open or step.restored[0].status == "accepted":
        succession.give_way(change, item)
    return last


def _as_before(fact: Record, verdict: LastVerdict) -> Ratifiable:
    """A fact that the verdict itself moved to a new decision goes back to the one that it came from."""
    return (lineage.predecessor_of(fact) if fact.valid_from == verdict.at else None) or fact
