"""Everything that an answer is made of, before it is fitted into its budgets."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from memory.graph.places import Place, Target
from memory.recall import seeds
from memory.recall.anchored import AnchoredFiles
from memory.recall.context import nearest, structure
from memory.recall.context.gather import Found, gather
from memory.recall.context.nearest import Nearby
from memory.recall.refs import Ref, Resolution
from memory.recall.seeds import Reading
from memory.recall.task_types import TaskType
from memory.sync.code import Code

if TYPE_CHECKING:
    from memory.recall.past import Past


class Budgets(NamedTuple):
    memory: int
    structure: int


@dataclass
class Findings:
    code: Code
    budgets: Budgets
    readings: list[Reading]
    surroundings: structure.Surroundings
    found: Found
    nearest: dict[str, list[Nearby]] = field(default_factory=dict)  # By the path of a seed with no record.
    elsewhere: Found = field(default_factory=Found)  # The records of those files, if `found` has none.

    @property
    def watched(self) -> set[str]:
        return self.found.watched | self.elsewhere.watched

    @property
    def paths(self) -> set[str]:
        return self.found.paths | self.elsewhere.paths | self.surroundings.paths


def find(
    code: Code,
    typed: list[Ref],
    budgets: Budgets,
    *,
    task: TaskType,
    trusted_only: bool,
    once_read: Callable[[list[Reading]], None] | None = None,
    past: "Past | None" = None,
) -> Findings:
    anchored = AnchoredFiles(
        code.repository, trusted_only=trusted_only, at=past.moment.time if past else None
    )
    readings = seeds.read(code, typed, anchored)
    if once_read:
        once_read(readings)
    surroundings = structure.around(code, readings)
    found = gather(
        code,
        readings,
        surroundings.neighbours,
        budgets.memory,
        task=task,
        trusted_only=trusted_only,
        past=past,
    )
    findings = Findings(code, budgets, readings, surroundings, found)
    if budgets.memory and not past:
        findings.nearest = nearest.to_bare_files(readings, found, surroundings, anchored)
    if findings.nearest and found.is_empty:
        paths = dict.fromkeys(file.path for files in findings.nearest.values() for file in files)
        stand_ins = [Reading(Ref(path), Resolution(Ref(path), Target.FILE, Place(path))) for path in paths]
        findings.elsewhere = gather(
            code, stand_ins, (), budgets.memory, task=task, trusted_only=trusted_only, own_only=True
        )
    return findings
