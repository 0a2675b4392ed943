"""`Type.member`, where the type only inherits the member."""

import re

from memory.graph.edges import Edges
from memory.graph.places import Place
from memory.recall import refs
from memory.recall.refs import Ref
from memory.recall.seeds.reading import Lead
from memory.sync.code import Code

_DEEPEST_BASE = 6
_MEMBER = re.compile(r"(.+)(?:\.|::|#)(\w+)(?:\(\))?")


def inherited(code: Code, place: Place) -> Lead | None:
    """The member on the nearest of the type's bases that have it."""
    if not (parts := _MEMBER.fullmatch(place.name)):
        return None
    owner = refs.resolve(code, Ref(place.path, parts[1]))
    if owner.problem not in ("", "ambiguous") or len(owner.candidates) > refs.MOST_CANDIDATES:
        return None
    # Of several types with that name, often only one has the member.
    graph, types = Edges(code.tree), set(owner.candidates or [owner.place])
    for _ in range(_DEEPEST_BASE):
        types = {
            edge.target
            for each in types
            for edge in graph.outgoing(*each)
            if edge.relation == "inherits" and edge.source == each
        }
        members = [Place(base.path, f"{base.name}.{parts[2]}") for base in sorted(types)]
        if found := [member for member in members if code.tree.outline(member.path).get(member.name)]:
            return Lead(tuple(found), "the type inherits it from there")
    return None
