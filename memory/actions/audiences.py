"""Saying which exports may hold a record or a domain."""

from collections.abc import Sequence
from typing import NamedTuple

from memory.actions.drafts import Scrubber
from memory.errors import NotAllowed
from memory.models import Repository
from memory.recall import audiences
from memory.recall.text import echo
from memory.store.events import Actor, EventType
from memory.sync.writing import writing


class Marked(NamedTuple):
    id: str
    before: str
    audience: str


def set_audience(
    repository: Repository, names: Sequence[str], audience: str, *, by: Actor, reason: str = ""
) -> list[Marked]:
    """For all of the records, or for none. Only a person can widen what a person narrowed."""
    audience, reason = audiences.named(audience), Scrubber().optional("reason", reason)
    summary = f"Set the audience of {echo(', '.join(names))} to {audience}"
    marked = []
    with writing(repository, by, summary, about=names) as change:
        reaches = audiences.reaches(repository)
        needs_person = not by.is_person and (by.proposes_only or change.config.review_required)
        for uid in dict.fromkeys(audiences.find(repository, name).uid for name in names):
            reach = reaches[uid]
            if not by.is_person and audiences.is_wider(audience, reach.ceiling):
                _refuse(f"A person made {uid}, or its predecessor, {reach.ceiling}.", uid, audience)
            if needs_person and audiences.is_wider(audience, reach.audience):
                _refuse(f"Widening the audience of {uid} needs a person's review here.", uid, audience)
            # A person's choice is worth an event even if it changes nothing now: it binds agents later.
            if audience != reach.audience or (by.is_person and audience != reach.ceiling):
                change.append(EventType.AUDIENCE, uid, audience=audience, reason=reason)
            marked.append(Marked(uid, reach.audience, audience))
    return marked


def _refuse(cause: str, uid: str, audience: str) -> None:
    raise NotAllowed(
        f"{cause} Nothing was changed.",
        fix=f"Ask a person to run `sidegraph audience {uid} {audience}` at a terminal.",
    )
