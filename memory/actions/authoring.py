"""A record that a person writes in a form. They saw its text, so a reviewer's own counts as reviewed."""

from typing import NamedTuple

from memory import limits
from memory.actions import succession
from memory.actions.capture import Written, capture_in
from memory.actions.drafts import DecisionDraft, FactDraft
from memory.actions.review import EditedMeanwhile
from memory.errors import InvalidInput
from memory.models import Record, Repository
from memory.recall import records, refs
from memory.recall.text import echo
from memory.store import digests, schema
from memory.store.events import Actor, EventType
from memory.store.layout import RECORD_FOLDERS, Key
from memory.sync.writing import Change, writing


class UnknownAnchors(InvalidInput):
    """An agent may anchor to code that is still to come. From a person, that is most likely a typo."""

    def __init__(self, problems: list[str]) -> None:
        super().__init__(" ".join(problems), fix="Choose from the suggestions.")
        self.problems = problems


class Seen(NamedTuple):
    """The record to be superseded, as it was shown."""

    digest: str
    status: str


def author(
    repository: Repository,
    draft: DecisionDraft | FactDraft,
    *,
    by: Actor,
    propose: bool = False,
    seen: Seen | None = None,
) -> Written:
    """Safe to retry. Nothing is written if the record that it supersedes is no longer as `seen`."""
    propose = propose or by.proposes_only or not by.is_person
    refs.check(list(draft.anchors), "anchors", limits.ANCHORS)
    title, supports = (draft.statement, draft.supports) if isinstance(draft, FactDraft) else (draft.title, ())
    about = [draft.supersedes, *supports]
    retry_key = digests.of([ascii(draft), str(propose)])
    with writing(
        repository, by, f"Add {draft.TYPE}: {echo(title, 80)}", about=about, retry_key=retry_key
    ) as change:
        old = records.get(repository, draft.supersedes) if draft.supersedes else None
        written = capture_in(change, draft, propose=propose, source="human")
        if written.is_repeat:
            return written
        if old and seen != Seen(old.digest, old.status):
            raise EditedMeanwhile(
                "The old record changed after it was shown to you, so nothing was written.",
                fix="Read the difference, and send the form again.",
            )
        # The anchors that are taken over from the old record may be lost ones.
        if draft.anchors:
            _check_found(written)
        if not propose:
            _vouch(change, Key(RECORD_FOLDERS[draft.TYPE], written.id), written, old)
    return written


def _check_found(written: Written) -> None:
    lost = [bound.resolution for bound in written.anchors if bound.resolution.problem]
    if lost:
        raise UnknownAnchors([f"{echo(each.ref, 200)}: {each.explain()}." for each in lost])


def _vouch(change: Change, file: Key, written: Written, old: Record | None) -> None:
    change.amend(file, status="accepted", **succession.ratifier(change))
    text_digest = schema.read(file, change.read(file))["text_digest"]
    digest = digests.with_anchors(text_digest, {bound.entity_id for bound in written.anchors})
    replaced = succession.in_force_among(old)
    change.append(EventType.REVIEWED, written.id, verdict="accept", digest=digest, replaced=replaced)
    succession.close(change, old)
    # A store that requires review made it a proposal, and said so. This is that review.
    written.status, written.notes = "accepted", [note for note in written.notes if "proposal" not in note]
