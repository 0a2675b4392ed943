"""Tools for the queue of proposals. A verdict given here never counts as a person's review."""

from typing import Any

from memory.actions import review
from memory.api import shapes
from memory.api.fields import Arguments, Budget, Many, Text
from memory.api.tools.registry import Call, tool
from memory.models import Role
from memory.recall import queue
from memory.store.encoding import Json

_OUTCOMES = {"type": "object", "additionalProperties": shapes.TEXT}


class ListProposed(Arguments):
    budget_chars = Budget("Most characters.", default=24_000)


class Ratify(Arguments):
    accept = Many(Text(), "Ids to accept.", commas=True)
    drop = Many(Text(), "Ids to reject.", commas=True)
    reason = Text("Why. Shown to whoever proposes it again.", default="")


@tool(ListProposed, shapes.PROSE, read_only=True)
def list_proposed(call: Call, *, budget_chars: int) -> Json:
    """The proposals that wait for a verdict, oldest first."""
    return {"text": queue.as_text(call.repository, budget_chars)}


@tool(Ratify, _OUTCOMES, destructive=True, idempotent=True, role=Role.REVIEWER)
def ratify(call: Call, *, accept: list[str], drop: list[str], reason: str) -> Json:
    """Accept or drop proposed decisions, facts and domains, when the user says so. Evidence goes with its
    decision. What you accept stays marked unreviewed."""
    return review.ratify(call.repository, by=call.by, accepted=accept, dropped=drop, reason=reason)


@tool(Ratify, _OUTCOMES, destructive=True, idempotent=True, role=Role.REVIEWER)
def ratify_decisions(call: Call, **arguments: Any) -> Any:
    """Another name for ratify."""
    return ratify(call, **arguments)
