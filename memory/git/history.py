"""Questions about the commits that lead to one head."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from memory.git.layout import find_layout
from memory.git.runner import GitError, fields, run

DEEPEN = "Run `git fetch --unshallow`; in GitHub Actions, check out with `fetch-depth: 0`."
LONG_BRANCH = 30  # In commits.

# Paths are never empty and never start with a slash, so a commit's line cannot be taken for one.
_NAMES = ("-z", "--format=/%H", "--name-only", "--relative", "--no-renames", "--full-history", "--topo-order")


class Ancestry:
    """Routes through history to `head`. What it has learned of the graph, it remembers."""

    def __init__(self, root: Path, head: str) -> None:
        self._root = root
        self._head = head
        self._parents: dict[str, list[str]] = {}  # Parents come before their children.
        self._routes: dict[str, list[str]] = {head: [head]}

    def route(self, start: str) -> list[str]:
        """The main line of commits from `start` to the head. Empty if `start` is not an ancestor.

        A merged branch is one step, unless it is so long that it is the main line, as after a `git pull`.
        """
        if start not in self._routes:
            self._routes[start] = self._main_line(start, self._graph(start))
        return self._routes[start]

    def _graph(self, start: str) -> dict[str, list[str]]:
        # A range that holds `start` holds all of its descendants too.
        if start in self._parents:
            return self._parents
        options = ("--parents", "--topo-order", "--reverse")
        output = run(self._root, "rev-list", *options, revisions=[self._head, f"^{start}"])
        graph = {commit: parents for commit, *parents in map(str.split, output.decode().splitlines())}
        if len(graph) > len(self._parents):
            self._parents = graph
        return graph

    def _main_line(self, start: str, graph: dict[str, list[str]]) -> list[str]:
        depths, previous = {start: 0}, {}
        for commit, parents in graph.items():
            if reached := [parent for parent in parents if parent in depths]:
                longest = max(reached, key=depths.__getitem__)
                is_long = depths[longest] > depths[reached[0]] + LONG_BRANCH
                previous[commit] = longest if is_long else reached[0]
                depths[commit] = depths[previous[commit]] + 1
        if self._head not in depths:
            return []
        route = [self._head]
        while route[-1] != start:
            route.append(previous[route[-1]])
        return route[::-1]


def additions(root: Path, head: str, path: str) -> dict[str, list[str]]:
    """The files at or under `path` by the commit that first added them."""
    first = {file: commit for commit, file in _log(root, ["--diff-filter=A"], [head], [path])}
    added: dict[str, list[str]] = {}
    for file, commit in first.items():
        added.setdefault(commit, []).append(file)
    return added


def first_mentions(root: Path, head: str, paths: Sequence[str], pattern: re.Pattern[str]) -> dict[str, str]:
    """Each text that `pattern` finds in a line added under `paths`, and the commit that first added it."""
    options = ("--format=/%H", "--patch", "--unified=0", "--text", "--no-color", "--no-renames")
    output = run(root, "log", *options, "--full-history", "--topo-order", revisions=[head], paths=paths)
    commit, first = "", {}
    for line in output.decode(errors="replace").split("\n"):
        if line.startswith("/"):
            commit = line[1:]
        elif line.startswith("+"):
            first.update(dict.fromkeys(pattern.findall(line), commit))
    return first


def commits_touching(root: Path, start: str, head: str, paths: Sequence[str], limit: int = -1) -> list[str]:
    """The newest commits after `start` that changed any of these paths. Merges are left out."""
    changes = _log(root, ["--no-merges", f"--max-count={limit}"], [head, f"^{start}"], paths)
    return list(dict.fromkeys(commit for commit, _ in changes))


def merge_base(root: Path, one: str, *others: str) -> str:
    """Where two lines of history parted. Empty if they never met."""
    try:
        return run(root, "merge-base", revisions=[one, *others]).decode().strip()
    except GitError as error:
        if error.status != 1:
            raise
        return ""


def shallow_commits(root: Path) -> frozenset[str]:
    """The commits at which a shallow clone's history is cut. Each seems to have added every file."""
    layout = find_layout(root)
    try:
        return frozenset((layout.common_dir / "shallow").read_text("latin-1").split() if layout else ())
    except OSError:
        return frozenset()


def _log(
    root: Path, options: Sequence[str], revisions: Sequence[str], paths: Sequence[str]
) -> Iterator[tuple[str, str]]:
    """Each commit with each of its files, newest first."""
    commit, first = "", False
    for field in fields(run(root, "log", *_NAMES, *options, revisions=revisions, paths=paths)):
        if field.startswith("/"):
            commit, first = field[1:], True
        else:
            yield commit, field.removeprefix("\n") if first else field
            first = False
