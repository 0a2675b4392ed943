"""A tool's write to a hosted repository: its usual result, with its new ids, marked as pending."""

from typing import Any

from memory.api.tools.registry import Call, Tool
from memory.models import PendingChange
from memory.store.encoding import Json
from memory.sync import writing

_IDS = ("id", "decision_id", "fact_id", "domain_id")


def run(tool: Tool, call: Call, arguments: Json) -> Any:
    with writing.collecting() as changes:
        result = tool.run(call, **arguments)
    if not changes:
        return result
    if isinstance(result, list):
        return _drafts(result, changes)
    if "additionalProperties" in tool.result and "properties" not in tool.result:
        return {uid: _verdict(uid, outcome, changes) for uid, outcome in result.items()}
    return _marked(result, changes[0])


def _marked(result: Json, change: PendingChange) -> Json:
    note = writing.pending_note(change)
    marked: Json = result | {"pending": {"change": change.pk, "state": change.state, "message": note}}
    marked.pop("commit_hint", None)
    if marked.get("status") in ("written", "done"):
        marked["status"] = "pending"
    if "notes" in marked:
        marked["notes"] = [*marked["notes"], note]
    if "reason" in marked:
        marked["reason"] = " ".join(filter(None, [marked["reason"], note]))
    return marked


def _drafts(outcomes: list[Json], changes: list[PendingChange]) -> list[Json]:
    creating = {uid: change for change in changes for uid in change.new_ids}
    marked = []
    for outcome in outcomes:
        change = next((creating[outcome[key]] for key in _IDS if outcome.get(key) in creating), None)
        evidence = {"facts": _drafts(outcome["facts"], changes)} if outcome.get("facts") else {}
        marked.append((_marked(outcome, change) if change else outcome) | evidence)
    return marked


def _verdict(uid: str, outcome: str, changes: list[PendingChange]) -> str:
    """A verdict on an agent's request is about that request's record, so no change may name the id."""
    if outcome.startswith("error") or " already" in outcome:
        return outcome
    change = next((each for each in changes if uid.strip().upper() in each.about), changes[0])
    return f"{outcome}. {writing.pending_note(change)}"
