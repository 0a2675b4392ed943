"""Dependencies, dependents, the way from one symbol to another, and the records around a record."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from memory import limits
from memory.errors import InvalidInput, NotFound
from memory.graph import edges
from memory.graph.links import USES, Links, within
from memory.graph.places import Place
from memory.graph.walk import Budgets, Cut, Walk, walk
from memory.models import Record, Repository
from memory.recall import records, refs
from memory.recall.briefing.notes import served
from memory.recall.gaps import in_store
from memory.recall.refs import Ref
from memory.recall.text import counted, echo
from memory.recall.traversal import forms
from memory.recall.traversal.met import Met, briefs, precedence, records_at
from memory.recall.window import Window
from memory.store.encoding import Json
from memory.store.standing import TRUST_WEIGHTS
from memory.sync import freshness
from memory.sync.code import Code, is_at_rest

DIRECTIONS = ("dependencies", "dependents")
FORMS = ("full", "compact", "outline")
MOST = Budgets(depth=50, nodes=10_000, edges=100_000)
USUAL = Budgets(depth=2, nodes=500, edges=5000)
# A path has one result, so only its cost limits it.
USUAL_FOR_A_PATH = Budgets(depth=12, nodes=5000, edges=50_000)
DECAY = 0.5
_MOST_RECORDS_AT_A_PLACE = 10
_ARGUMENTS = ("depth", "max_nodes", "max_edges")


@dataclass(frozen=True, kw_only=True)
class Options:
    depth: int | None = None
    max_nodes: int | None = None
    max_edges: int | None = None
    via: Sequence[str] = ()
    form: str = "full"
    window: Window = field(default_factory=Window)

    def budgets(self, usual: Budgets) -> Budgets:
        asked = (self.depth, self.max_nodes, self.max_edges)
        for name, value, most in zip(_ARGUMENTS, asked, MOST, strict=True):
            if value is not None and not 0 <= value <= most:
                raise InvalidInput(f"`{name}` is {value}.", fix=f"Give a number from 0 to {most}.")
        return Budgets(
            *(default if value is None else value for value, default in zip(asked, usual, strict=True))
        )


def trace(repository: Repository, seed: Ref, direction: str, options: Options) -> Json:
    """What a seed uses, or what uses it, nearest first. The window is over the places reached."""
    budgets = options.budgets(USUAL)
    code, (start,) = _opened(repository, [seed])
    links = _links(code, [start], options, inward=direction == "dependents")
    found = walk(
        within(code.tree, start), links.incoming if direction == "dependents" else links.outgoing, budgets
    )
    shown = options.window.of(found.reached)
    roots = (
        []
        if options.window.offset
        else [place for place in found.arrivals if not found.arrivals[place].depth]
    )
    met = records_at(code, found.arrivals)
    at = {place: met[place] for place in shown}
    own = sorted((each for root in roots for each in met[root]), key=precedence)
    gaps = [*_cuts(found, budgets), *_blind_spots(code, [start]), *in_store(repository)]
    answer = _answer(code, found, start, own, at, options.form, gaps)
    done = options.window.completeness(len(shown), len(found.reached), gaps, is_all_counted=not found.cut)
    return {"direction": direction, **answer, "completeness": done}


def route(repository: Repository, source: Ref, target: Ref, options: Options) -> Json:
    """A shortest chain of uses from one to the other; failing that, from the other to the one."""
    budgets = options.budgets(USUAL_FOR_A_PATH)
    code, ends = _opened(repository, [source, target])
    links, gaps = _links(code, ends, options, inward=False), []
    for start, goal in (ends, ends[::-1]):
        found = walk(within(code.tree, start), links.outgoing, budgets, set(within(code.tree, goal)))
        if found.goal:
            break
        gaps += _cuts(found, budgets)
    stops = found.route(found.goal) if found.goal else [ends[0]]
    met = records_at(code, stops)
    gaps = list(dict.fromkeys([*gaps, *([] if found.goal else _blind_spots(code, ends))]))
    gaps += in_store(repository)
    answer = _answer(code, found, stops[0], met.pop(stops[0]), met, options.form, gaps)
    return {
        "from": str(ends[0]),
        "to": str(ends[1]),
        "found": bool(found.goal),
        "reversed": bool(found.goal) and start != ends[0],
        **answer,
        "completeness": Window().completeness(
            len(met), len(met), gaps, is_all_counted=bool(found.goal) or not gaps
        ),
    }


def related(repository: Repository, uid: str, options: Options, *, decay: float = DECAY) -> Json:
    """The records within some hops of a record's code, best first. The window is over the records."""
    if not 0 < decay <= 1:
        raise InvalidInput(f"`decay` is {decay}.", fix="Give a number above 0, and at most 1.")
    budgets = options.budgets(USUAL)
    code = freshness.fresh(repository, everything=True)
    record = records.get(repository, uid)
    anchors = records.anchors_by_record([record.key])[record.key]
    starts = [anchor.place for anchor in anchors if anchor.is_found and anchor.path != "."]
    links = _links(code, starts, options, inward=True)
    found = walk((place for start in starts for place in within(code.tree, start)), links.both, budgets)
    hops = {
        each.key: (found.arrivals[place].depth, each, place)
        for place, met in records_at(code, found.arrivals).items()
        for each in met
    }
    rows: dict[str, Json] = {
        key: {"hops": depth, "on": str(each.on), "trust": each.trust, "chain": found.chain(place)}
        for key, (depth, each, place) in hops.items()
    }
    for key, trust, tie in _ties(record) if budgets.depth else ():
        if key not in rows or rows[key]["hops"] > 1:
            rows[key] = {"hops": 1, "on": None, "trust": trust, "chain": [], "tie": tie}
    rows.pop(record.key, None)
    for row in rows.values():
        row["score"] = round(decay ** row["hops"] * TRUST_WEIGHTS[row["trust"]], 4)
    shown = options.window.of(sorted(rows, key=lambda key: (-rows[key]["score"], rows[key]["hops"], key)))
    gaps = [*_cuts(found, budgets), *_blind_spots(code, starts), *in_store(repository)]
    if lost := sum(not anchor.is_found for anchor in anchors):
        gaps.append((f"{counted(lost, 'anchor')} of the record cannot be found.", "Re-anchor it."))
    loaded = briefs([record.key, *shown])
    return {
        "record": loaded[record.key],
        "decay": decay,
        **forms.around([loaded[key] | rows[key] for key in shown if key in loaded], options.form),
        "completeness": options.window.completeness(
            len(shown), len(rows), gaps, is_all_counted=not found.cut
        ),
    }


def _ties(record: Record) -> list[tuple[str, str, str]]:
    """A record's evidence, and what it is evidence for."""
    rows = Record.objects.filter(served()).values_list("key", "trust")
    return [
        *((*row, "evidence") for row in rows.filter(supported__decision=record)),
        *((*row, "supported") for row in rows.filter(evidence__fact=record)),
    ]


def _opened(repository: Repository, seeds: list[Ref]) -> tuple[Code, list[Place]]:
    refs.check(seeds, "seed", limits.SEEDS)
    code = freshness.fresh(repository, everything=True, paths=refs.paths_of(repository.root, seeds))
    resolutions = [refs.resolve(code, seed) for seed in seeds]
    for each in resolutions:
        if each.problem:
            raise (NotFound if each.is_usable else InvalidInput)(
                f"{echo(each.ref)} cannot be traced: {each.explain()}.", fix="Give it as PATH::Name."
            )
    return code, [each.place for each in resolutions]


def _links(code: Code, starts: list[Place], options: Options, *, inward: bool) -> Links:
    if inward and not is_at_rest(code.repository) and (waiting := code.unindexed()):
        code.index(waiting)  # Or each step would search the text of all these files again.

    def users(place: Place) -> list[str]:
        return code.files_with(edges.incoming_terms(*place), edges.incoming_words(*place))

    # From a symbol, the imports of whole modules would soon reach everything.
    between_files = not all(start.name for start in starts)
    return Links(code.tree, users, via=options.via or USES, between_files=between_files)


def _cuts(found: Walk, budgets: Budgets) -> list[tuple[str, str]]:
    if found.cut is None:
        return []
    reason, argument, spent, most = {
        Cut.DEPTH: (f"There is more beyond depth {budgets.depth}.", "depth", budgets.depth, MOST.depth),
        Cut.NODES: (
            f"The budget of {counted(budgets.nodes, 'node')} ran out.",
            "max_nodes",
            budgets.nodes,
            MOST.nodes,
        ),
        Cut.EDGES: (
            f"The budget of {counted(budgets.edges, 'edge')} ran out.",
            "max_edges",
            budgets.edges,
            MOST.edges,
        ),
    }[found.cut]
    return [
        (
            reason,
            f"Raise {argument} (at most {most})." if spent < most else "Start from a place that was reached.",
        )
    ]


def _blind_spots(code: Code, starts: list[Place]) -> list[tuple[str, str]]:
    """Why finding no edge here does not show that there is none."""
    gaps = []
    if code.repository.parent_id:
        gaps.append(("A branch on the site has only the files that its records name.", "Ask its repository."))
    for path in dict.fromkeys(start.path for start in starts if start.path in code.tree.files):
        if not code.is_graphed(path):
            gaps.append((f"{echo(path)} is not parsed, so its edges are not all known.", "Search the text."))
        elif code.tree.outline(path).has_errors:
            gaps.append((f"Part of {echo(path)} does not parse.", "Search the text."))
    return gaps


def _answer(
    code: Code,
    found: Walk,
    start: Place,
    own: list[Met],
    at: dict[Place, list[Met]],
    form: str,
    gaps: list[tuple[str, str]],
) -> Json:
    """Adds to `gaps` if a place has more records than are shown."""
    groups = [own, *at.values()]
    if more := sum(len(group[_MOST_RECORDS_AT_A_PLACE:]) for group in groups):
        reason = f"{counted(more, 'more record')} lie on these places."
        gaps.append((reason, "Ask for the context of a place to get all of its records."))
    loaded = briefs(each.key for group in groups for each in group[:_MOST_RECORDS_AT_A_PLACE])

    def shown(group: list[Met]) -> list[Json]:
        kept = group[:_MOST_RECORDS_AT_A_PLACE]
        return [loaded[each.key] | {"on": str(each.on)} for each in kept if each.key in loaded]

    stops = {place: shown(group) for place, group in at.items()}
    return {"seed": str(start), **forms.along(code.tree, found, shown(own), stops, form)}
