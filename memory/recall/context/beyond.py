"""What the workspace's other repositories know about the seeds."""

from collections.abc import Sequence
from contextlib import nullcontext

from memory.errors import SidegraphError
from memory.models import Repository
from memory.recall import refs, workspace
from memory.recall.context import lines
from memory.recall.context.gather import gather
from memory.recall.past import Moment, as_of
from memory.recall.refs import Ref
from memory.recall.seeds import Reading
from memory.recall.task_types import TaskType
from memory.recall.text import counted, one_line
from memory.store.standing import Trust
from memory.sync import freshness

HEADING = "## From the workspace (other repositories; external)"
_COUNT_ROOM = 50


def own_seeds(seeds: Sequence[Ref], members: Sequence[workspace.Member]) -> list[Ref]:
    """Without those written `NAME:SEED`, which are another repository's."""
    prefixes = tuple(f"{member.name}:" for member in members)
    return [seed for seed in seeds if not seed.path.startswith(prefixes)]


def section(
    members: Sequence[workspace.Member],
    seeds: Sequence[Ref],
    room: int,
    task: TaskType,
    moment: Moment | None,
    *,
    trusted_only: bool,
) -> str:
    if trusted_only:
        return f"{HEADING}\nLeft out, since only reviewed records were asked for."
    shared, cut = own_seeds(seeds, members), 0
    told: list[str] = []
    for member in members:
        prefix = f"{member.name}:"
        named = [
            seed._replace(path=seed.path[len(prefix) :]) for seed in seeds if seed.path.startswith(prefix)
        ]
        try:
            if member.repository:
                found, more = _lines(member.repository, member.name, [*named, *shared], room, task, moment)
                told, cut = [*told, *found], cut + more
        except SidegraphError as error:
            member.problem = str(error)
    problems = [
        one_line(f"- {each.name} was not read: {each.problem}", 200) for each in members if each.problem
    ]
    kept, left = [], room - len(HEADING) - _COUNT_ROOM
    for line in (*problems, *told):
        if (left := left - len(line) - 1) < 0:
            cut += 1
        else:
            kept.append(line)
    kept += [f"Over the budget: {counted(cut, 'more line')}."] if cut else []
    nothing = "None of them has a record on these seeds." if members else workspace.NONE_NAMED
    return "\n".join((HEADING, *(kept or [nothing])))


def _lines(
    repository: Repository, name: str, seeds: list[Ref], room: int, task: TaskType, moment: Moment | None
) -> tuple[list[str], int]:
    """Only of seeds that mean exactly one place there: a guess elsewhere is too often wrong."""
    code = freshness.fresh(repository, everything=True)
    readings = [Reading(seed, place) for seed in seeds if not (place := refs.resolve(code, seed)).problem]
    with as_of(repository, moment._replace(commit="")) if moment else nullcontext() as past:
        found = gather(code, readings, (), room, task=task, trusted_only=False, own_only=True, past=past)
    for hit in found.hits:
        hit.record.trust = Trust.EXTERNAL
    told = [lines.short(hit, f" (repository: {name}){lines.notes(code, hit, set())}") for hit in found.hits]
    return told, len(found.unloaded)
