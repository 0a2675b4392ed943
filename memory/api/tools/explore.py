"""Tools that look around the code."""

from typing import Any

from memory import limits
from memory.api import shapes
from memory.api.fields import Arguments, Budget, Choice, Count, Many, Text
from memory.api.tools.registry import Call, tool
from memory.errors import InvalidInput
from memory.graph.links import RELATIONS
from memory.recall import traversal
from memory.recall.orientation import candidates, drilling, overview
from memory.recall.paging import MOST_ROWS
from memory.recall.refs import Ref
from memory.recall.window import Window
from memory.store import usage
from memory.store.encoding import Json

_MODES = (*traversal.DIRECTIONS, "path", "related", "overview", "impact")
_COMMENTS = ("markdown", "sarif")


class ExploreCode(Arguments):
    mode = Choice(_MODES, "The question.")
    seed = Text("PATH::Name or PATH. related: a record id. impact: a git range.", default="")
    to = Text("path: the other end.", default="")
    depth = Count("Most hops. overview: level 1-3.", default=None)
    max_nodes = Count("Most places to reach.", default=None)
    max_edges = Count("Most edges to look at.", default=None)
    via = Many(Choice(RELATIONS), "Only these edges.", commas=True)
    form = Choice(
        (*traversal.FORMS, *_COMMENTS), "full has each chain. The last two: impact.", default="outline"
    )
    limit = Count("Most results.", default=25)
    offset = Count("Results to skip.", default=0)


class DrillDown(Arguments):
    domain_slug = Text("From list_domains.")
    limit = Count("Most records.", default=25)
    offset = Count("Records to skip.", default=0)
    budget_chars = Budget("Most characters.", default=24_000)


class ListDomainCandidates(Arguments):
    min_members = Count("Fewest symbols.", default=candidates.MIN_MEMBERS)
    paths = Many(Text(), "Only under these.", most=limits.SEEDS)
    limit = Count("Most results; 0 for all.", default=100)
    budget_chars = Budget("Most characters.", default=24_000)


@tool(ExploreCode, shapes.having(completeness=shapes.OBJECT), read_only=True)
def explore_code(
    call: Call, *, mode: str, seed: str, to: str, form: str, limit: int, offset: int, **budgets: Any
) -> Json:
    """Follow the code's edges, with the records on the way. related: records near a record. overview:
    communities and central symbols. impact: records that a diff touches, by default this branch's."""
    repository, window = call.repository, Window(min(limit, MOST_ROWS) or MOST_ROWS, offset)
    if mode == "impact":
        return _impact(call, seed, form, window)
    if form in _COMMENTS:
        raise InvalidInput(
            f"`form` is {form}, which only impact has.", fix=f"Use {', '.join(traversal.FORMS)}."
        )
    if mode == "overview":
        answer = overview.overview(repository, window, level=budgets["depth"], within=seed)
        if form == "full":
            return answer
        return {
            "lines": overview.as_lines(answer, in_brief=form == "compact"),
            "completeness": answer["completeness"],
        }
    for name, value in (("seed", seed), *([("to", to)] if mode == "path" else [])):
        if not value.strip():
            raise InvalidInput(f"`{name}` is blank.", fix=f"The mode {mode} needs it.")
    options = traversal.Options(form=form, window=window, **budgets)
    if mode == "related":
        answer = traversal.related(repository, seed, options)
    elif mode == "path":
        answer = traversal.route(repository, Ref.read(seed), Ref.read(to), options)
    else:
        answer = traversal.trace(repository, Ref.read(seed), mode, options)
    _count(call, answer.get("record_ids") or [record["id"] for record in answer.get("records", ())])
    return answer


@tool(DrillDown, shapes.having(found=shapes.SWITCH), read_only=True)
def drill_down(call: Call, *, domain_slug: str, limit: int, offset: int, budget_chars: int) -> Json:
    """A domain's parts, central symbols and records."""
    answer = drilling.drill_down(
        call.repository, domain_slug, Window(min(limit, MOST_ROWS), offset), budget_chars
    )
    _count(call, answer.get("record_ids", []))
    return answer


@tool(
    ListDomainCandidates,
    shapes.having(
        groups=shapes.many(shapes.OBJECT), ungrouped=shapes.many(shapes.OBJECT), completeness=shapes.OBJECT
    ),
    read_only=True,
)
def list_domain_candidates(call: Call, **arguments: Any) -> Json:
    """Communities of code that no domain names yet, for add_domain."""
    return candidates.list_candidates(call.repository, **arguments)


def _impact(call: Call, span: str, form: str, window: Window) -> Json:
    # It brings in all of `follow`, which most calls never need.
    from memory.recall.impact import report, sarif, wording

    found = report.impact(call.repository, span, window)
    _count(call, [record["id"] for record in (*found["records"], *found["on_callers"])])
    if form == "full":
        return found
    verdict = {name: found[name] for name in ("unconfirmed", "completeness")}
    if form == "markdown":
        return {"markdown": wording.as_markdown(found), **verdict}
    return (
        {"sarif": sarif.as_sarif(found), **verdict}
        if form == "sarif"
        else {"lines": wording.as_lines(found), **verdict}
    )


def _count(call: Call, shown: list[str]) -> None:
    if shown:
        usage.note(call.repository.root, call.repository.store, "tool", records=shown)
