"""Communities that are worth naming as domains."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memory import limits
from memory.errors import InvalidInput
from memory.graph.places import Place
from memory.models import Domain, Repository
from memory.recall import domains, refs
from memory.recall.orientation.naming import Names
from memory.recall.orientation.overview import gaps_of
from memory.recall.orientation.survey import Community, Survey, survey
from memory.recall.text import counted, echo
from memory.recall.window import Window
from memory.store.encoding import Json
from memory.sync import freshness

MIN_MEMBERS = 5
# A larger community is offered as its parts.
_LARGEST = 30
# A domain this many times a community's size is its parent, and does not name it.
_PARENT = 4
_FRAME = 700  # Characters around the candidates.


class Candidate(NamedTuple):
    community: str
    slug: str
    title: str
    summary: str
    files: list[str]  # The most central first.
    symbols: int
    paths: list[str]
    seeds: list[Place]


class Suggestions(NamedTuple):
    version: str
    candidates: list[Candidate]
    skipped: Counter[str]  # By cause: claimed, below_threshold, filtered.


def suggest(
    repository: Repository, *, min_members: int = MIN_MEMBERS, paths: Sequence[str] = ()
) -> Suggestions:
    """The most central first. What a domain already names, or named and was dropped, is not offered."""
    wanted = [refs.inside(repository.root, path) for path in paths]
    if None in wanted:
        raise InvalidInput(
            f"{echo(paths[wanted.index(None)])} is outside the repository.", fix="Give paths from its root."
        )
    code = freshness.fresh(repository, everything=True)
    found = survey(code)
    known = list(Domain.objects.filter(repository=repository).exclude(status="superseded"))
    claims = [set(filter(each.covers, found.files)) for each in domains.followed(code, known)]
    names, taken = Names(found), {domain.slug for domain in known}
    result = Suggestions(found.version, [], Counter())
    for community in sorted(_sized(found), key=lambda each: (-found.rank(each.files), each.files)):
        files = community.files
        claimed = set(files) & set().union(*(each for each in claims if len(each) <= _PARENT * len(files)))
        if 2 * len(claimed) > len(files):
            result.skipped["claimed"] += 1
            continue
        # Slugs are handed out before any filter, so that a community has one slug however it is asked for.
        slug = next((each for each in names.slugs(files) if each not in taken), f"area-{community.id}")
        taken.add(slug)
        if found.symbols(files) < min_members:
            result.skipped["below_threshold"] += 1
        elif wanted and not any(
            each == "." or f"{path}/".startswith(f"{each}/") for each in wanted for path in files
        ):
            result.skipped["filtered"] += 1
        else:
            result.candidates.append(_candidate(found, names, community, slug))
    return result


def _sized(found: Survey) -> Iterator[Community]:
    """Each file's coarsest community that is small enough."""
    placed: set[str] = set()
    for level in range(1, len(found.levels) + 1):
        for each in found.communities(level):
            if each.files[0] not in placed and (len(each.files) <= _LARGEST or level == len(found.levels)):
                placed.update(each.files)
                yield each


def _candidate(found: Survey, names: Names, community: Community, slug: str) -> Candidate:
    files, seeds = names.by_rank(community.files), names.seeds(community.files)
    around = f", around {', '.join(seed.name for seed in seeds[:3])}" if seeds else ""
    summary = f"Suggested from the code graph: {counted(len(files), 'file')}{around}."
    title, paths = names.title(files), names.paths(files)[: limits.ANCHORS]
    return Candidate(community.id, slug, title, summary, files, found.symbols(files), paths, seeds)


def list_candidates(
    repository: Repository, *, min_members: int, paths: Sequence[str], limit: int, budget_chars: int
) -> Json:
    """In the peer's shape. A `limit` of 0 is none."""
    version, candidates, skipped = suggest(repository, min_members=min_members, paths=paths)
    groups: dict[str, list[Json]] = defaultdict(list)
    room, count = budget_chars - _FRAME, 0
    for candidate in candidates[: limit or None]:
        row, tops = (
            _row(candidate),
            {path.partition("/")[0] if "/" in path else "" for path in candidate.files},
        )
        group = tops.pop() if len(tops) == 1 else ""
        room -= len(json.dumps(row if group in groups else [row, _group(group, [])], ensure_ascii=False)) + 2
        if room < 0:
            break
        groups[group].append(row)
        count += 1
    done = Window().completeness(count, count, gaps_of(repository))
    if is_cut := count < len(candidates):
        remedy = f"Raise {'budget_chars' if room < 0 else 'limit'}, or narrow with paths or min_members."
        gap = f"{count:,} of {len(candidates):,} candidates are shown, the most central first.", remedy
        done = Window().completeness(count, count, [gap, *gaps_of(repository)]) | {"matched": len(candidates)}
    return {
        "graph_version": version,
        "total_candidates": count,
        "total_significant": len(candidates),
        "already_claimed": skipped["claimed"],
        "skipped": {cause: skipped[cause] for cause in ("below_threshold", "filtered")},
        "groups": [_group(path, rows) for path, rows in groups.items() if path],
        "ungrouped": groups.get("", []),
        "truncated": is_cut,
        **({"note": f"{done['reason']} {done['next']}"} if is_cut else {}),
        "completeness": done,
    }


def _group(path: str, rows: list[Json]) -> Json:
    return {"path": path, "member_total": sum(row["members"] for row in rows), "candidates": rows}


def _row(candidate: Candidate) -> Json:
    path, name = candidate.seeds[0] if candidate.seeds else Place(candidate.files[0])
    return {
        "community": candidate.community,
        "suggested_slug": candidate.slug,
        "suggested_title": candidate.title,
        "members": candidate.symbols,
        "files": len(candidate.files),
        "top_members": [seed.name for seed in candidate.seeds[:3]],
        "top_file": candidate.files[0],
        "has_label": False,
        "anchor": {"name": name or path.rpartition("/")[2], "file_path": path},
    }
