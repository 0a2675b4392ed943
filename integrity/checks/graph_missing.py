"""Part of the code graph cannot be had: a grammar does not load, or Graphify's file cannot be read."""

import sys

from integrity.checks.evidence import graphify
from integrity.checks.inspection import Inspection
from integrity.checks.registry import EVERYWHERE, check
from integrity.checks.results import Problem, Severity, command
from memory.graph import grammars
from memory.graph.grammars import GrammarUnavailable
from memory.recall.text import echo

ID = "graph-missing"


@check(ID, shows=EVERYWHERE, database=True)
def graph_missing(inspection: Inspection) -> Problem | None:
    from memory.sync import listing  # A failed sync is reported without Django.

    try:
        grammars.require_for(listing.remembered(inspection.repository).blobs)
    except GrammarUnavailable as error:
        return problem_of(error)
    graph = graphify.of(inspection)
    if graph is None or not graph.problem:
        return None
    message = (
        f"Graphify's graph at {graph.file} is not used: {graph.problem} The built-in graph still works; "
        "only symbols in the languages that it does not parse are missing."
    )
    return Problem(Severity.ADVISORY, message, graph.rebuild)


def problem_of(error: GrammarUnavailable) -> Problem:
    return Problem(
        Severity.DEGRADED,
        f"{echo(error.cause, 300)} Records cannot be matched or anchored to code in that language.",
        command(sys.executable, "-m", "pip", "install", "--force-reinstall", error.requirement),
    )
