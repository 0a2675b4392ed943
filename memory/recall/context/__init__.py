"""The answer to "what should I know before I touch this code?"."""

from collections.abc import Sequence

from memory import limits
from memory.models import Repository
from memory.recall import records, refs
from memory.recall.context import render, structure
from memory.recall.context.gather import gather
from memory.recall.refs import Ref
from memory.sync import anchors, freshness

# A record edited in place is noticed only when its file is looked at, and then the answer is made again.
_ATTEMPTS = 3


def task_context(
    repository: Repository,
    seeds: Sequence[Ref],
    *,
    memory_budget: int | None = None,
    structure_budget: int | None = None,
    trusted_only: bool = False,
) -> str:
    """Budgets are in characters; None takes the store's setting, and 0 leaves that part out."""
    seeds = list(dict.fromkeys(seeds))
    refs.check(seeds, "seeds", limits.SEEDS)
    paths = refs.paths_of(repository.root, seeds)
    for _ in range(_ATTEMPTS):
        code = freshness.fresh(repository, paths=paths)
        budgets = render.Budgets(
            code.config.budgets_memory if memory_budget is None else memory_budget,
            code.config.budgets_structure if structure_budget is None else structure_budget,
        )
        resolutions = [refs.resolve(code, seed) for seed in seeds]
        surroundings = structure.around(code, resolutions)
        found = gather(code, resolutions, surroundings.neighbours, budgets.memory, trusted_only=trusted_only)
        changed = freshness.catch_up(repository, records=found.watched)
        if not code.is_verified:
            version = repository.tree_version
            paths |= found.paths | surroundings.paths
            anchors.located(repository, paths=paths)
            changed |= repository.tree_version != version
        if not changed:
            break
    return render.answer(code, resolutions, found, surroundings, budgets, records.problems(repository))
