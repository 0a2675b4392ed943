"""Graphify's file, for a team that has one. Reading it is slow, so what the checks need of it is kept."""

import os
from pathlib import Path
from typing import NamedTuple

from integrity.checks.inspection import Inspection
from integrity.checks.results import command
from memory.graph.graphify import Graphify


class Graph(NamedTuple):
    file: Path
    project: Path  # Where it is rebuilt: the main checkout, if it is borrowed.
    is_borrowed: bool
    problem: str
    built_at: str
    files: list[str]

    @property
    def rebuild(self) -> str:
        return f"({command('cd', self.project)} && graphify update .)"


def of(inspection: Inspection) -> Graph | None:
    """None if there is no such file, and none was asked for."""
    return inspection.once("graphify", lambda: _read(inspection))


def _read(inspection: Inspection) -> Graph | None:
    from memory.sync import listing  # A store that cannot be opened is reported without Django.

    file, own = listing.graphify_file(inspection.repository), listing.own_graphify_file(inspection.repository)
    # The peer's set-up names the usual file whether or not it exists.
    if not os.path.lexists(file) and file == inspection.root / listing.USUAL_GRAPHIFY_FILE:
        return None
    project, layout = inspection.root, inspection.layout
    if layout and file != own:
        project = layout.common_dir.parent / project.relative_to(layout.top)

    def summary() -> list[object]:
        graph = Graphify(file)
        return [graph.problem, graph.built_at_commit, sorted(graph.files)]

    return Graph(file, project, file != own, *inspection.cache.computed("graphify", summary, files=[file]))
