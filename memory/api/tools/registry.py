import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from memory.api.fields import Arguments
from memory.models import Repository, Role
from memory.models.access import Scope
from memory.store.encoding import Json
from memory.store.events import Actor


class Call(NamedTuple):
    repository: Repository
    by: Actor
    visible: Any = None  # The repositories that a caller over HTTP may see.


Run = Callable[..., Any]


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    arguments: type[Arguments]
    result: Json
    run: Run  # Takes a Call, and the arguments by name.
    read_only: bool
    destructive: bool  # It can end or overwrite something, and does not only add.
    idempotent: bool  # The same call again changes nothing more.
    always_load: bool  # A host that hides tools until they are searched for should show this one.
    role: Role  # What a caller over HTTP needs. No token is more than a contributor.

    @property
    def scope(self) -> Scope:
        return Scope.READ if self.read_only else Scope.PROPOSE

    def describe(self) -> Json:
        return {
            "name": self.name,
            "description": self.description,
            "input_schema": self.arguments.json_schema(),
            "read_only": self.read_only,
            "destructive": self.destructive,
            "idempotent": self.idempotent,
            "always_load": self.always_load,
        }


TOOLS: dict[str, Tool] = {}


def tool(
    arguments: type[Arguments],
    result: Json,
    *,
    read_only: bool = False,
    destructive: bool = False,
    idempotent: bool = False,
    always_load: bool = False,
    role: Role | None = None,
) -> Callable[[Run], Run]:
    """Register a function under its own name. Its docstring is what a model reads."""

    def register(run: Run) -> Run:
        description = " ".join(inspect.cleandoc(run.__doc__ or "").split())
        TOOLS[run.__name__] = Tool(
            run.__name__,
            description,
            arguments,
            result,
            run,
            read_only,
            destructive,
            idempotent or read_only,
            always_load,
            role or (Role.READER if read_only else Role.CONTRIBUTOR),
        )
        return run

    return register
