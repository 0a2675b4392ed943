"""The whole graph, boiled down. It is worked out when asked for, and kept until a source file changes."""

import hashlib
import json
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from memory import graph, progress
from memory.graph.cache import sealed, unsealed
from memory.graph.edges import Edge
from memory.graph.languages import MARKDOWN, language_of
from memory.graph.links import Links, runs_with_its_owner
from memory.graph.places import Place
from memory.store.encoding import Json
from memory.sync.code import Code, is_at_rest

_KEPT_FOR_A_FILE = 12
# Tests and examples use everything, and would tie it all together.
_ASIDE = re.compile(
    r"^(docs?|examples?|samples?|benchmarks?|benches|vendor|third_party)/"
    r"|(^|/)(tests?|t|specs?|__tests__|testdata|fixtures|[^/]+\.Tests?)/"
    r"|(^|/)(test_[^/]*|tests?\.\w+|conftest\.py)$|([_.](test|spec)|[a-z]Tests?)\.\w+$"
)
# Imports are resolved through these.
_PROJECT_FILES = ("go.mod", "Cargo.toml", "tsconfig.json", "jsconfig.json")


class Central(NamedTuple):
    place: Place
    kind: str
    line: int
    rank: float  # Its share of all PageRank.


class Community(NamedTuple):
    id: str  # Made from its files' paths, so it never comes to mean other code.
    level: int  # From 1, the coarsest.
    files: list[str]


@dataclass(frozen=True)
class Survey:
    version: str
    files: dict[str, Json]  # By path: `symbols`, a count; `rank`; `top`, its most central symbols.
    levels: list[list[list[str]]]
    left_out: int  # Tests, examples and documents.

    def communities(self, level: int) -> list[Community]:
        """The most central first."""
        found = [Community(_id_of(files), level, files) for files in self.levels[level - 1]]
        return sorted(found, key=lambda each: (-self.rank(each.files), each.files))

    @cached_property
    def by_id(self) -> dict[str, Community]:
        """A community that does not split has one id at several levels. This has it at its coarsest."""
        return {each.id: each for level in range(len(self.levels), 0, -1) for each in self.communities(level)}

    def rank(self, files: list[str]) -> float:
        return float(sum(self.files[path]["rank"] for path in files))

    def symbols(self, files: list[str]) -> int:
        return sum(self.files[path]["symbols"] for path in files)

    def central(self, files: list[str]) -> list[Central]:
        """The best of each of these files, best first."""
        found = (
            Central(Place(path, name), *rest)
            for path in files
            if path in self.files
            for name, *rest in self.files[path]["top"]
        )
        return sorted(found, key=lambda each: (-each.rank, each.place))


def survey(code: Code) -> Survey:
    if not is_at_rest(code.repository) and (waiting := code.unindexed()):
        code.index(waiting)
    sources = sorted(filter(code.is_graphed, code.tree.files))
    program = [path for path in sources if language_of(path) != MARKDOWN]
    paths = [path for path in program if not _ASIDE.search(path)] or program
    version = _version(code, sources)
    # One entry for each repository: an entry for each state of its files would pile up with every edit.
    key = f"survey:{code.repository.pk}"
    with suppress(KeyError, ValueError):
        kept = json.loads(unsealed(code.cache.get_many([key])[key]))
        if kept["version"] == version:
            return Survey(**kept)
    values = {"version": version, "left_out": len(sources) - len(paths), **_measure(code, paths)}
    code.cache.put_many({key: sealed(json.dumps(values, separators=(",", ":")))})
    return Survey(**values)


def _measure(code: Code, paths: list[str]) -> Json:
    from memory.graph import communities  # networkx takes longer to import than a kept answer takes in all.

    outlines, links = code.tree.outlines(paths), Links(code.tree)
    edges: list[Edge] = []
    with progress.step("Resolving edges") as report:
        for done, path in enumerate(paths):
            report(done, len(paths))
            edges += (
                edge for edge in links.of_file(path) if edge.target.path in outlines and not edge.inferred
            )
    symbols = {
        Place(path, each.name): each
        for path in paths
        for each in outlines[path].symbols
        if not each.is_overload
    }

    def whole(place: Place) -> Place:
        """A constructor or an inner function is ranked as its owner."""
        while (symbol := symbols.get(place)) and runs_with_its_owner(outlines[place.path], symbol):
            place = Place(place.path, symbol.parent)
        return place

    with progress.step("Finding communities"):
        uses = (edge._replace(source=whole(edge.source), target=whole(edge.target)) for edge in edges)
        ranks = communities.pagerank(
            {*map(Place, paths), *map(whole, symbols)}, (edge for edge in uses if edge.source != edge.target)
        )
        levels = communities.levels(paths, edges)
    top: dict[str, list[list[object]]] = defaultdict(list)
    totals = dict.fromkeys(paths, 0.0)
    for place, rank in sorted(ranks.items(), key=lambda item: (-round(item[1], 9), item[0])):
        totals[place.path] += rank
        if symbol := symbols.get(place):
            top[place.path].append([place.name, symbol.kind, symbol.line, round(rank, 9)])
    files = {
        path: {
            "symbols": len(outlines[path].symbols),
            "rank": round(totals[path], 9),
            "top": top[path][:_KEPT_FOR_A_FILE],
        }
        for path in paths
    }
    return {"files": files, "levels": levels}


def _version(code: Code, sources: list[str]) -> str:
    tree = code.tree
    projects = sorted(path for name in _PROJECT_FILES for path in tree.groups.by_name.get(name, ()))
    keys = [(path, tree.parses.key(tree.source(path))) for path in (*sources, *projects)]
    return hashlib.sha256(ascii((_own_version(), keys)).encode()).hexdigest()[:16]


@cache
def _own_version() -> str:
    names = ("communities", "edges", "files", "links", "resolver")
    files = [Path(__file__), *(Path(graph.__file__).with_name(f"{name}.py") for name in names)]
    return hashlib.sha256(b"\0".join(file.read_bytes() for file in files)).hexdigest()


def _id_of(files: list[str]) -> str:
    """Digits, as the peer's are."""
    return str(10**8 + int(hashlib.sha256(ascii(files).encode()).hexdigest(), 16) % (9 * 10**8))
