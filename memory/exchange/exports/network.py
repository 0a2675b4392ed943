"""Records and what they are tied to, as the `nodes`, `edges` and `stats` of the peer's `viz`."""

from collections import Counter
from collections.abc import Iterator

from memory.exchange.exports.selection import Selection
from memory.graph.places import State
from memory.recall.text import one_line
from memory.store import schema
from memory.store.encoding import Json
from memory.store.standing import OPEN

_SHAPES = {"decision": "box", "fact": "diamond", "entity": "dot"}
_COLOURS = {
    **{"adr": "#4c48d6", "gotcha": "#b2202c", "lesson": "#a86a00", "constraint": "#7034b8"},
    **{
        "fact": "#136c35",
        "entity": "#697185",
        "live": "#8a90a0",
        "degraded": "#a86a00",
        "orphaned": "#b2202c",
    },
}
_BINDING_STATES = {State.ORPHANED.value: "orphaned", State.AMBIGUOUS.value: "degraded"}
_DETAILS = {
    "decision": ("title", "kind", "status", "context", "choice", "rejected", "consequences", "scope"),
    "fact": ("statement", "source", "supports", "status"),
}


def network(
    selection: Selection, *, only_problems: bool = False, ended: bool = True, max_nodes: int | None = None
) -> Json:
    records = [record for record in selection.records if ended or record["status"] in OPEN]
    nodes = {record["id"]: _record_node(record) for record in records}
    edges = []
    for record in records:
        for entity, edge in _ties(record):
            nodes.setdefault(entity["id"], entity)
            edges.append(edge)
            if edge["status"] != "live":
                nodes[entity["id"]]["problem"] = nodes[record["id"]]["problem"] = True
        edges += [_edge(record["id"], uid, "supersedes") for uid in filter(None, [record["supersedes"]])]
        edges += [_edge(record["id"], uid, "supports") for uid in record.get("supports", ())]
    kept = set(nodes)
    if only_problems:
        troubled = {uid for uid, node in nodes.items() if node["problem"]}
        kept &= troubled | {edge["to"] for edge in edges if edge["from"] in troubled}
    degrees = Counter(edge[end] for edge in edges if edge["to"] in kept for end in ("from", "to"))
    ranked = sorted(kept, key=lambda uid: (_rank(nodes[uid]), -degrees[uid], uid))
    kept = set(ranked[:max_nodes])
    shown = [node | {"size": 12.0 + min(degrees[uid], 20)} for uid, node in nodes.items() if uid in kept]
    edges = [edge for edge in edges if edge["from"] in kept and edge["to"] in kept]
    return {"nodes": shown, "edges": edges, "stats": _stats(shown, edges, len(ranked) - len(kept))}


def _rank(node: Json) -> int:
    """What is cut last comes first."""
    if node["problem"]:
        return 0
    return 2 if node["type"] == "entity" else 1 if node["detail"]["status"] in OPEN else 3


def _node(uid: str, type: str, label: str, note: str, colour: str, detail: Json) -> Json:
    fill = {"background": _COLOURS[colour], "border": _COLOURS[colour]}
    return {
        **{"id": uid, "type": type, "label": one_line(label, 80), "title": f"{type} · {note}"},
        **{"color": fill | {"highlight": fill}, "shape": _SHAPES[type], "opacity": 1.0},
        **{"problem": False, "dangling": False, "detail": detail},
    }


def _record_node(record: Json) -> Json:
    type, is_open = record["type"], record["status"] in OPEN
    detail = {name: record[name] for name in (*_DETAILS[type], "trust", "flags")}
    node = _node(record["id"], type, record["title"], record["status"], record["kind"] or type, detail)
    dangling = is_open and not (record["anchors"] or record["bindings"] or record.get("supports"))
    problem = dangling or (is_open and bool(record["flags"]))
    return node | {"opacity": 1.0 if is_open else 0.4, "dangling": dangling, "problem": problem}


def _ties(record: Json) -> Iterator[tuple[Json, Json]]:
    """Each entity of a record, where its code is today, and the edge to it."""
    ties = {binding["entity_id"]: binding for binding in record["bindings"]}
    for anchor in record["anchors"]:
        uid = anchor["entity_id"]
        ties[uid] = ties.get(uid, {"tier": schema.CODE_TIER, "weight": 1.0}) | anchor
    for uid, tie in ties.items():
        kind = "concrete" if tie["tier"] == schema.CODE_TIER else "abstract"
        detail = {"canonical_name": tie["name"], "kind": kind, "file_path": tie["file_path"]}
        node = _node(
            uid,
            "entity",
            tie["name"],
            f"tier {tie['tier']}",
            "entity",
            detail | {"last_seen_community": None},
        )
        status = _BINDING_STATES.get(tie.get("state", ""), "live")
        edge = _edge(record["id"], uid, "anchor", status)
        yield node, edge | {"relation": tie["relation"], "weight": tie["weight"]}


def _edge(source: str, target: str, kind: str, status: str | None = None) -> Json:
    return {
        **{"from": source, "to": target, "kind": kind, "label": "" if status else kind, "arrows": "to"},
        **{"color": {"color": _COLOURS[status or "live"], "opacity": 0.7}, "width": 1.5},
        **{"dashes": kind == "supersedes", "status": status, "relation": None, "weight": 1.0},
    }


def _stats(nodes: list[Json], edges: list[Json], truncated: int) -> Json:
    types, states = Counter(node["type"] for node in nodes), Counter(edge["status"] for edge in edges)
    return {
        **{"decisions": types["decision"], "facts": types["fact"], "entities": types["entity"]},
        **{"orphaned_bindings": states["orphaned"], "degraded_bindings": states["degraded"]},
        "dangling_records": sum(node["dangling"] for node in nodes),
        "supersede_links": sum(edge["kind"] == "supersedes" for edge in edges),
        "truncated": truncated,
    }
