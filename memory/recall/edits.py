"""What has changed in a record since its review. A review holds only a digest, so git supplies the text."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from memory import limits
from memory.git.revisions import recent_versions
from memory.git.runner import GitError
from memory.models import Domain, Event, Record
from memory.models.records import Ratifiable
from memory.models.repository import uid_of
from memory.recall.cases import Case, changed_texts
from memory.store import anchor_events, digests, encoding, schema, standing
from memory.store.encoding import Damaged, Json
from memory.store.events import EventType
from memory.store.layout import RECORD_FOLDERS, Key

COMMITS_SEARCHED = 50


@dataclass
class Edit:
    review: Event
    # Each is a name, the reviewed text and today's. None if the reviewed text cannot be found.
    texts: list[tuple[str, str, str]] | None
    anchorings: list[Event]  # What was done to its anchors since.


def since_review(case: Case) -> Edit | None:
    item = case.record
    accepts = {
        each.id for each in standing.last_reviews(case.happenings) if each.details["verdict"] == "accept"
    }
    review = next((event for event in reversed(case.own_events) if event.uid in accepts), None)
    if not (item and item.edited and review):
        return None
    later = [event for event in case.own_events if event.uid > review.uid]
    anchorings = [event for event in later if event.type in (EventType.ANCHORED, EventType.DETACHED)]
    entity_sets, wanted = _entity_sets(case, review), review.details.get("digest")

    def was_reviewed(text_digest: str) -> bool:
        return any(digests.with_anchors(text_digest, entities) == wanted for entities in entity_sets)

    if isinstance(item, Record) and was_reviewed(item.text_digest):
        return Edit(review, [], anchorings)
    for values in _versions(item):
        is_it = (
            values["digest"] == wanted if isinstance(item, Domain) else was_reviewed(values["text_digest"])
        )
        if is_it:
            return Edit(review, changed_texts(type(item)(**values), item), anchorings)
    return Edit(review, None, anchorings)


def _entity_sets(case: Case, review: Event) -> list[set[str]]:
    """What its anchors may have been at the review. One that the peer wrote has no event."""
    now = {uid_of(anchor.entity_id) for anchor in case.own_anchors}
    entries = anchor_events.anchor_entries(each for each in case.happenings if each.id < review.uid)
    then = {entity for entity, own in entries.items() if own}
    later = [
        each.details for each in case.happenings if each.id > review.uid and each.type != EventType.CONFIRMED
    ]
    added, removed = (
        {key["entity_id"] for each in later for key in each.get(name, ())} for name in ("anchors", "detached")
    )
    return [now, then, now - added | removed]


def _versions(item: Ratifiable) -> Iterator[Json]:
    repository, key = item.repository, Key(RECORD_FOLDERS[item.type_name], item.uid)
    if not repository.store_prefix:
        return
    path = f"{repository.store_prefix}/{key.path}"
    with suppress(GitError):
        for content in recent_versions(
            repository.root_path, path, commits=COMMITS_SEARCHED, limit=limits.RECORD_FILE_BYTES
        ):
            with suppress(Damaged):
                yield schema.read(key, encoding.parse(encoding.decode(content)))
