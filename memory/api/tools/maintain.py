"""Tools that keep records tied to their code."""

from memory.actions import maintain, pin, upkeep
from memory.api import fields, shapes
from memory.api.fields import Arguments, Many, Switch, Text
from memory.api.tools import results
from memory.api.tools.registry import Call, tool
from memory.errors import Conflict, InvalidInput
from memory.models import Role
from memory.recall import records
from memory.recall.refs import Ref, inside
from memory.store import schema
from memory.store.encoding import Json
from memory.sync import freshness

_SHORTEST_COMMIT = 7


class AboutRecord(Arguments):
    record_id = Text("Decision or fact id.")


class AddAnchors(AboutRecord):
    anchors = fields.anchors("The code to add.", required=True)


class Explained(AboutRecord):
    reason = Text("Why.", default="")


class Confirm(Explained):
    url_digest = Text("For a fact about a URL: your digest of the page now.", default="")


class MoveAnchor(Explained):
    anchor = Text("The anchor, as PATH::Name or PATH, where it was or is.")
    to = Text("Its new place.", default="")
    detach = Switch("Remove it instead.")


class DriftCheck(Arguments):
    decision_id = Text("The decision that still holds.")
    checked_commit = Text("HEAD, as you checked it.")
    files = Many(Text(), "The files you read: at least all its anchored ones.", required=True)
    rationale = Text("Why it still holds.")


class SyncAnchors(Arguments):
    force = Switch("Follow every anchor again.")
    pin = Switch("Also write the followed places into the store.")


@tool(AddAnchors, shapes.having(record_id=shapes.TEXT, bound=shapes.many(shapes.ENTITY)), idempotent=True)
def add_anchors(call: Call, *, record_id: str, anchors: list[Ref]) -> Json:
    """Tie an existing record to more code."""
    outcome = maintain.add_anchors(call.repository, record_id, anchors, by=call.by)
    report = results.anchor_report(outcome.anchors)
    return {
        "record_id": outcome.record_id,
        "bound": [results.entity(bound) for bound in outcome.anchors if not bound.resolution.problem],
        "orphaned": report["anchors_orphaned"],
        "ambiguous": report["anchors_skipped"],
        "anchors": report["anchors"],
        "notes": outcome.notes,
        **results.commit_hint(call.repository),
    }


@tool(Confirm, shapes.OUTCOME)
def confirm_record(call: Call, *, record_id: str, reason: str, url_digest: str) -> Json:
    """Say that a record marked [drifted] is still true, after reading its code. If a person reviewed the
    record, this becomes a proposal."""
    return results.told(
        call.repository,
        maintain.confirm(call.repository, record_id, by=call.by, reason=reason, url_digest=url_digest),
    )


@tool(Explained, shapes.OUTCOME, destructive=True, idempotent=True)
def retire_record(call: Call, *, record_id: str, reason: str) -> Json:
    """End a record that no longer holds and needs no successor. If a person reviewed it, this becomes a
    proposal."""
    return results.told(
        call.repository, maintain.retire(call.repository, record_id, by=call.by, reason=reason)
    )


@tool(MoveAnchor, shapes.OUTCOME, destructive=True, idempotent=True)
def move_anchor(call: Call, *, record_id: str, anchor: str, to: str, detach: bool, reason: str) -> Json:
    """Re-anchor or detach one anchor that is orphaned, ambiguous or wrong. Ordinary refactoring is followed
    without this."""
    if bool(to.strip()) == detach:
        raise InvalidInput(
            "Exactly one of `to` and `detach` is needed.", fix="Give the new place, or detach=true."
        )
    new = None if detach else Ref.read(to)
    return results.told(
        call.repository,
        maintain.move_anchor(call.repository, record_id, Ref.read(anchor), new, by=call.by, reason=reason),
    )


@tool(DriftCheck, shapes.having(id=shapes.TEXT, decision_id=shapes.TEXT, checked_commit=shapes.TEXT))
def record_drift_check(
    call: Call, *, decision_id: str, checked_commit: str, files: list[str], rationale: str
) -> Json:
    """confirm_record for a decision, refused unless HEAD and the files are the ones that you checked."""
    code = freshness.fresh(call.repository, everything=True)
    record, commit = records.get(call.repository, decision_id), checked_commit.strip().lower()
    if len(commit) < _SHORTEST_COMMIT or not code.head.startswith(commit):
        raise Conflict(
            f"`checked_commit` is not HEAD, which is {code.head or 'unborn'}.", fix="Check the code at HEAD."
        )
    anchors = records.anchors_by_record([record.key])[record.key]
    required = sorted({anchor.path for anchor in anchors if anchor.path in code.tree.files})
    checked = sorted(
        {path for file in files if (path := inside(call.repository.root, file)) and path in code.tree.files}
    )
    if unread := [path for path in required if path not in checked]:
        raise InvalidInput(f"`files` lacks {', '.join(unread)}.", fix="Read those too, and name them.")
    outcome = maintain.confirm(call.repository, record.uid, by=call.by, reason=rationale)
    return {
        "id": outcome.event_id,
        "decision_id": record.uid,
        "checked_commit": code.head,
        "required_files": required,
        "checked_files": checked,
        "provenance": dict.fromkeys(schema.PROVENANCE)
        | {"source": "agent", "author": call.by.name or None, "commit": code.head},
        "cache_cleared": outcome.status == "done",
        **results.told(call.repository, outcome),
    }


@tool(
    SyncAnchors,
    shapes.having(synced=shapes.SWITCH, repointed=shapes.COUNT, outcomes=shapes.many(shapes.OBJECT)),
    destructive=True,  # `pin` rewrites the places in entities' files.
    idempotent=True,
    role=Role.REVIEWER,
)
def sync_anchors(call: Call, *, force: bool, pin: bool) -> Json:
    """Report the anchors that have moved or are lost. Answers follow code without this."""
    report = upkeep.sync_anchors(call.repository, force=force)
    return report | ({"pinned": _pin(call)} if pin else {})


def _pin(call: Call) -> list[Json]:
    pins = pin.pin(call.repository, by=call.by)
    return [
        {"entity_id": uid, "from": str(source), "to": str(destination)} for uid, source, destination in pins
    ]
