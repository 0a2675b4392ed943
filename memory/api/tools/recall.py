"""Tools that read."""

from typing import Any

from memory import limits
from memory.api import shapes
from memory.api.fields import Anchor, Arguments, Budget, Choice, Count, Many, Switch, Text
from memory.api.tools.registry import Call, tool
from memory.recall import lookups, task_types
from memory.recall.context import task_context
from memory.recall.lookups import Filters
from memory.recall.paging import Page
from memory.recall.refs import Ref
from memory.store import schema, usage
from memory.store.encoding import Json

_ROUTE = "tool"


class Seeds(Arguments):
    files = Many(Text(), "Files, folders or PATH:LINE.", most=limits.SEEDS)
    entities = Many(Anchor(), "Symbols: sharper than files.", most=limits.SEEDS)


class Intended(Seeds):
    task_type = Choice(task_types.TASK_TYPES, "Ranks the records.", default="")
    intent = Text("What you are about to do.", default="")


class TaskContext(Intended):
    memory_budget = Budget("Characters for records. Default 6000.", default=None)
    structure_budget = Budget("Characters for the code map. Default 4000.", default=None)
    trusted_only = Switch("Only records that a person reviewed.")
    at = Text("As of a date or commit.", default="")
    workspace = Switch("Also linked repositories.")


class QueryDecisions(Intended):
    budget_chars = Budget("Characters. Default 6000.", default=None)


class QueryStructure(Seeds):
    budget_chars = Budget("Characters. Default 4000.", default=None)


class Paged(Arguments):
    limit = Count("At most 100.", default=25)
    budget_chars = Budget("Most characters.", default=24_000)


class ListFacts(Paged):
    include_superseded = Switch("Also ended ones.")
    status = Many(Choice(schema.STATUSES), "Only these.", commas=True)
    files = Many(Text(), "Only under these paths.", most=limits.SEEDS)
    query = Text("Words that must all occur.", default="")
    ids = Many(Text(), "Only these ids.")


class RetrieveDecisions(ListFacts):
    kind = Many(Choice(schema.KINDS), "Only these kinds.", commas=True)


class FindEntity(Arguments):
    name = Text("A symbol or file name.")
    file_path = Text("Its file.", default="")


class EntityHistory(Paged):
    entity_id = Text("From find_entity.")
    status = Many(Choice(schema.STATUSES), "Only these.", commas=True)


@tool(TaskContext, shapes.PROSE, read_only=True, always_load=True)
def get_task_context(
    call: Call, *, files: list[str], entities: list[Ref], task_type: str, intent: str, **options: Any
) -> Json:
    """Call this before you change code. It gives what the team knows about those files or symbols: known
    mistakes first, then decisions with their evidence, and the code around them."""
    seeds, task_type = [*entities, *map(Ref.read, files)], task_type or task_types.of_intent(intent)
    return {
        "text": task_context(
            call.repository, seeds, task_type=task_type, route=_ROUTE, visible=call.visible, **options
        )
    }


@tool(QueryDecisions, shapes.PROSE, read_only=True)
def query_decisions(call: Call, *, budget_chars: int | None, **seeds: Any) -> Any:
    """get_task_context without the map of the code."""
    return get_task_context(call, **seeds, memory_budget=budget_chars, structure_budget=0)


@tool(QueryStructure, shapes.PROSE, read_only=True)
def query_structure(call: Call, *, budget_chars: int | None, **seeds: Any) -> Any:
    """Only the code map: what these files or symbols hold, use, and are used by."""
    return get_task_context(
        call, **seeds, task_type="", intent="", memory_budget=0, structure_budget=budget_chars
    )


@tool(
    RetrieveDecisions,
    shapes.maybe(overview=shapes.SWITCH, decisions=shapes.many(shapes.RECORD)),
    read_only=True,
)
def retrieve_decisions(call: Call, *, limit: int, budget_chars: int, **filters: Any) -> Json:
    """List whole decisions, newest first, with where their code is now. With no filter, an overview."""
    found = lookups.decisions(call.repository, Filters(**filters), Page(limit, budget_chars))
    return _counted(call, found, "decisions")


@tool(ListFacts, shapes.page(facts=shapes.many(shapes.RECORD)), read_only=True)
def list_facts(call: Call, *, limit: int, budget_chars: int, **filters: Any) -> Json:
    """List facts, newest first."""
    return _counted(
        call, lookups.facts(call.repository, Filters(**filters), Page(limit, budget_chars)), "facts"
    )


@tool(FindEntity, shapes.having(found=shapes.SWITCH), read_only=True)
def find_entity(call: Call, *, name: str, file_path: str) -> Json:
    """Look up an anchored symbol, file or tag by its old or present name."""
    return lookups.find_entity(call.repository, Ref(file_path, name))


@tool(EntityHistory, shapes.page(entity_id=shapes.TEXT, records=shapes.many(shapes.RECORD)), read_only=True)
def get_entity_history(call: Call, *, entity_id: str, status: list[str], **page: int) -> Json:
    """Every record on an entity, superseded ones too, and its code's moves, with evidence."""
    return _counted(call, lookups.entity_history(call.repository, entity_id, status, Page(**page)), "records")


def _counted(call: Call, result: Json, key: str) -> Json:
    if shown := [record["id"] for record in result.get(key, ())]:
        usage.note(call.repository.root, call.repository.store, _ROUTE, records=shown)
    return result
