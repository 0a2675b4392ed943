"""The one list of checks. It fills itself from the files of this package."""

from collections.abc import Callable
from enum import Flag, auto
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from integrity.checks.inspection import Inspection, Surface
from integrity.checks.results import Problem

Look = Callable[[Inspection], Problem | None]

EVERYWHERE = Surface.SESSION | Surface.DOCTOR | Surface.STATS


class Where(Flag):
    CHECKOUT = auto()  # Someone's own, with hooks and uncommitted work.
    HOSTED = auto()  # A team site's clone.
    ANYWHERE = CHECKOUT | HOSTED


class Check(NamedTuple):
    id: str
    look: Look
    shows: Surface
    database: bool
    switch: str
    where: Where


_checks: dict[str, Check] = {}


def check(
    id: str,
    *,
    shows: Surface = Surface.SESSION | Surface.DOCTOR,
    database: bool = False,
    switch: str = "",
    where: Where = Where.ANYWHERE,
) -> Callable[[Look], Look]:
    """Register a function that returns a Problem, returns None if all is well, or raises CannotTell.

    It runs in a thread of its own, beside the others. One that reads the mirror says `database=True`, and
    runs on the caller's connection. `SIDEGRAPH_<switch>=off` silences it at session start. Where it does
    not apply it has no result at all.
    """

    def register(look: Look) -> Look:
        _checks[id] = Check(id, look, shows, database, switch, where)
        return look

    return register


def all_checks() -> list[Check]:
    _import_all()
    return [_checks[id] for id in sorted(_checks)]


@cache
def _import_all() -> None:
    for file in Path(__file__).parent.glob("[a-z]*.py"):
        import_module(f"{__package__}.{file.stem}")
