"""Antigravity takes text only before a model call, so what other events have to say waits for that."""

from __future__ import annotations

from sidegraph_site.clients.hooks import conversation as conversations
from sidegraph_site.clients.hooks import project
from sidegraph_site.clients.hooks.dialects import Event, Reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def relayed(event: Event, handle: Callable[[Event], Reply]) -> Reply:
    found = project.of_session(event)
    if found is None or not event.session:
        return Reply()
    if event.name == "stop":
        return handle(event)
    if event.name == "post-tool-use" and (text := handle(event).text):
        with conversations.held(found, event) as conversation:
            conversation.queued = "\n\n".join(filter(None, (conversation.queued, text)))
    if event.name != "prompt":
        return Reply()
    is_first = not conversations.peek(found, event).is_briefed
    start = handle(Event("session-start", event.host, event.payload)) if is_first else Reply()
    named = handle(event)
    with conversations.held(found, event) as conversation:
        queued, conversation.queued = conversation.queued, ""
    return Reply("\n\n".join(filter(None, (start.text, named.text, queued))), notice=start.notice)
