"""What a check can say: it is clean, it found a problem, or it cannot tell."""

import shlex
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from os import PathLike, fspath

from memory.errors import SidegraphError
from memory.recall.text import one_line, printable


class Severity(StrEnum):
    ADVISORY = "advisory"  # Worth knowing.
    DEGRADED = "degraded"  # Memory works worse than it should.
    BROKEN = "broken"  # Memory does not work.

    @property
    def rank(self) -> int:
        return list(Severity).index(self)


class Outcome(StrEnum):
    CLEAN = "clean"
    FOUND = "found"
    NOT_RUN = "not-run"


class CannotTell(SidegraphError):
    """A check lacks its evidence, or is switched off. That is never the same as clean."""

    code = "cannot-tell"


@dataclass(frozen=True)
class Finding:
    """One record or file behind a problem, as `doctor` lists it."""

    code: str
    path: str
    detail: str
    record_id: str | None = None
    record_type: str | None = None


@dataclass(frozen=True)
class Problem:
    severity: Severity
    message: str
    fix: str = ""  # A shell command and nothing else, so that it can be pasted.
    notify: bool = False  # An advisory problem reaches the person only if it asks to.
    findings: Callable[[], Iterable[Finding]] = tuple  # Session start only counts, and never calls this.
    for_agents: str = ""  # A sentence of the message that a page leaves out.
    # The id and title of every record concerned, for the dashboard. Without them it lists the findings.
    records: Callable[[], Iterable[tuple[str, str]]] | None = None

    @property
    def earns_notice(self) -> bool:
        return self.notify or self.severity is not Severity.ADVISORY


@dataclass(frozen=True)
class Result:
    check: str
    problem: Problem | None = None
    reason: str = ""  # Why it did not run.

    @property
    def outcome(self) -> Outcome:
        return Outcome.FOUND if self.problem else Outcome.NOT_RUN if self.reason else Outcome.CLEAN

    @property
    def line(self) -> str:
        """The result on one line, with its check's id."""
        if self.problem is None:
            return one_line(f"[{self.check}] {f'Not run: {self.reason}' if self.reason else 'Clean.'}")
        fix = f" Fix: `{printable(self.problem.fix)}`" if self.problem.fix else ""
        return f"[{self.check}] {one_line(self.problem.message)}{fix}"

    def reworded(self, reword: Callable[[str], str]) -> "Result":
        """With every text, those of its findings too, put through a function."""
        if (found := self.problem) is None:
            return replace(self, reason=reword(self.reason))

        def findings() -> Iterable[Finding]:
            for each in found.findings():
                yield replace(each, path=reword(each.path), detail=reword(each.detail))

        problem = replace(found, message=reword(found.message), fix=reword(found.fix), findings=findings)
        return replace(self, problem=problem)


def command(*words: str | PathLike[str]) -> str:
    """A shell command on one line, in which every path and name stays text."""
    return shlex.join(printable(fspath(word)).replace("\n", "\ufffd") for word in words)
