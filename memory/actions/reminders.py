"""The day on which a record is to be looked at again."""

from datetime import date

from memory.actions import review_events
from memory.actions.amendments import Outcome, open_record
from memory.actions.drafts import Scrubber
from memory.errors import InvalidInput, NotAllowed
from memory.models import Repository
from memory.recall.text import echo
from memory.store import disputes, times
from memory.store.events import Actor, EventType
from memory.sync.writing import writing

NEVER = "never"


def remind(repository: Repository, uid: str, when: str, *, by: Actor, reason: str = "") -> Outcome:
    """`when` is a date, a span from today such as `6 weeks`, or `never`, which clears it."""
    scrubber = Scrubber()
    reason, due = scrubber.optional("reason", reason), _day(when)
    with writing(repository, by, f"Look at {echo(uid)} again: {due or NEVER}", about=[uid]) as change:
        record = open_record(repository, uid)
        outcome = Outcome(record.uid, "unchanged", redactions=scrubber.redactions)
        if due == record.look_again:
            return outcome
        events = review_events.events_of(change, record.uid)
        # An agent that may bring a person's date forward must not be able to drop it in a second step.
        asked = disputes.reminder([each for each in events if each.by_person])
        if asked and not by.is_person and (due is None or due.isoformat() > asked.details["due"]):
            raise NotAllowed(
                f"A person asked to see {record.uid} again by {asked.details['due']}.",
                fix="Give an earlier day, or ask a person to change it.",
            )
        outcome.status = "done"
        outcome.event_id = change.append(
            EventType.REMINDER, record.uid, due=due and due.isoformat(), reason=reason
        )
        outcome.notes = [f"It enters the review queue on {due}."] if due else []
    return outcome


def _day(when: str) -> date | None:
    text = " ".join(when[:100].lower().split()).removeprefix("in ")
    if text == NEVER:
        return None
    try:
        try:
            return (times.now() + times.read_span({"today": "0d", "tomorrow": "1d"}.get(text, text))).date()
        except ValueError:
            return times.read(text).date()
    except (ValueError, OverflowError):
        raise InvalidInput(
            f"`{echo(when)}` is not a day.",
            fix="Give one such as 2027-03-31, a span such as `6 weeks`, or `never`.",
        ) from None
