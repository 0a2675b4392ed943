"""Verdicts on decisions, facts, domains, and agents' requests."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from django.db.models import Q

from memory.actions import merging, requests, review_events, succession
from memory.actions.binding import entity_for
from memory.actions.drafts import Scrubber
from memory.errors import Conflict, NotAllowed, SidegraphError
from memory.models import Domain, Event, Record, Repository
from memory.models.records import Ratifiable
from memory.recall import conflicts, records, reversals
from memory.recall.text import echo
from memory.store.encoding import storable
from memory.store.events import Actor
from memory.store.standing import OPEN, Contest, Trust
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
    rivals: list[str] = field(default_factory=list)  # Those that it ended; on a repeat, those still in force.
    event_id: str = field(default="", compare=False)

    def __str__(self) -> str:
        rivals = ", ".join(self.rivals)
        if self.is_repeat:
            contest = f", and contested until a person accepts it or {rivals} is dropped" if rivals else ""
            return f"{self.outcome} already{contest}"
        evidence = f", with its evidence {', '.join(self.evidence)}" if self.evidence else ""
        return self.outcome + evidence + (f", in place of {rivals}" if rivals else "")


def accept(
    repository: Repository,
    uid: str,
    *,
    by: Actor,
    reason: str = "",
    seen: Seen = None,
    along_with: Collection[str] = (),
) -> Verdict:
    """Accept a proposal with its proposed evidence, or, as a person, vouch for an accepted record.

    This settles a contest, and a person's choice ends the rivals. `along_with` is being accepted too.
    """
    check_may_judge(by)
    reason = Scrubber().optional("reason", reason)
    with writing(repository, by, f"Accept {echo(uid)}", about=[uid]) as change:
        return accept_in(change, subject(repository, uid, seen), reason, seen, along_with)


def reject(repository: Repository, uid: str, *, by: Actor, reason: str = "", seen: Seen = None) -> Verdict:
    """Reject a proposal, with the evidence that only it needed. A person may reject an accepted record."""
    check_may_judge(by)
    reason = Scrubber().optional("reason", reason)
    with writing(repository, by, f"Reject {echo(uid)}", about=[uid]) as change:
        return reject_in(change, subject(repository, uid, seen), reason)


def accept_in(
    change: Change, item: Ratifiable | Event, reason: str, seen: Seen = None, along_with: Collection[str] = ()
) -> Verdict:
    if isinstance(item, Event):
        event_id = requests.answer(change, item, True, reason)
        return Verdict(item.uid, "accepted", is_repeat=not event_id, event_id=event_id)
    check_open(item)
    rivals = conflicts.rivals_of(item)
    if item.contest == Contest.TEXT:
        raise Conflict(f"{item.uid} has two texts.", fix=conflicts.remedy_for(item, rivals))
    if _stands_accepted(item, change.by):
        _finish(change, item)
        return Verdict(item.uid, "accepted", is_repeat=True, rivals=[rival.uid for rival in rivals])
    if refusal := _needs_person(change, item):
        raise NotAllowed(refusal, fix="Ask one to accept it in the admin, or with `sidegraph ratify`.")
    verdict = Verdict(item.uid, "accepted")
    for rival in rivals if change.by.is_person else ():
        _check_choice(item, rival, seen, along_with)
        end_rival(change, rival, item.uid)
        verdict.rivals.append(rival.uid)
    verdict.event_id = _accept(change, item, reason)
    for fact in _undecided_evidence(change.repository, item):
        if (seen is None or seen.get(fact.uid) == fact.digest) and not _needs_person(change, fact):
            _accept(change, fact, "")
            verdict.evidence.append(fact.uid)
    return verdict


def reject_in(change: Change, item: Ratifiable | Event, reason: str) -> Verdict:
    if isinstance(item, Event):
        event_id = requests.answer(change, item, False, reason)
        return Verdict(item.uid, "dropped", is_repeat=not event_id, event_id=event_id)
    verdict = Verdict(item.uid, "dropped", is_repeat=item.status in ("rejected", "deprecated", "dropped"))
    if verdict.is_repeat:
        _finish(change, item)
        return verdict
    if item.status == "superseded":
        raise Conflict(f"{item.uid} is superseded.", fix=succession.point_to_successor(item))
    if item.status == "accepted" and not change.by.is_person:
        _check_agent_may_reject(change, item)
    verdict.event_id = _reject(change, item, reason)
    for fact in _undecided_evidence(change.repository, item):
        others = Record.objects.filter(evidence__fact=fact).exclude(pk=item.pk)
        if not others.exclude(status="rejected").exists() and (change.by.is_person or not fact.guarded):
            _reject(change, fact, f"The decision that it supports, {item.uid}, was rejected.")
            verdict.evidence.append(fact.uid)
    return verdict


def end_rival(change: Change, rival: Ratifiable, winner: str) -> None:
    _reject(change, rival, reversals.LOST_TO.format(winner))


def check_may_judge(by: Actor) -> None:
    if by.proposes_only:
        raise NotAllowed(
            "A contributor or a token can propose, but not give verdicts.", fix="Ask a reviewer."
        )


def check_is_reviewer(by: Actor) -> None:
    check_may_judge(by)
    if not by.is_person:
        raise NotAllowed("Only a person can do this.", fix="Ask one to use the review screen.")


def check_open(item: Ratifiable) -> None:
    if not item.is_open:
        ended = "expired" if item.status in OPEN else item.status
        raise Conflict(f"{item.uid} is no longer open: it is {ended}.", fix="Supersede it to bring it back.")


def ratify(
    repository: Repository,
    *,
    by: Actor,
    accepted: Iterable[str] = (),
    dropped: Iterable[str] = (),
    reason: str = "",
) -> dict[str, str]:
    """Give many verdicts. Each id gets an outcome that starts `accepted`, `dropped` or `error:`."""
    check_may_judge(by)
    accepted, dropped, outcomes = dict.fromkeys(accepted), dict.fromkeys(dropped), {}
    # Drops go first, so that a fact that is dropped by name is not accepted along with its decision.
    for uid in dropped | accepted:
        try:
            if uid in accepted and uid in dropped:
                raise Conflict("It is both to be accepted and to be dropped.", fix="Choose one.")
            if uid in dropped:
                verdict = reject(repository, uid, by=by, reason=reason)
            else:
                verdict = accept(repository, uid, by=by, reason=reason, along_with=accepted)
        except SidegraphError as error:
            outcomes[echo(uid, 200)] = f"error: {error}"
        else:
            outcomes[echo(uid, 200)] = str(verdict)
    return outcomes


def subject(repository: Repository, uid: str, seen: Seen = None) -> Ratifiable | Event:
    keys = [repository.key(storable(spelling)) for spelling in (uid.strip(), uid.strip().upper())]
    if request := Event.objects.filter(pk__in=keys, type="requested").first():
        return request
    item = Domain.objects.filter(pk__in=keys).first() or records.get(repository, uid)
    if seen is not None and seen.get(item.uid) != item.digest:
        raise EditedMeanwhile(
            f"{item.uid} changed after it was shown to you, so nothing was written.", fix="Read it again."
        )
    return item


def _stands_accepted(item: Ratifiable, by: Actor) -> bool:
    if by.is_person:
        return (
            item.status == "accepted" and item.trust == Trust.REVIEWED and not (item.contested or item.is_due)
        )
    # An agent's retry must not end a rival that a merge has brought meanwhile.
    return item.status == "accepted" and item.contest in ("", Contest.RIVALS, Contest.DECLARED)


def _check_choice(item: Ratifiable, rival: Ratifiable, seen: Seen, along_with: Collection[str]) -> None:
    if rival.uid.upper() in (uid.strip().upper() for uid in along_with):
        raise Conflict(f"{item.uid} and {rival.uid} are rivals.", fix="Accept one; that ends the other.")
    if seen is not None and seen.get(rival.uid) != rival.digest:
        raise EditedMeanwhile(
            f"Accepting {item.uid} would end {rival.uid}, whose text was not shown to you.", fix="Read both."
        )


def _check_agent_may_reject(change: Change, item: Ratifiable) -> None:
    """It may settle a contest in which no person has spoken, as it may retire such a record."""
    if item.contested:
        if item.guarded or change.config.review_required:
            raise NotAllowed(
                f"Only a person can settle the contest over {item.uid}.",
                fix="Ask one to use the admin or `sidegraph ratify`.",
            )
    elif item.guarded or isinstance(item, Record):
        raise NotAllowed(f"{item.uid} is accepted, not proposed.", fix="Supersede or retire it instead.")


def _needs_person(change: Change, item: Ratifiable) -> str:
    if change.by.is_person:
        return ""
    if change.config.review_required:
        return "This store requires that a person accepts proposals."
    if item.contest == Contest.DECLARED:
        return f"{item.uid} is flagged as wrong, so only a person can accept it."
    guard = item if item.guarded else succession.guard_of(succession.predecessor_of(item))
    return f"A person reviewed {guard.uid}, so only a person can accept this." if guard else ""


def _undecided_evidence(repository: Repository, item: Ratifiable) -> list[Record]:
    """Evidence goes with its decision, so it was given the decision's opposite verdicts too."""
    undecided = Q(status="proposed", contested=False)
    if item.contest == Contest.VERDICTS:
        undecided |= Q(contest=Contest.VERDICTS)
    facts = Record.objects.filter(undecided, supported__decision_id=item.key).order_by("key")
    if uids := list(facts.values_list("uid", flat=True)):
        freshness.catch_up(repository, records=uids)
    return list(facts.all()) if uids else []


def _finish(change: Change, item: Ratifiable) -> None:
    for each in (item, *Record.objects.filter(supported__decision_id=item.key)):
        succession.finish(change, each)


def _review(change: Change, item: Ratifiable, verdict: str, reason: str, **details: str) -> str:
    found = []
    if item.clash == Contest.VERDICTS:
        file = succession.file_of(item)
        found = merging.record_opposite_verdicts(change, file)
        change.replace(file, change.read(file))  # Without its conflict markers.
    return review_events.append_review(change, item, verdict, reason, staged=found, **details)


def _accept(change: Change, item: Ratifiable, reason: str) -> str:
    replaced = succession.in_force_among(succession.predecessor_of(item))
    event_id = _review(change, item, "accept", reason, replaced=replaced)
    succession.accept(change, item)
    if isinstance(item, Domain):
        entity_for(change, f"domain:{item.slug}", None)
    return event_id


def _reject(change: Change, item: Ratifiable, reason: str) -> str:
    event_id = _review(change, item, "reject", reason)
    if isinstance(item, Domain):
        succession.end(change, item, "dropped")
    elif item.file_status != "rejected":
        succession.end(change, item, "rejected" if item.file_status == "proposed" else "deprecated")
    return event_id
