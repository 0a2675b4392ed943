"""The files that a domain covers, so that a wrong path shows before it is accepted."""

from typing import NamedTuple

from memory.models import Domain
from memory.recall import sources

MOST_FILES = 12


class Coverage(NamedTuple):
    first: list[str]
    more: int
    unmatched: list[str]  # Its paths that name no tracked file.


def coverage_of(domain: Domain) -> Coverage | None:
    """None for a branch on a team site, which has only some of its files."""
    tracked = sources.tracked(domain.repository)
    if domain.repository.parent_id or not tracked:
        return None
    paths = dict.fromkeys([*domain.path_prefixes, *(seed["file_path"] for seed in domain.seed_anchors)])
    folders = tuple("" if prefix == "." else f"{prefix}/" for prefix in domain.path_prefixes)
    files = sorted(file for file in tracked if file in paths or file.startswith(folders))
    unmatched = [
        path
        for path in paths
        if path != "." and path not in tracked and not any(file.startswith(f"{path}/") for file in files)
    ]
    return Coverage(files[:MOST_FILES], len(files[MOST_FILES:]), unmatched)
