"""At the start of a session or a subagent: a short map of the memory."""

from __future__ import annotations

import os

from memory import system
from memory.store import usage
from memory.switches import setting
from sidegraph_site.clients.hooks import conversation as conversations
from sidegraph_site.clients.hooks import message, shelf
from sidegraph_site.clients.hooks.dialects import Reply
from sidegraph_site.clients.hooks.message import Message
from sidegraph_site.clients.hooks.project import folders_of
from sidegraph_site.clients.hooks.shelf import Shelf, Stale

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sidegraph_site.clients.hooks.dialects import Event, Json
    from sidegraph_site.clients.hooks.project import Project

# With the map's own limits, the whole stays under what Codex (2,500 tokens) and Claude Code show inline.
CONSTRAINTS_CAP = 2000
BRANCH_CAP = 2500
STATUS_CAP = 2200

WORTH_RECORDING = (
    "Worth recording: an approach that failed, a constraint, a choice and what it beat. "
    "Not worth it: what the code or its history already says."
)
_HOW_TO_ASK = (
    "This project keeps a memory in Sidegraph. Before you change code, call get_task_context with its files "
    "or symbols. Record what you learn with propose_decisions."
)
_AFTER_COMPACTION = (
    "Your context was compacted. If this session has learned something that is not recorded yet, "
    f"call propose_decisions now. {WORTH_RECORDING}"
)
_NOT_READY = "The memory could not be read in time, so nothing of it is shown here."


def session_start(project: Project, event: Event) -> Reply:
    if not setting("URL"):
        return _started(project, event, _kept_answer(project) or _ask(project, "session-start"))
    from sidegraph_site.clients.hooks import team

    # No stamp on this machine shows a change on the team site, so no kept answer will do.
    reply = _started(project, event, _ask(project, "session-start"))
    team.report_if_due(project)
    return reply


def without_store(event: Event) -> Reply:
    if not setting("URL"):
        return Reply()
    from sidegraph_site.clients.hooks import team

    text, is_briefed = team.briefing(event)
    return Reply("\n\n".join((_HOW_TO_ASK, text, *_closing(event))) if is_briefed else text)


def _closing(event: Event) -> list[str]:
    return [_AFTER_COMPACTION] if event.payload.get("source") == "compact" else []


def _started(project: Project, event: Event, answer: Json | None) -> Reply:
    with conversations.held(project, event) as conversation:
        conversation.forget()
        conversation.is_briefed = True
        if answer is None:
            return Reply("\n\n".join((_HOW_TO_ASK, _NOT_READY, *_closing(event))))
        if "map" not in answer:
            return Reply(_within(answer["status"], STATUS_CAP), notice=answer["notice"])
        conversation.commit = conversation.commit or answer["head"]
        constraints = _constraints(answer["map"])
        constraints.tell(conversation)
        changed = message.news(conversation, answer["branch"]["wanted"], answer["branch"]["nearby"])
        opening = message.opening("what this branch has changed")
        status, news = _within(answer["status"], STATUS_CAP), answer.get("team", "")
        room = BRANCH_CAP - (max(0, len(status) + len(news) + 2 - STATUS_CAP) if news else 0)
        handoff = answer.get("handoff", "")
        room = max(0, room - len(handoff))
        branch = Message(opening, *changed, room, more=answer["branch"]["more"])
        branch.tell(conversation)
    usage.note(
        project.root,
        project.store,
        "session-start",
        session=event.session,
        records=constraints.ids + branch.ids,
    )
    parts = (
        _HOW_TO_ASK,
        answer["map"]["text"],
        handoff,
        constraints.text,
        branch.text,
        news,
        status,
        *_closing(event),
    )
    return Reply("\n\n".join(filter(None, parts)), notice=answer.get("notice", ""))


def forget_elsewhere(project: Project | None, event: Event) -> None:
    for other in conversations.visited(event, besides=project):
        with conversations.held(other, event) as conversation:
            conversation.forget()


def subagent_start(project: Project, event: Event) -> Reply:
    overview = _current_map(project)
    if not overview:
        return Reply()
    constraints = _constraints(overview)
    # Without an id of its own, what it is told would be taken as told to its parent.
    if event.payload.get("agent_id"):
        with conversations.held(project, event) as conversation:
            conversation.forget()
            constraints.tell(conversation)
    usage.note(project.root, project.store, "subagent-start", session=event.session, records=constraints.ids)
    return Reply(
        "\n\n".join(filter(None, (_HOW_TO_ASK, overview["text"], constraints.text, overview["waiting"])))
    )


def warm(project: Project, event: Event) -> Reply:
    _ask(project, "cards")
    return Reply()


def _ask(project: Project, route: str) -> Json | None:
    from sidegraph_site.clients.hooks import api

    return api.call(project, route, deadline=api.START_DEADLINE_SECONDS)


def _kept_answer(project: Project) -> Json | None:
    """The last answer, if no file of the store, the checkout or git has changed since."""
    kept = project.load(shelf.START)
    try:
        holds = (
            shelf.holds(kept)
            and kept["path"] == os.environ.get("PATH")
            and shelf.holds(project.load(shelf.INDEX))
        )
        if holds and not any(
            system.any_changed_in(folder, kept["began"]) for folder in folders_of(project.store)
        ):
            return dict(kept["answer"])
    except (LookupError, TypeError, OSError):
        pass
    return None


def _current_map(project: Project) -> Json:
    try:
        current = Shelf(project)
        overview = project.load(shelf.MAP)
        current.check_records(overview["constraints"] if overview else [])
    except (Stale, LookupError, TypeError):
        return project.load(shelf.MAP) if _ask(project, "cards") is not None else {}
    return overview


def _constraints(overview: Json) -> Message:
    return Message(message.opening("the whole repository"), overview["constraints"], [], CONSTRAINTS_CAP)


def _within(lines: list[str], cap: int) -> str:
    """Every line is kept, since each names a problem. The longest give way."""
    longest = max(map(len, lines), default=0)
    while sum(min(len(line), longest) + 1 for line in lines) > cap:
        longest -= 10
    return "\n".join(line if len(line) <= longest else f"{line[: longest - 1]}…" for line in lines)
