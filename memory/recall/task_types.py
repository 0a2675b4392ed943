"""Kinds of task, and what each needs to know first."""

import re
from dataclasses import dataclass
from enum import StrEnum

from memory.errors import InvalidInput
from memory.recall.text import echo


class Group(StrEnum):
    """What a record is to an answer."""

    GOTCHA = "gotcha"
    LESSON = "lesson"
    CONSTRAINT = "constraint"
    ADR = "adr"
    FACT = "fact"
    PROPOSAL = "proposal"
    HISTORY = "history"  # Superseded on the seed, or on code that was there.
    LINKED_MISTAKE = "linked mistake"  # On a caller or a callee.
    RELATED = "related"


@dataclass(frozen=True)
class TaskType:
    # The groups that get room first, turn by turn. The others share the turn after these.
    turns: tuple[tuple[Group, ...], ...]
    # What is on the seed itself goes before all turns, so that wide records cannot crowd it out.
    own_first: bool = False
    widest_first: bool = False
    drifted_first: bool = False
    named_by: str = ""  # How a free-text intent begins, if it plainly is this task.

    def turn(self, group: Group) -> int:
        return next((number for number, groups in enumerate(self.turns) if group in groups), len(self.turns))


_TRAPS = (Group.GOTCHA, Group.LESSON)
_CONSTRAINTS, _DECISIONS, _FACTS, _PROPOSALS = (
    (Group.CONSTRAINT,),
    (Group.ADR,),
    (Group.FACT,),
    (Group.PROPOSAL,),
)

ANY_TASK = TaskType(((*_TRAPS, *_CONSTRAINTS), _DECISIONS, _FACTS, _PROPOSALS))
TASK_TYPES = {
    # A cause is likeliest where it went wrong before, where the code has changed, and in what it calls.
    "bug-fix": TaskType(
        (_TRAPS, _CONSTRAINTS, (Group.HISTORY,), _FACTS, (Group.LINKED_MISTAKE,), _DECISIONS, _PROPOSALS),
        own_first=True,
        drifted_first=True,
        named_by=r"bug[-_ ]?fix\w*|bug|fix(?:ing)?|debug(?:ging)?|regression",
    ),
    # New code has to keep the rules and fit the design, and should not try again what has failed.
    "feature": TaskType(
        (_CONSTRAINTS, _DECISIONS, (Group.LESSON,), (Group.GOTCHA,), _FACTS, _PROPOSALS),
        own_first=True,
        named_by=r"(?:(?:add|adding|build|building) )?(?:a )?(?:new )?feature|implement(?:ing)?",
    ),
    # A change is held against every rule that binds it, however wide, and against rules about to be made.
    "review": TaskType(
        (_CONSTRAINTS, _TRAPS, _DECISIONS, _PROPOSALS, _FACTS),
        drifted_first=True,
        named_by=r"(?:code[- ]|pr )?review(?:ing)?|audit(?:ing)?",
    ),
    # A newcomer needs the design, from the whole down to the part.
    "orientation": TaskType(
        (_DECISIONS, _CONSTRAINTS, (Group.LESSON,), (Group.GOTCHA,), _FACTS, _PROPOSALS),
        widest_first=True,
        named_by=r"orient(?:ation)?|onboard(?:ing)?",
    ),
}


def named(name: str) -> TaskType:
    if name and name not in TASK_TYPES:
        raise InvalidInput(f"`{echo(name)}` is not a task type.", fix=f"Use one of {', '.join(TASK_TYPES)}.")
    return TASK_TYPES.get(name, ANY_TASK)


def of_intent(intent: str) -> str:
    """Only the opening words count: "add a review page" is no review."""
    opening = " ".join(intent[:80].lower().split())
    return next(
        (name for name, task in TASK_TYPES.items() if re.match(rf"(?:{task.named_by})\b", opening)), ""
    )
