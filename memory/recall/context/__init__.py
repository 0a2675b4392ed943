"""The answer to "what should I know before I touch this code?"."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any, NamedTuple

from memory import limits
from memory.models import Repository
from memory.recall import refs, task_types
from memory.recall.context import render
from memory.recall.context.findings import Budgets, Findings, find
from memory.recall.refs import Ref
from memory.recall.seeds import paths_of
from memory.recall.team.lag import Lag
from memory.store import usage
from memory.switches import setting
from memory.sync import anchors, freshness
from memory.sync.code import policy_of

if TYPE_CHECKING:
    from memory.recall.context.consultation import Consultation
    from memory.recall.past import Past

# A record edited in place is noticed only when its file is looked at, and then the answer is made again.
_ATTEMPTS = 3


class _Asked(NamedTuple):
    memory_budget: int | None
    structure_budget: int | None
    task: task_types.TaskType
    trusted_only: bool


def task_context(
    repository: Repository,
    seeds: Sequence[Ref],
    *,
    memory_budget: int | None = None,
    structure_budget: int | None = None,
    trusted_only: bool = False,
    task_type: str = "",
    route: str = "",
    at: str = "",
    workspace: bool = False,
    visible: Any = None,
) -> str:
    """Budgets are in characters; None takes the store's setting, and 0 leaves that part out.

    With a `route`, what the answer shows is counted as delivered that way, and a checkout adds what only
    its team site knows. `at` is a date or a commit. `visible` is as in `workspace.members`.
    """
    seeds, task = list(dict.fromkeys(seeds)), task_types.named(task_type)
    refs.check(seeds, "seeds", limits.SEEDS)
    asked = _Asked(memory_budget, structure_budget, task, trusted_only)
    if not (at.strip() or workspace):
        return _answer(repository, seeds, asked, route)
    from memory.recall import workspace as workspaces
    from memory.recall.context import beyond
    from memory.recall.past import as_of, moment_of

    moment, closing = moment_of(repository, at) if at.strip() else None, []
    room = policy_of(repository).budgets_memory if memory_budget is None else memory_budget
    if workspace and room:
        members = workspaces.members(repository, visible)
        closing.append(beyond.section(members, seeds, room // 3, task, moment, trusted_only=trusted_only))
        seeds = beyond.own_seeds(seeds, members)
    with as_of(repository, moment) if moment else nullcontext() as past:
        opening = [past.note] if past else []
        spent = sum(len(block) + 2 for block in (*opening, *closing))
        asked = asked._replace(memory_budget=room and max(1, room - spent))
        text = _answer(repository, seeds, asked, "" if past else route, past)
    # The line that says that all of it is data stays the first.
    return "\n\n".join((render.OPENING, *opening, text.removeprefix(f"{render.OPENING}\n\n"), *closing))


def _answer(
    repository: Repository, seeds: list[Ref], asked: _Asked, route: str, past: "Past | None" = None
) -> str:
    memory_budget, structure_budget, task, trusted_only = asked
    paths = paths_of(repository.root, seeds)
    team = _consultation(repository) if route else None
    for _ in range(_ATTEMPTS):
        code = freshness.fresh(repository, paths=paths)
        budgets = Budgets(
            code.config.budgets_memory if memory_budget is None else memory_budget,
            code.config.budgets_structure if structure_budget is None else structure_budget,
        )
        once_read = team.begin if team and budgets.memory else None
        findings = find(
            code, seeds, budgets, task=task, trusted_only=trusted_only, once_read=once_read, past=past
        )
        changed = freshness.catch_up(repository, records=findings.watched)
        if not code.is_verified:
            version = repository.tree_version
            paths |= findings.paths
            anchors.located(repository, paths=paths)
            changed |= repository.tree_version != version
        if not changed:
            break
    if warning := Lag.of(repository).warning if route and repository.is_hosted else "":
        findings.budgets = budgets._replace(
            memory=budgets.memory and max(1, budgets.memory - len(warning) - 2)
        )
    answer = team.answer(findings, trusted_only=trusted_only) if team else render.answer(findings)
    if route and budgets.memory:
        _count(findings, answer.shown, route)
    return f"{answer.text}\n\n{warning}" if warning else answer.text


def _consultation(repository: Repository) -> "Consultation | None":
    """With no site named, nothing of this is even imported."""
    if repository.is_hosted or not setting("URL"):
        return None
    from memory.recall.context.consultation import Consultation

    return Consultation(repository)


def _count(findings: Findings, shown: list[str], route: str) -> None:
    """Only paths that exist are kept: the rest of what a caller typed could be anything."""
    repository, tree, remembered = findings.code.repository, findings.code.tree, findings.found.remembered
    files: dict[str, bool] = {}  # Whether each has a record.
    for reading in findings.readings:
        path, folder = reading.meant.place.path, reading.folder
        if folder:
            files[path] = bool(folder.records or remembered & {path, *folder.files})
        elif path in tree.files:
            files[path] = path in remembered
    bare = [path for path, has_record in files.items() if not has_record]
    usage.note(repository.root, repository.store, route, records=dict.fromkeys(shown), files=files, bare=bare)
