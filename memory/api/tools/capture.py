"""Tools that write decisions and facts."""

from dataclasses import replace
from typing import Any

from rest_framework.exceptions import ValidationError

from memory.actions.capture import Written, capture
from memory.actions.drafts import DecisionDraft, FactDraft
from memory.api import fields, shapes
from memory.api.errors import explain
from memory.api.fields import Arguments, Choice, Many, Text, Unchecked
from memory.api.tools import results
from memory.api.tools.registry import Call, tool
from memory.errors import InvalidInput, SidegraphError, StoreUnavailable
from memory.recall import lookups
from memory.recall.refs import Ref
from memory.store import schema
from memory.store.encoding import Json
from memory.sync.writing import ChangePending

_MOST_DRAFTS = 100


class Signed(Arguments):
    author = Text("Who writes.", default="")
    session_id = Text("Yours.", default="")


class Decision(Arguments):
    title = Text("The point, in one line.")
    kind = Choice(
        schema.KINDS, "adr: a choice. gotcha: a trap. lesson: a failed approach. constraint: a rule."
    )
    context = Text("What happened, or why it matters.")  # type: ignore[assignment]
    choice = Text("What to do.")
    rejected = Text("What was tried or turned down, and why.", default="")
    consequences = Text("What follows.", default="")
    anchors = fields.anchors('Its code; "." is the repository. With none it reaches nobody unasked.')
    drift_when = Text("What must change: any (default), all, `A AND (B OR C)`.", default="")


class Labelled(Decision):
    initiative = Text("Its larger effort.", default="")
    tags = Many(Text(), "Labels.", commas=True)
    layer = Choice(schema.LAYERS, "Its level.", default="")


class Fact(Arguments):
    statement = Text("What was seen.")
    source = Text("Where it was seen.")  # type: ignore[assignment]
    supports = Many(Text(), "Decision ids it backs.")
    anchors = fields.anchors("Its code.", with_relation=False)
    url = Text("Its page; never fetched.", default="")
    url_digest = Text("That page's digest.", default="")


class AddDecision(Labelled, Signed):
    pass


class SupersedeDecision(Decision, Signed):
    old_decision_id = Text("The decision to replace.")
    source = Text("Kept as the record's provenance.", default="human")  # type: ignore[assignment]


class AddFact(Fact, Signed):
    pass


class SupersedeFact(Fact, Signed):
    old_fact_id = Text("The fact to replace.")


class ProposedDecision(Labelled):
    supersedes = Text("Id of a decision that this replaces once accepted.", default="")
    facts = Many(Unchecked(Fact, in_brief=True), "Its evidence, each as in `facts`.", most=_MOST_DRAFTS)


class ProposeDecisions(Signed):
    drafts = Many(Unchecked(ProposedDecision), "The decisions.", most=_MOST_DRAFTS, required=True)
    facts = Many(Unchecked(Fact), "Facts that stand alone.", most=_MOST_DRAFTS)


@tool(ProposeDecisions, shapes.many(shapes.DRAFTED), idempotent=True, always_load=True)
def propose_decisions(call: Call, *, drafts: list[Any], facts: list[Any], **signed: str) -> list[Json]:
    """Propose what the next agent should know, for a person to ratify. Worth recording: a failed approach,
    a trap, a constraint, a choice and what it beat. Not worth it: what the code or its history already
    says, a summary of your change, general good practice. Each must make sense without this session."""
    return [
        *(_propose_decision(call, draft, signed) for draft in drafts),
        *(_propose_fact(call, draft, signed) for draft in facts),
    ]


@tool(AddDecision, shapes.WROTE, idempotent=True)
def add_decision(call: Call, **arguments: Any) -> Json:
    """Record what a person has decided or agreed to: a constraint, a failed approach, a choice and what it
    beat; not what the code or its history already says. It is in force at once, marked unreviewed. For
    your own findings use propose_decisions."""
    return results.wrote(call.repository, capture(call.repository, DecisionDraft(**arguments), by=call.by))


@tool(SupersedeDecision, shapes.WROTE, destructive=True, idempotent=True)
def supersede_decision(call: Call, *, old_decision_id: str, source: str, **arguments: Any) -> Json:
    """Replace a decision that no longer holds. Its anchors carry over unless you give new ones. If a person
    reviewed the old one, this becomes a proposal."""
    draft = DecisionDraft(supersedes=_filled("old_decision_id", old_decision_id), **arguments)
    source = "agent" if call.by.proposes_only else source
    return results.wrote(call.repository, capture(call.repository, draft, by=call.by, source=source))


@tool(AddFact, shapes.WROTE, idempotent=True)
def add_fact(call: Call, **arguments: Any) -> Json:
    """Record an observation with its source, such as a measurement or a vendor's limit; not what the code
    already says."""
    return _wrote_fact(call, FactDraft(**arguments))


@tool(SupersedeFact, shapes.WROTE, destructive=True, idempotent=True)
def supersede_fact(call: Call, *, old_fact_id: str, **arguments: Any) -> Json:
    """Replace a fact that is no longer true. Its anchors and `supports` carry over unless you give them."""
    return _wrote_fact(call, FactDraft(supersedes=_filled("old_fact_id", old_fact_id), **arguments))


def _filled(argument: str, uid: str) -> str:
    if not uid.strip():
        raise InvalidInput(f"`{argument}` is blank.", fix="Give the id of the record to replace.")
    return uid


def _wrote_fact(call: Call, draft: FactDraft) -> Json:
    written = capture(call.repository, draft, by=call.by)
    return results.wrote(call.repository, written) | {"statement": written.title}


def _propose_decision(call: Call, given: Any, signed: Json) -> Json:
    try:
        arguments = ProposedDecision.checked(given)
        facts = arguments.pop("facts")
        written = capture(call.repository, DecisionDraft(**arguments, **signed), by=call.by, propose=True)
    except (ValidationError, SidegraphError) as error:
        return _refused(error, "decision_id") | {"facts": [], "neighbors": []}
    places = [bound.resolution.place for bound in written.anchors if bound.resolution.is_usable]
    wanted = facts if written.status != "rejected" else []
    return _proposed(call, written, "decision_id") | {
        "facts": [_propose_fact(call, fact, signed, written) for fact in wanted],
        "neighbors": lookups.neighbours(
            call.repository, places, besides="" if written.is_repeat else written.id
        ),
    }


def _propose_fact(call: Call, given: Any, signed: Json, decision: Written | None = None) -> Json:
    try:
        draft = FactDraft(**Fact.checked(given), **signed)
        if decision:
            shared = [
                Ref(*bound.resolution.place) for bound in decision.anchors if not bound.resolution.problem
            ]
            draft = replace(draft, supports=[*draft.supports, decision.id], anchors=draft.anchors or shared)
        return _proposed(call, capture(call.repository, draft, by=call.by, propose=True), "fact_id")
    except (ValidationError, SidegraphError) as error:
        return _refused(error, "fact_id")


def _proposed(call: Call, written: Written, id_key: str) -> Json:
    if written.is_repeat:
        outcome = results.drafted("deduped", written) | {id_key: None, "duplicate_of": written.id}
    else:
        outcome = (
            results.drafted("written", written) | {id_key: written.id} | results.commit_hint(call.repository)
        )
    return outcome | results.anchor_report(written.anchors)


def _refused(error: ValidationError | SidegraphError, id_key: str) -> Json:
    if isinstance(error, StoreUnavailable):
        raise error
    status = "pending" if isinstance(error, ChangePending) else "rejected"
    reason = explain(error.detail) if isinstance(error, ValidationError) else str(error)
    return results.drafted(status, None, reason) | {id_key: None} | results.anchor_report([])
