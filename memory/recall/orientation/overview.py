"""The communities of one level, with the central symbols, the domains and the memory of each."""

from collections import defaultdict

from memory.errors import InvalidInput, NotFound
from memory.models import Repository
from memory.recall import domains, refs
from memory.recall.briefing.notes import found_anchors
from memory.recall.orientation.naming import Names
from memory.recall.orientation.survey import Central, Community, Survey, survey
from memory.recall.text import counted, echo, one_line
from memory.recall.window import Gap, Window, closing_lines
from memory.store.encoding import Json
from memory.sync import freshness
from memory.sync.code import Code

_MOST_CENTRAL, _MOST_OF_A_COMMUNITY = 10, 5


def overview(repository: Repository, window: Window, *, level: int | None = None, within: str = "") -> Json:
    """`within` is a path, or a community's id, whose parts are then shown."""
    code = freshness.fresh(repository, everything=True)
    found = survey(code)
    if level is not None and not 1 <= level <= len(found.levels):
        raise InvalidInput(f"`level` is {level}.", fix=f"Give 1, the coarsest, to {len(found.levels)}.")
    files, usual = _scope(code, found, within.strip())
    level, inside = level or usual, set(files)
    matching = [each for each in found.communities(level) if inside.intersection(each.files)]
    names, named = Names(found), domains.followed(code, domains.open_domains(repository))
    anchors: dict[str, set[str]] = defaultdict(set)
    rows: list[tuple[str, str]] = found_anchors(repository).values_list("path", "record_id")
    for path, key in rows:
        anchors[path].add(key)

    def described(community: Community) -> Json:
        own = community.files
        covering = (each.slug for each in named if 2 * sum(map(each.covers, own)) > len(own))
        return {
            "id": community.id,
            "title": names.title(own),
            "files": len(own),
            "symbols": found.symbols(own),
            "rank": round(found.rank(own), 4),
            "records": len(set().union(*(anchors[path] for path in own))),
            "domains": sorted(set(covering)),
            "top_files": names.by_rank(own)[:_MOST_OF_A_COMMUNITY],
            "top_symbols": [str(each.place) for each in found.central(own)[:_MOST_OF_A_COMMUNITY]],
        }

    shown = window.of(matching)
    return {
        "graph_version": found.version,
        "level": level,
        "files": len(files),
        "symbols": found.symbols(files),
        "left_out": found.left_out,
        "top_symbols": [_symbol(each) for each in found.central(files)[:_MOST_CENTRAL]],
        "communities": list(map(described, shown)),
        "completeness": window.completeness(len(shown), len(matching), gaps_of(repository)),
    }


def gaps_of(repository: Repository) -> list[Gap]:
    gap = "A branch on the site has only the files that its records name.", "Ask its repository."
    return [gap] if repository.parent_id else []


def _scope(code: Code, found: Survey, within: str) -> tuple[list[str], int]:
    """Its files, and the level to show if none was asked for."""
    if community := found.by_id.get(within):
        return community.files, min(community.level + 1, len(found.levels))
    path = refs.inside(code.repository.root, within or ".")
    if path != "." and path not in code.tree.files and path not in code.tree.folders:
        raise NotFound(
            f"`{echo(within)}` is no path here, and no community's id.",
            fix="An id changes with its community's files, so list the communities again.",
        )
    return [each for each in found.files if path == "." or f"{each}/".startswith(f"{path}/")], 1


def _symbol(central: Central) -> Json:
    return central._asdict() | {"place": str(central.place), "rank": round(central.rank, 5)}


def as_lines(answer: Json, *, in_brief: bool = False) -> list[str]:
    if not answer["files"]:
        return ["No parsed code is here. Tests, examples and documents are left out."]
    sizes = f"{counted(answer['files'], 'file')} and {counted(answer['symbols'], 'symbol')}"
    lines = [f"{sizes}, without tests, examples and documents.", "", "The most central symbols, by PageRank:"]
    for each in answer["top_symbols"]:
        lines.append(f"  {each['rank']:6.2%}  " + one_line(f"{each['place']} ({each['kind']})"))
    lines += ["", f"Communities at level {answer['level']}:"]
    for each in answer["communities"]:
        facts = [counted(each["files"], "file"), counted(each["records"], "record")]
        facts += [f"domain {slug}" for slug in each["domains"]]
        lines.append("  " + one_line(f"{each['id']} {each['title']} ({', '.join(facts)})"))
        if each["top_symbols"] and not in_brief:
            lines.append(
                "      " + one_line(", ".join(place.partition("::")[2] for place in each["top_symbols"]))
            )
    return [*lines, *closing_lines(answer["completeness"])]
