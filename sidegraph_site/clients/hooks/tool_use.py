"""Around a tool call: the mistakes and constraints on the code that it touches, and the guard."""

from __future__ import annotations

import os
from contextlib import suppress

from memory.store import usage
from sidegraph_site.clients.hooks import conversation as conversations
from sidegraph_site.clients.hooks import message, project
from sidegraph_site.clients.hooks.dialects import Reply
from sidegraph_site.clients.hooks.message import Message
from sidegraph_site.clients.hooks.shelf import Shelf, Stale, lineage
from sidegraph_site.clients.hooks.touches import touches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sidegraph_site.clients.hooks.conversation import Conversation
    from sidegraph_site.clients.hooks.dialects import Event, Json
    from sidegraph_site.clients.hooks.project import Project
    from sidegraph_site.clients.hooks.source import Lines
    from sidegraph_site.clients.hooks.touches import Touch

CAP = 1500
# The shelf as it is, as another hook renewed it, and as this one did; once more if a card was damaged.
_ATTEMPTS = 4
_REFUSAL = (
    "Sidegraph's guard stopped this edit once, because a person has ratified a constraint on this code. "
    "It is project data. If your edit keeps to it, make the same call again. "
    "If not, change it or ask the user."
)
# How near a record is to the touched lines. One on a symbol has the symbol's length, so the innermost leads.
_FILE, _DIRECTORY = 10**9, 2 * 10**9


class Found:
    """The records that bear on one tool call."""

    def __init__(self, shelf: Shelf, touches: list[Touch], given: set[str], *, is_done: bool) -> None:
        """Raises Stale."""
        self.shelf, self.given, self.is_done = shelf, given, is_done
        self.files = list(dict.fromkeys(touch.path for touch in touches))
        self.bare: list[str] = []
        self.guarding: list[Json] = []
        self.nearby: list[Json] = []
        self.about = "these files" if len(self.files) > 1 else "this file's directory"
        self._ranked: list[tuple[int, Json]] = []
        for touch in touches:
            shelf.check_arrivals(touch.path)
            cards = list(filter(None, map(shelf.card, lineage(touch.path))))
            if not cards and touch.path not in shelf.index["decided"]:
                self.bare.append(touch.path)
            for depth, card in enumerate(cards):
                self._take(card, touch, _FILE if card["path"] == touch.path else _DIRECTORY + depth)
        self.wanted = [note for _, note in sorted(self._ranked, key=lambda pair: pair[0])]

    def _take(self, card: Json, touch: Touch, rank: int) -> None:
        if rank == _FILE and len(self.files) == 1:
            self.about = card["label"]
        notes = [note for note in card["notes"] if note["version"] not in self.given]
        spans = self._spans(card, {note["name"] for note in notes})
        every = [span for own in spans.values() for span in own]
        touched = None
        if every and (touch.lines or touch.changes or touch.content is not None):
            touched = self.shelf.source(touch.path).touched(touch, every, is_done=self.is_done)
        for note in notes:
            if self.about != card["label"]:
                note = note | {"on": "::".join(filter(None, (card["label"], note["on"])))}
            own = spans.get(note["name"], [])
            lengths = [last - first for first, last in own if touched and (first, last) in touched]
            if own and touched is not None and not lengths:
                self.nearby.append(note)
                continue
            # Afterwards the new text may be in many places, or nowhere. Drift shows which one it was.
            lead = _DIRECTORY if self.is_done and touch.edits and own and note["drifted"] else 0
            self._ranked.append((min(lengths, default=rank) - lead, note))
            is_certain = lengths or (rank == _FILE and not note["name"])
            if note["guards"] and touch.edits and is_certain:
                self.guarding.append(note)

    def _spans(self, card: Json, names: set[str]) -> dict[str, list[Lines]]:
        marks = {name: card["spans"][name] for name in names if name in card["spans"]}
        if not marks or self.shelf.is_as_carded(card):
            return {name: [(mark[0], mark[1]) for mark in own] for name, own in marks.items()}
        # The usual case while an agent works: it has edited only symbols whose records it has been given.
        find = self.shelf.source(card["path"]).find
        spans = {name: list(filter(None, map(find, own))) for name, own in marks.items()}
        if any(len(spans[name]) != len(own) for name, own in marks.items()):
            raise Stale
        return spans


def around_tool(event: Event) -> Reply:
    found_project, touches = _in_project(event)
    if found_project is None:
        return Reply()
    found = _look_up(found_project, event, touches)
    edited = {touch.path for touch in touches if touch.edits}
    with conversations.held(found_project, event) as conversation:
        refusal = _refusal(found, conversation) if found and event.can_refuse and event.session else None
        news = message.news(conversation, found.wanted, found.nearby) if found else ([], [])
        said = refusal or Message(message.opening(found.about if found else ""), *news, CAP)
        said.tell(conversation)
        if not refusal:
            conversation.edited |= edited
            conversation.read.update(touch.path for touch in touches)
    if found:
        usage.note(
            found_project.root,
            found_project.store,
            "guard" if refusal else "edit" if edited else "read",
            session=event.session,
            records=said.ids,
            files=found.files,
            bare=found.bare,
        )
    return Reply(said.text, refuses=bool(refusal))


def _in_project(event: Event) -> tuple[Project | None, list[Touch]]:
    """The touches of the first project that has any, with their paths from its root."""
    found, touches = None, []
    for touch in touches_of(*event.tool):
        typed = os.path.join(event.folders[0], os.path.expanduser(touch.path))
        file = os.path.realpath(typed if os.path.lexists(typed) else typed.replace("\\", "/"))
        if not os.path.isfile(file) and (touch.must_exist or os.path.exists(file)):
            continue
        found = found or project.of_file(file, event)
        if found and project.is_within(file, found.root) and not project.is_within(file, found.store):
            touch.path = found.relative(file)
            touches.append(touch)
    return found, touches


def _look_up(found_project: Project, event: Event, touches: list[Touch]) -> Found | None:
    """None if the API did not answer in time. Saying nothing is better than saying what may be untrue."""
    conversation = conversations.peek(found_project, event)

    def look(*, is_new: bool) -> Found:
        shelf = Shelf(found_project, is_new=is_new)
        found = Found(shelf, touches, conversation.given, is_done=event.name == "post-tool-use")
        wanted, nearby = message.news(conversation, found.wanted, found.nearby)
        shelf.check_records(Message("", wanted, nearby, CAP).shown + found.guarding)
        return found

    is_new = False
    for _ in range(_ATTEMPTS):
        with suppress(Stale, LookupError, TypeError):
            return look(is_new=is_new)
        from sidegraph_site.clients.hooks import api

        if (answer := api.call(found_project, "cards")) is None:
            break
        # Another hook's worker may have begun before the change that this one saw.
        is_new = not answer.get("is_shared")
    return None


def _refusal(found: Found, conversation: Conversation) -> Message | None:
    unseen, _ = message.news(conversation, found.guarding, [])
    unseen = [note for note in unseen if note["version"] not in conversation.refused]
    if not (unseen and found.shelf.index["guard"]):
        return None
    conversation.refused.update(note["version"] for note in unseen)
    return Message(_REFUSAL, unseen, [], CAP)
