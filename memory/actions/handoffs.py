"""Leaving a note for the next session on a branch."""

from contextlib import suppress

from memory import limits, system
from memory.actions.amendments import Outcome
from memory.actions.drafts import Scrubber
from memory.actions.provenance import observed
from memory.errors import InvalidInput, NotAllowed, StoreUnavailable
from memory.git.branches import current_branch
from memory.models import Repository
from memory.store import handoffs, marker, times, writer
from memory.store.encoding import Damaged
from memory.store.events import Actor
from memory.sync.writing import later_than


def leave(repository: Repository, text: str, *, by: Actor) -> Outcome:
    """It takes the place of the branch's last one. With no text, it only withdraws that."""
    if repository.is_hosted:
        raise NotAllowed("A hand-off belongs to a checkout's branch.", fix="Leave it from that checkout.")
    if len(text) > limits.HANDOFF_CHARACTERS:
        raise InvalidInput(
            f"The hand-off is longer than the limit of {limits.HANDOFF_CHARACTERS:,} characters.",
            fix="Keep to what is done and what comes next. What will stay true belongs in a record.",
        )
    scrubber, store = Scrubber(), repository.store_path
    text = scrubber.optional("text", text)
    if not (branch := current_branch(repository.root_path)):
        raise InvalidInput("A hand-off belongs to a branch, and none is checked out.", fix="Switch to one.")
    marker.check(store)
    git = observed(repository)
    with system.locked(store):
        with suppress(Damaged):
            last = handoffs.latest(store, branch)
            if (last.text if last else "") == text and (not text or (last and last.commit == git["commit"])):
                return Outcome(branch, "unchanged")
        uid = later_than(handoffs.last_id(store, branch))
        note = handoffs.Handoff(
            uid, branch, text, by.name, times.now(), git["commit"], git.get("dirty_count", 0)
        )
        try:
            marker.create(store)
            writer.write(store, {note.path: note.serialised()})
        except OSError as error:
            raise StoreUnavailable(
                f"The store could not be written: {error.strerror}.", fix="Remove the cause, and try again."
            ) from None
    return Outcome(branch, "done", uid, redactions=scrubber.redactions)
