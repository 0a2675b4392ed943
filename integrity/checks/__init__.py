"""The checks of the memory's health. Each is one file here, which registers itself with `@check`:

    @check("some-id")
    def some_id(inspection: Inspection) -> Problem | None:
        if inspection.layout is None:
            raise CannotTell("The project is not in a git repository.")
        return Problem(Severity.ADVISORY, "What is wrong.", fix=command("sidegraph", "sync"))

Each has a section in docs/troubleshooting.md.
"""

from integrity.checks.inspection import Inspection, Surface
from integrity.checks.registry import EVERYWHERE, Check, Where, all_checks, check
from integrity.checks.results import CannotTell, Finding, Outcome, Problem, Result, Severity, command
from integrity.checks.running import results_of_failure, results_without_store, run_checks

__all__ = [
    "EVERYWHERE",
    "CannotTell",
    "Check",
    "Finding",
    "Inspection",
    "Outcome",
    "Problem",
    "Result",
    "Severity",
    "Surface",
    "Where",
    "all_checks",
    "check",
    "command",
    "results_of_failure",
    "results_without_store",
    "run_checks",
]
