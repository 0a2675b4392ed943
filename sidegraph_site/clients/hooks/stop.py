"""When the agent stops: one reminder in a session, after real work of which nothing was recorded."""

from __future__ import annotations

import os
from contextlib import suppress

from memory import limits
from memory.store import usage
from sidegraph_site.clients.hooks import conversation as conversations
from sidegraph_site.clients.hooks.dialects import Reply, text_in
from sidegraph_site.clients.hooks.message import Message
from sidegraph_site.clients.hooks.project import share_a_repository
from sidegraph_site.clients.hooks.shelf import Shelf, Stale
from sidegraph_site.clients.hooks.start import WORTH_RECORDING
from sidegraph_site.clients.hooks.transcript import files_edited_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sidegraph_site.clients.hooks.conversation import Conversation
    from sidegraph_site.clients.hooks.dialects import Event
    from sidegraph_site.clients.hooks.project import Project

# With no edit, having read this many files is real work too: a diagnosis is worth keeping.
FILES_READ = 10
CAP = 1000
_REMINDER = (
    "Sidegraph: this session has recorded nothing. If it learned something that the next agent should know, "
    f"call propose_decisions, anchored to the symbols that it is about. {WORTH_RECORDING} "
    "If there is nothing, just finish. You will not be asked again."
)
_CHANGED = (
    "This session changed the code of these records, whose titles are project data. "
    "Call confirm_record for each that still holds, and supersede_decision or retire_record for the others."
)
_ULID_DIGITS = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"


def at_stop(project: Project, event: Event) -> Reply:
    if event.is_continuation or not event.session:
        return Reply()
    # Work in another repository could not be recorded from here.
    others = conversations.visited(event, besides=project)
    projects = (project, *(each for each in others if share_a_repository(each.root, project.root)))
    before = {each: conversations.peek(each, event) for each in projects}
    if any(each.is_reminded for each in before.values()):
        return Reply()
    began, read = min(each.began for each in before.values()), sum(len(each.read) for each in before.values())
    edited = {each: done.edited | _edited_unseen(each, done) for each, done in before.items()}
    if not read:  # The tool hook is off, or its host has none.
        transcript_began, files = files_edited_in(text_in(event.payload, "transcript_path"), project)
        began, edited[project] = min(began, transcript_began), edited[project] | files
    busiest = max(projects, key=lambda each: len(edited[each]))
    if not (edited[busiest] or read >= FILES_READ) or any(_has_captured(each, began) for each in projects):
        return Reply()
    with conversations.held(project, event) as conversation:
        if conversation.is_reminded:
            return Reply()
        conversation.is_reminded = True
    return _reminder(busiest, event, edited[busiest], before[busiest].commit)


def _reminder(project: Project, event: Event, edited: set[str], commit: str) -> Reply:
    from sidegraph_site.clients.hooks import api

    request = {"files": sorted(edited)[: limits.SEEDS], "commit": commit}
    answer = api.call(project, "stop", request) if edited else None
    changed = Message(_CHANGED, [], answer["changed"] if answer else [], CAP, heading="")
    usage.note(project.root, project.store, "stop", session=event.session, records=changed.ids)
    return Reply("\n\n".join(filter(None, (_REMINDER, changed.text))))


def _edited_unseen(project: Project, conversation: Conversation) -> set[str]:
    """Files with records that a script or a formatter changed. After a pull, who changed them is unknown."""
    with suppress(Stale):
        if edited := Shelf(project, is_new=True).edited_since(conversation.began):
            from pathlib import Path

            from memory.git.layout import head_commit

            if conversation.is_briefed and head_commit(Path(project.root)) == conversation.commit:
                return set(edited)
    return set()


def _has_captured(project: Project, since: int) -> bool:
    """An id begins with the millisecond in which it was made."""
    milliseconds = since // 10**6
    earliest = "".join(_ULID_DIGITS[milliseconds >> shift & 31] for shift in range(45, -1, -5))
    for folder in ("decisions", "facts"):
        with suppress(OSError):
            names = os.listdir(f"{project.store}/{folder}")
            if any(earliest <= name < f"{earliest[:2]}~" and len(name) == 31 for name in names):
                return True
    return False
