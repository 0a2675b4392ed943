"""Searching, and leaving notes. Each folds several jobs, since every conversation pays for each tool."""

from typing import Any

from memory import limits
from memory.actions import disputes, handoffs, reminders
from memory.api import shapes
from memory.api.fields import Arguments, Budget, Choice, Count, Many, Switch, Text
from memory.api.tools import results
from memory.api.tools.registry import Call, tool
from memory.errors import InvalidInput
from memory.recall import suggestions
from memory.recall.completeness import completeness
from memory.recall.handoffs import current as current_handoff
from memory.recall.paging import MOST_ROWS, within_budget
from memory.recall.past import changes
from memory.recall.search import Filters, filters, search
from memory.recall.window import Window
from memory.store import usage
from memory.store.encoding import Json

_LISTS = ("matches", "changes", "suggestions", "handoff")
_NOTES = ("flag", "remind", "handoff")


class Word(Choice):
    """Its options are in its description, which is shorter than an enum and its own description."""

    def shape(self) -> Json:
        return {"type": "string"}


class Search(Arguments):
    query = Text("A question, or words.", default="")
    show = Choice(
        _LISTS, "changes: since `at`. suggestions: likely duplicates and conflicts.", default="matches"
    )
    kind = Many(Word(filters.KINDS), "Decision kinds, or fact.", commas=True)
    status = Many(Word(filters.STATUSES), "Default: open. Or any, superseded…", commas=True)
    trust = Many(Word(filters.TRUSTS), ", ".join(filters.TRUSTS), commas=True)
    paths = Many(Text(), "Only under these.", most=limits.SEEDS)
    domain = Text("Its slug.", default="")
    at = Text("As of a date or commit.", default="")
    workspace = Switch("Also linked repositories.")
    limit = Count("At most 100.", default=5)
    offset = Count("How many to skip.", default=0)
    budget_chars = Budget("Most characters.", default=24_000)


class Note(Arguments):
    action = Choice(_NOTES, "What to do.")
    text = Text("The reason, or the hand-off (empty withdraws it).", default="")
    record_id = Text("For flag and remind.", default="")
    contradicts = Text("flag: another record's id.", default="")
    date = Text("remind: a day, `6 weeks` or never.", default="")


@tool(Search, shapes.having(results=shapes.many(shapes.OBJECT), completeness=shapes.OBJECT), read_only=True)
def search_memory(
    call: Call, *, show: str, limit: int, offset: int, budget_chars: int, **options: Any
) -> Json:
    """Ask the memory a question, such as "why did we…". Ranked records and symbols, or nothing if none is
    relevant."""
    repository, window = call.repository, Window(min(limit, MOST_ROWS) or MOST_ROWS, offset)
    query, at, workspace = (options.pop(name) for name in ("query", "at", "workspace"))
    if show != "matches" and (query or workspace or any(options.values())):
        raise InvalidInput(f"`show: {show}` takes no query and no filter.", fix="Leave those out.")
    if show == "changes" and not at.strip():
        raise InvalidInput("`show: changes` needs `at`.", fix="Give the date or the commit to start from.")
    if show == "handoff":
        notes = [note] if (note := current_handoff(repository)) else []
        return {"results": notes, "completeness": completeness(len(notes))}
    if show == "suggestions":
        answer = suggestions.listed(repository, window)
    elif show == "changes":
        answer = changes.since(repository, at, window)
    else:
        scope = {"at": at, "workspace": workspace, "visible": call.visible}
        answer = search(repository, query, Filters(**options), window, **scope)
    answer = within_budget(answer, budget_chars, offset)
    if show == "matches" and (
        shown := [each["id"] for each in answer["results"] if "repository" not in each]
    ):
        usage.note(repository.root, repository.store, "tool", records=shown)
    return answer


@tool(Note, shapes.OUTCOME, idempotent=True)
def leave_note(call: Call, *, action: str, text: str, record_id: str, contradicts: str, date: str) -> Json:
    """flag: a record is wrong or contradicts another; a person will decide. remind: queue a record for
    review on a date. handoff: tell the next session on this branch what is done and what is next."""
    repository = call.repository
    wanted = {"flag": ("record_id", "contradicts"), "remind": ("record_id", "date"), "handoff": ()}[action]
    given = {"record_id": record_id, "contradicts": contradicts, "date": date}
    if stray := [name for name, value in given.items() if value and name not in wanted]:
        raise InvalidInput(f"`{action}` takes no `{stray[0]}`.", fix="Leave it out.")
    if wanted and not record_id.strip():
        raise InvalidInput(f"`{action}` needs `record_id`.", fix="Give the id of the record.")
    if action == "flag":
        outcome = disputes.flag(repository, record_id, by=call.by, reason=text, contradicts=contradicts)
    elif action == "remind":
        outcome = reminders.remind(repository, record_id, date, by=call.by, reason=text)
    else:
        outcome = handoffs.leave(repository, text, by=call.by)
    return results.told(repository, outcome)
