"""Verdicts on decisions, facts, domains, and agents' requests."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from memory.actions import maintain, succession
from memory.actions.binding import entity_for
from memory.actions.drafts import Scrubber
from memory.errors import Conflict, NotAllowed, SidegraphError
from memory.models import Domain, Event, Record, Repository
from memory.models.records import Ratifiable
from memory.recall import records
from memory.recall.text import echo
from memory.store.encoding import storable
from memory.store.events import Actor
from memory.store.standing import OPEN, Trust
from memory.sync import freshness
from memory.sync.writing import Change, writing

# By id, the digest of each text that the reviewer was shown. None if the verdict names no particular text.
Seen = Mapping[str, str] | None


class EditedMeanwhile(Conflict):
    code = "edited-meanwhile"


@dataclass
class Verdict:
    id: str
    outcome: str  # accepted or dropped
    is_repeat: bool = False  # It stood so already, and nothing was written.
    evidence: list[str] = field(default_factory=list)  # The facts that went with it.


def accept(repository: Repository, uid: str, *, by: Actor, reason: str = "", seen: Seen = None) -> Verdict:
    """Accept a proposal with its proposed evidence, or, as a person, vouch for an accepted record."""
    reason = Scrubber().optional("reason", reason)
    with writing(repository, by, f"Accept {echo(uid)}", about=[uid]) as change:
        item = _subject(repository, uid, seen)
        if isinstance(item, Event):
            return Verdict(
                item.uid, "accepted", is_repeat=not maintain.answer_request(change, item, True, reason)
            )
        if item.is_open and item.file_status == "rejected":
            raise Conflict(
                f"Two branches disagreed about {item.uid}, and their merge kept the rejected file.",
                fix="Restore the accepted file from git and accept again, or supersede it.",
            )
        if not item.is_open:
            raise Conflict(
                f"{item.uid} is no longer open: it is {_ended(item)}.", fix="Supersede it to bring it back."
            )
        verdict = Verdict(item.uid, "accepted")
        if item.status == "accepted" and (
            not by.is_person or (item.trust == Trust.REVIEWED and not item.contested)
        ):
            verdict.is_repeat = True
            _finish(change, item)
            return verdict
        if refusal := _needs_person(change, item):
            raise NotAllowed(refusal, fix="Ask one to accept it in the admin, or with `sidegraph ratify`.")
        _accept(change, item, reason)
        for fact in _proposed_evidence(repository, item):
            if (seen is None or seen.get(fact.uid) == fact.digest) and not _needs_person(change, fact):
                _accept(change, fact, "")
                verdict.evidence.append(fact.uid)
    return verdict


def reject(repository: Repository, uid: str, *, by: Actor, reason: str = "", seen: Seen = None) -> Verdict:
    """Reject a proposal, with the evidence that only it needed. A person may reject an accepted record."""
    reason = Scrubber().optional("reason", reason)
    with writing(repository, by, f"Reject {echo(uid)}", about=[uid]) as change:
        item = _subject(repository, uid, seen)
        if isinstance(item, Event):
            return Verdict(
                item.uid, "dropped", is_repeat=not maintain.answer_request(change, item, False, reason)
            )
        verdict = Verdict(item.uid, "dropped", is_repeat=item.status in ("rejected", "deprecated", "dropped"))
        if verdict.is_repeat:
            _finish(change, item)
            return verdict
        if item.status == "superseded":
            raise Conflict(f"{item.uid} is superseded.", fix=succession.point_to_successor(item))
        if item.status == "accepted" and not by.is_person and (item.guarded or isinstance(item, Record)):
            raise NotAllowed(f"{item.uid} is accepted, not proposed.", fix="Supersede or retire it instead.")
        _reject(change, item, reason)
        for fact in _proposed_evidence(repository, item):
            others = Record.objects.filter(evidence__fact=fact).exclude(pk=item.pk)
            if not others.exclude(status="rejected").exists():
                _reject(change, fact, f"The decision that it supports, {item.uid}, was rejected.")
                verdict.evidence.append(fact.uid)
    return verdict


def ratify(
    repository: Repository,
    *,
    by: Actor,
    accepted: Iterable[str] = (),
    dropped: Iterable[str] = (),
    reason: str = "",
) -> dict[str, str]:
    """Give many verdicts. Each id gets an outcome that starts `accepted`, `dropped` or `error:`."""
    accepted, dropped, outcomes = dict.fromkeys(accepted), dict.fromkeys(dropped), {}
    # Drops go first, so that a fact that is dropped by name is not accepted along with its decision.
    for uid in dropped | accepted:
        try:
            if uid in accepted and uid in dropped:
                raise Conflict("It is both to be accepted and to be dropped.", fix="Choose one.")
            verdict = (reject if uid in dropped else accept)(repository, uid, by=by, reason=reason)
        except SidegraphError as error:
            outcomes[echo(uid, 200)] = f"error: {error}"
        else:
            evidence = f", with its evidence {', '.join(verdict.evidence)}" if verdict.evidence else ""
            outcomes[echo(uid, 200)] = verdict.outcome + (" already" if verdict.is_repeat else evidence)
    return outcomes


def _subject(repository: Repository, uid: str, seen: Seen) -> Ratifiable | Event:
    keys = [repository.key(storable(spelling)) for spelling in (uid.strip(), uid.strip().upper())]
    if request := Event.objects.filter(pk__in=keys, type="requested").first():
        return request
    item = Domain.objects.filter(pk__in=keys).first() or records.get(repository, uid)
    if seen is not None and seen.get(item.uid) != item.digest:
        raise EditedMeanwhile(
            f"{item.uid} changed after it was shown to you, so nothing was written.", fix="Read it again."
        )
    return item


def _ended(item: Ratifiable) -> str:
    return "expired" if item.status in OPEN else item.status


def _needs_person(change: Change, item: Ratifiable) -> str:
    if change.by.is_person:
        return ""
    if change.config.review_required:
        return "This store requires that a person accepts proposals."
    guard = item if item.guarded else succession.guard_of(succession.predecessor_of(item))
    return f"A person reviewed {guard.uid}, so only a person can accept this." if guard else ""


def _proposed_evidence(repository: Repository, item: Ratifiable) -> list[Record]:
    facts = Record.objects.filter(supported__decision_id=item.key, status="proposed").order_by("key")
    if uids := list(facts.values_list("uid", flat=True)):
        freshness.catch_up(repository, records=uids)
    return list(facts.all()) if uids else []


def _finish(change: Change, item: Ratifiable) -> None:
    for each in (item, *Record.objects.filter(supported__decision_id=item.key)):
        succession.finish(change, each)


def _accept(change: Change, item: Ratifiable, reason: str) -> None:
    maintain.append_review(change, item, "accept", reason)
    succession.accept(change, item)
    if isinstance(item, Domain):
        entity_for(change, f"domain:{item.slug}", None)


def _reject(change: Change, item: Ratifiable, reason: str) -> None:
    maintain.append_review(change, item, "reject", reason)
    if isinstance(item, Domain):
        succession.end(change, item, "dropped")
    elif item.file_status != "rejected":
        succession.end(change, item, "rejected" if item.file_status == "proposed" else "deprecated")
