"""What a reviewer decides on the review screen: one change, made only if all is still as it was shown."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from memory.actions import amendments, disputes, review, revising
from memory.actions.drafts import Scrubber
from memory.actions.review import EditedMeanwhile, Verdict
from memory.errors import Conflict, InvalidInput, NotFound
from memory.models import Anchor, Event, Record, Repository
from memory.models.records import Ratifiable
from memory.recall import refs, sights
from memory.recall.cases import Case, case_of
from memory.recall.refs import Ref
from memory.recall.sights import Sight
from memory.recall.text import echo
from memory.store import digests
from memory.store.events import Actor, EventType
from memory.store.layout import Folder, Key
from memory.sync import anchors as anchoring
from memory.sync.code import Code
from memory.sync.writing import Change, writing


class Action(StrEnum):
    ACCEPT = "accept"
    REJECT = "reject"
    REVISE = "revise"  # Edit and accept; supersede; merge.
    CONFIRM = "confirm"
    RETIRE = "retire"
    ANCHOR = "anchor"  # Move `anchor` to `place`, or with no `anchor` add one there.
    DETACH = "detach"
    KEEP = "keep"  # Of the places that two branches moved one anchor to, keep `anchor`.
    DISMISS = "dismiss"  # The records that were flagged as contradicting can both stand.


@dataclass(frozen=True)
class Ruling:
    action: Action
    reason: str = ""
    texts: Mapping[str, str] = field(default_factory=dict)  # By the names in `revising.EDITABLE`.
    anchor: str = ""  # As it was written.
    place: str = ""  # As it was typed.


@dataclass
class Ruled:
    record_id: str  # The record that has the event: after an edit, the successor.
    event_id: str  # Empty if there was nothing to write.
    is_repeat: bool = False
    evidence: int = 0
    rivals: int = 0
    redactions: int = 0


class _Work(NamedTuple):
    change: Change
    case: Case
    ruling: Ruling
    reason: str
    scrubber: Scrubber

    @property
    def code(self) -> Code:
        paths = refs.paths_of(self.change.repository.root, [Ref.read(self.ruling.place)])
        return anchoring.listed(self.change.repository, paths=paths)

    @property
    def record(self) -> Record:
        item = self.case.item
        if not isinstance(item, Record):
            raise InvalidInput(f"Only a decision or a fact can be given `{self.ruling.action}`.")
        review.check_open(item)
        return item


def give(repository: Repository, shown: Sight, ruling: Ruling, *, by: Actor) -> Ruled:
    """Raises EditedMeanwhile if anything that it rests on has changed. The same again is no error."""
    review.check_is_reviewer(by)
    scrubber = Scrubber()
    reason = scrubber.optional("reason", ruling.reason)
    _check_complete(ruling, reason)
    submission = _submission(shown, ruling, reason, by)
    summary = f"{_VERBS[ruling.action]} {shown.uid}"
    with writing(repository, by, summary, about=list(shown.glances), retry_key=submission) as change:
        case = _case_now(repository, shown, ruling)
        now = sights.sight_of(case)
        if now.mark != shown.mark or (now.code != shown.code and vouches_for_code(case, ruling.action)):
            return _earlier_try(repository, shown, submission, by)
        ruled = _ACTIONS[ruling.action](_Work(change, case, ruling, reason, scrubber))
        if ruled.event_id:
            change.amend(Key(Folder.EVENTS, ruled.event_id), submission=submission)
    if ruling.action not in _TEXT_ONLY:
        anchoring.located(repository)  # So that the queues show at once what it has cleared.
    ruled.redactions = scrubber.redactions
    return ruled


def vouches_for_code(case: Case, action: Action) -> bool:
    if case.request:
        return action is Action.ACCEPT and case.request.details.get("action") == "confirm"
    return action in (Action.CONFIRM, Action.REVISE)


def _check_complete(ruling: Ruling, reason: str) -> None:
    if ruling.action is Action.REJECT and not reason:
        raise InvalidInput(
            "Say why you reject it.", fix="An agent that proposes it again is told the reason."
        )
    if ruling.action is Action.ANCHOR:
        refs.check([Ref.read(ruling.place)], "anchor", 1)


def _submission(shown: Sight, ruling: Ruling, reason: str, by: Actor) -> str:
    """Equal for both halves of a double click. It is made from no secret, since it goes into a file."""
    scrubber = Scrubber()
    typed = [
        scrubber.optional(name, text) for name, text in (*ruling.texts.items(), ("anchor", ruling.place))
    ]
    return digests.of([shown.mark, shown.code, by.name, ruling.action, reason, ruling.anchor, *typed])[:32]


def _case_now(repository: Repository, shown: Sight, ruling: Ruling) -> Case:
    item = review.subject(repository, shown.uid)
    if ruling.action not in _TEXT_ONLY or isinstance(item, Event):
        anchoring.located(repository, everything=True)
        item = review.subject(repository, shown.uid)
    return case_of(item)


def _earlier_try(repository: Repository, shown: Sight, submission: str, by: Actor) -> Ruled:
    own = Event.objects.filter(repository=repository, by=by.name)
    if event := own.filter(details__submission=submission).first():
        later = Event.objects.filter(
            repository=repository, record_id=event.record_id, type=EventType.REVERSED
        )
        if not any(event.uid in each.details.get("after", ()) for each in later):
            return Ruled(event.record_id, event.uid, is_repeat=True)
    raise EditedMeanwhile(
        f"{shown.uid} changed after it was shown to you, so nothing was written.", fix="Read it again."
    )


def _ruled(work: _Work, verdict: Verdict) -> Ruled:
    record_id = work.case.request.record_id if work.case.request else verdict.id
    return Ruled(record_id, verdict.event_id, verdict.is_repeat, len(verdict.evidence), len(verdict.rivals))


def _done(outcome: amendments.Outcome) -> Ruled:
    return Ruled(outcome.record_id, outcome.event_id, is_repeat=not outcome.event_id)


def _accept(work: _Work) -> Ruled:
    seen = {member.uid: member.digest for member in work.case.members}
    return _ruled(work, review.accept_in(work.change, work.case.item, work.reason, seen))


def _reject(work: _Work) -> Ruled:
    return _ruled(work, review.reject_in(work.change, work.case.item, work.reason))


def _revise(work: _Work) -> Ruled:
    item = work.case.item
    if not isinstance(item, Ratifiable):
        raise InvalidInput("A request cannot be edited.", fix="Grant it, or decline it.")
    if any(rival.type_name != item.type_name for rival in work.case.rivals):
        raise InvalidInput("A fact and a decision cannot be merged.", fix="Choose one, or keep both.")
    fields = revising.changed_fields(item, work.ruling.texts, work.scrubber)
    if fields or work.case.rivals:
        return _ruled(work, revising.revise_in(work.change, work.code, work.case, item, fields, work.reason))
    if item.status == "accepted" and getattr(item, "drifted", False):
        raise InvalidInput("The text is as it was.", fix="Change it, or confirm that it still holds.")
    return _accept(work)


def _confirm(work: _Work) -> Ruled:
    record = work.record
    amendments.check_confirmable(record)
    referent = record.referent and {name: record.referent[name] for name in ("url", "digest")}
    return _done(amendments.confirm_in(work.change, work.code, record, work.reason, referent))


def _retire(work: _Work) -> Ruled:
    amendments.check_retirable(work.record)
    return _done(amendments.retire_in(work.change, work.record, work.reason))


def _anchor(work: _Work) -> Ruled:
    record, code = work.record, work.code
    leaving = _written_as(record, work.ruling.anchor) if work.ruling.anchor else []
    arriving = [amendments.new_anchor(code, Ref.read(work.ruling.place), work.scrubber)]
    return _done(amendments.move_in(work.change, code, record, leaving, arriving, work.reason))


def _detach(work: _Work) -> Ruled:
    leaving = _written_as(work.record, work.ruling.anchor)
    return _done(amendments.move_in(work.change, work.code, work.record, leaving, [], work.reason))


def _keep(work: _Work) -> Ruled:
    groups = ({anchor.written for anchor in group} for group in work.case.rival_anchors())
    others = {written for group in groups if work.ruling.anchor in group for written in group}
    if not others:
        raise Conflict(f"{echo(work.ruling.anchor)} is not one of the contested places.")
    leaving = [
        anchor
        for written in sorted(others - {work.ruling.anchor})
        for anchor in _written_as(work.record, written)
    ]
    return _done(amendments.move_in(work.change, work.code, work.record, leaving, [], work.reason))


def _dismiss(work: _Work) -> Ruled:
    event_id = disputes.dismiss_in(work.change, work.record, work.reason)
    return Ruled(work.record.uid, event_id, is_repeat=not event_id)


def _written_as(record: Record, written: str) -> list[Anchor]:
    if found := [anchor for anchor in amendments.anchors_of(record) if anchor.written == written]:
        return found
    raise NotFound(f"{record.uid} has no anchor {echo(written)}.", fix="Choose one of its anchors.")


# These do not depend on where the code is, so they never wait for anchors to be followed.
_TEXT_ONLY = (Action.ACCEPT, Action.REJECT, Action.RETIRE, Action.DISMISS)
_ACTIONS: dict[Action, Callable[[_Work], Ruled]] = {
    Action.ACCEPT: _accept,
    Action.REJECT: _reject,
    Action.REVISE: _revise,
    Action.CONFIRM: _confirm,
    Action.RETIRE: _retire,
    Action.ANCHOR: _anchor,
    Action.DETACH: _detach,
    Action.KEEP: _keep,
    Action.DISMISS: _dismiss,
}
_VERBS = {action: action.capitalize() for action in Action} | {
    Action.REVISE: "Edit and accept",
    Action.DETACH: "Detach an anchor of",
    Action.DISMISS: "Dismiss the flags on",
    Action.KEEP: "Settle the anchors of",
}
