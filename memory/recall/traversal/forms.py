"""A walk as objects, as one line for each place, or as a tree of lines."""

from collections import defaultdict

from memory.graph.edges import Edge
from memory.graph.places import Place
from memory.graph.tree import WorkingTree
from memory.graph.walk import Walk
from memory.recall.text import counted, one_line
from memory.recall.traversal.met import line_of
from memory.store.encoding import Json

_PASSIVE = {"calls": "called by", "inherits": "base of", "imports": "imported by", "contains": "part of"}


def along(tree: WorkingTree, found: Walk, own: list[Json], stops: dict[Place, list[Json]], form: str) -> Json:
    """`own` are the records on the seed; `stops` has those of each place that is shown."""
    records = [*own, *(record for group in stops.values() for record in group)]
    if form == "full":
        return {"nodes": [_node(tree, found, *stop) for stop in stops.items()], "records": records}
    lines = [f"! {line_of(record)}" for record in own]
    if form == "compact":
        for place, group in stops.items():
            lines.append(one_line(f"{found.arrivals[place].depth} {place}{_guess(found.chain(place))}"))
            lines += [f"  ! {line_of(record)}" for record in group]
    else:
        lines += _tree(tree, found, stops)
    return {"lines": lines, "record_ids": [record["id"] for record in records]}


def around(rows: list[Json], form: str) -> Json:
    """Records, each with its `hops`, `score` and `chain`."""
    if form == "full":
        return {"records": [row | {"chain": list(map(edge_object, row["chain"]))} for row in rows]}
    if form == "compact":
        lines = [f"{row['score']:.2f} {line_of(row)}{_guess(row['chain'])}" for row in rows]
    else:
        groups = defaultdict(list)
        for row in sorted(rows, key=lambda row: row["hops"]):
            groups[
                one_line(f"{counted(row['hops'], 'hop')}: {row['on'] or row['tie']}{_guess(row['chain'])}")
            ].append(row)
        lines = [
            line
            for head, group in groups.items()
            for line in (head, *(f"  ! {line_of(row)}" for row in group))
        ]
    return {"lines": lines, "record_ids": [row["id"] for row in rows]}


def edge_object(edge: Edge) -> Json:
    return edge._asdict() | {"source": str(edge.source), "target": str(edge.target)}


def _node(tree: WorkingTree, found: Walk, place: Place, records: list[Json]) -> Json:
    symbol = tree.outline(place.path).get(place.name)
    return {
        "place": str(place),
        "kind": symbol.kind if symbol else "file",
        "line": symbol.line if symbol else 1,
        "depth": found.arrivals[place].depth,
        "chain": list(map(edge_object, found.chain(place))),
        "record_ids": [record["id"] for record in records],
    }


def _guess(chain: list[Edge]) -> str:
    return " (inferred)" if any(edge.inferred for edge in chain) else ""


def _tree(tree: WorkingTree, found: Walk, stops: dict[Place, list[Json]]) -> list[str]:
    """A page's places hang from their whole routes, so it can be read without the pages before it."""
    children: dict[Place | None, dict[Place, None]] = defaultdict(dict)
    for place in stops:
        for stop in found.route(place):
            children[found.arrivals[stop].parent][stop] = None
    lines, waiting = [], list(reversed(children[None]))
    while waiting:
        place = waiting.pop()
        depth, _, edge = found.arrivals[place]
        symbol = tree.outline(place.path).get(place.name)
        label = f"{place} ({symbol.kind}, line {symbol.line})" if symbol else str(place)
        if edge:
            verb = edge.relation if edge.target == place else _PASSIVE.get(edge.relation, "used by")
            label = f"{verb} {label}{_guess([edge])}"
        lines.append("  " * depth + one_line(label))
        lines += [f"{'  ' * (depth + 1)}! {line_of(record)}" for record in stops.get(place, ())]
        waiting += reversed(children[place])
    return lines


def as_text(answer: Json) -> list[str]:
    """Any of the forms, for a terminal."""
    if "lines" in answer:
        return list(answer["lines"])
    lines = []
    if "nodes" not in answer:
        for record in answer["records"]:
            where = f"on {record['on']}" if record["on"] else record["tie"]
            lines.append(f"{record['score']:.2f} {line_of(record, with_choice=True)}")
            lines += [
                f"     {one_line(where)}, {counted(record['hops'], 'hop')} away",
                *_chain(record["chain"]),
            ]
        return lines
    records = {record["id"]: record for record in answer["records"]}
    for node in answer["nodes"]:
        lines.append(one_line(f"{node['depth']} {node['place']} ({node['kind']}, line {node['line']})"))
        lines += _chain(node["chain"])
        lines += [f"     ! {line_of(records.pop(uid), with_choice=True)}" for uid in node["record_ids"]]
    return [*(f"! {line_of(record, with_choice=True)}" for record in records.values()), *lines]


def _chain(chain: list[Json]) -> list[str]:
    return [
        "     "
        + one_line(f"{edge['source']} {edge['relation']} {edge['target']}")
        + " (inferred)" * edge["inferred"]
        for edge in chain
    ]
