"""A linked worktree reads the Graphify file of the main checkout."""

from integrity.checks.evidence import graphify
from integrity.checks.inspection import Inspection
from integrity.checks.registry import Where, check
from integrity.checks.results import CannotTell, Problem, Severity


@check("graph-borrowed", where=Where.CHECKOUT)
def graph_borrowed(inspection: Inspection) -> Problem | None:
    if inspection.layout is None:
        raise CannotTell("The project is not in a git repository.")
    graph = graphify.of(inspection)
    if graph is None or not graph.is_borrowed or graph.problem:
        return None
    return Problem(
        Severity.ADVISORY,
        f"This worktree borrows the main checkout's Graphify file, {graph.file}, which lacks code that is "
        "only on this branch. The built-in graph has it, in the languages it parses. Nothing needs doing.",
    )
