"""Tools for domains: named areas of the code."""

from typing import Any

from rest_framework.exceptions import ValidationError

from memory import limits
from memory.actions.domains import propose_domain, with_communities
from memory.actions.drafts import DomainDraft
from memory.api import shapes
from memory.api.errors import explain
from memory.api.fields import Anchor, Arguments, Choice, Many, Text, Unchecked
from memory.api.tools import results
from memory.api.tools.capture import Signed
from memory.api.tools.recall import Paged
from memory.api.tools.registry import Call, tool
from memory.errors import Conflict, InvalidInput, NotFound
from memory.recall import domains
from memory.recall.paging import Page
from memory.store import schema
from memory.store.encoding import Json
from memory.sync.writing import ChangePending


class Extent(Arguments):
    parent_slug = Text("The enclosing domain.", default="")
    path_prefixes = Many(Text(), "Paths it covers.", most=limits.ANCHORS)
    seed_anchors = Many(Anchor(), "Covers their files.", most=limits.ANCHORS)


class Domain(Extent):
    slug = Text("Such as order-billing.")
    title = Text("Its name.")
    summary = Text("Why this area exists.")


class AddDomain(Domain):
    communities = Many(Text(), "Ids from list_domain_candidates.")
    author = Text("Who writes.", default="agent")


class SupersedeDomain(Extent):
    old_slug_or_id = Text("The domain to replace.")
    new_slug = Text("The new short name; it may be the same.")
    new_title = Text("The new name for people.")
    new_summary = Text("Why this area exists.")
    author = Text("Who writes.", default="agent")


class ProposeDomains(Signed):
    drafts = Many(Unchecked(Domain), "The domains.", most=100, required=True)


class ListDomains(Paged):
    status = Many(Choice(schema.DOMAIN_STATUSES), "Only these.", commas=True)
    query = Text("Text in the slug, title or summary.", default="")
    ids = Many(Text(), "Only these ids or slugs.")


@tool(AddDomain, shapes.DOMAIN_WROTE, idempotent=True)
def add_domain(call: Call, *, communities: list[str], **arguments: Any) -> Json:
    """Propose one domain: a named area of the code."""
    draft, warnings = with_communities(call.repository, DomainDraft(**arguments), communities)
    result = _write(call, draft)
    result["warnings"] += warnings
    return result


@tool(SupersedeDomain, shapes.DOMAIN_WROTE, destructive=True, idempotent=True)
def supersede_domain(call: Call, *, old_slug_or_id: str, **arguments: Any) -> Json:
    """Propose a domain in place of another, which stays in force until this one is accepted."""
    if not old_slug_or_id.strip():
        raise InvalidInput("`old_slug_or_id` is blank.", fix="`list_domains` shows the slugs.")
    renamed = {name.removeprefix("new_"): value for name, value in arguments.items()}
    return _write(call, DomainDraft(supersedes=old_slug_or_id, **renamed))


@tool(ProposeDomains, shapes.many(shapes.DRAFTED), idempotent=True)
def propose_domains(call: Call, *, drafts: list[Any], **signed: str) -> list[Json]:
    """Propose several domains. Each gets its own outcome."""
    return [_propose(call, draft, signed) for draft in drafts]


@tool(ListDomains, shapes.page(domains=shapes.many(shapes.OBJECT)), read_only=True)
def list_domains(call: Call, *, status: list[str], query: str, ids: list[str], **page: int) -> Json:
    """List the named areas of the code."""
    return domains.list_domains(call.repository, Page(**page), statuses=status, query=query, ids=ids)


def _write(call: Call, draft: DomainDraft) -> Json:
    written = propose_domain(call.repository, draft, by=call.by)
    return {
        "domain_id": written.id,
        "status": written.status,
        **({"supersedes": written.supersedes} if written.supersedes else {}),
        "redactions": written.redactions,
        "warnings": written.notes,
        **results.commit_hint(call.repository),
    }


def _propose(call: Call, given: Any, signed: Json) -> Json:
    unwritten: Json = {"domain_id": None, "warnings": []}
    try:
        draft = DomainDraft(**Domain.checked(given), **signed)
        written = propose_domain(call.repository, draft, by=call.by, source="agent")
    except ValidationError as error:
        return results.drafted("rejected", None, explain(error.detail)) | unwritten
    except ChangePending as pending:
        return results.drafted("pending", None, str(pending)) | unwritten
    except (InvalidInput, NotFound, Conflict) as error:
        return (
            results.drafted("skipped" if isinstance(error, Conflict) else "rejected", None, str(error))
            | unwritten
        )
    if written.is_repeat:
        return results.drafted("skipped", written) | unwritten
    outcome = {"reason": None, "domain_id": written.id, "warnings": written.notes}
    return results.drafted("proposed", written) | outcome | results.commit_hint(call.repository)
