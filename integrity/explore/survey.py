"""The slow work behind the maps. A job does it, and pages read what it keeps."""

from collections import defaultdict
from typing import NamedTuple

from django.utils import timezone

from integrity.explore import domains, folders, links, parts
from memory import progress
from memory.git.churn import Churn, churn
from memory.git.runner import GitError
from memory.graph.places import FOUND, Place
from memory.models import Anchor, Record, Repository
from memory.recall.branches import own
from memory.recall.domains import followed, open_domains
from memory.store import times
from memory.store.encoding import Json, storable
from memory.sync import freshness, tables
from memory.sync.code import Code

# Raise it when the shape of a part changes.
EDITION = 2


class Memory(NamedTuple):
    """By path, the keys of the records that are anchored there."""

    in_force: dict[str, set[str]]
    proposed: dict[str, set[str]]
    places: set[Place]  # Of every record, ended ones too, since each has a map.


def version_of(repository: Repository) -> list[object]:
    """With the date, because records end by the clock too."""
    return [repository.store_version, repository.tree_version, timezone.now().date().isoformat()]


def latest(repository: Repository) -> Json | None:
    """What the maps were drawn from. None if there are none that this release can read."""
    summary: Json | None = parts.read_one(repository, parts.SURVEY)
    return summary if summary and summary["edition"] == EDITION else None


def take(repository: Repository) -> None:
    code = freshness.fresh(repository, everything=True)
    version, before = version_of(repository), latest(repository)
    if before and before["version"] == version:
        return
    history = _history(code, parts.read_one(repository, parts.CHURN) if before else None)
    memory = _memory(repository)
    areas = domains.Areas(followed(code, open_domains(repository)))
    found = links.find(code, memory.places, areas)
    listings = folders.listings(code.tree.files, history["changes"], memory.in_force, memory.proposed)
    summary = {
        "edition": EDITION,
        "version": version,
        "at": times.write(times.now()),
        "history": {name: history[name] for name in ("commits", "since", "cut")},
        "unlinked_files": found.left_out,
    }
    parts.replace_all(
        repository,
        {
            parts.SURVEY: summary,
            parts.CHURN: history,
            parts.DOMAINS: domains.chart(
                repository, areas, code.tree.files, memory.in_force, found.between_areas
            ),
            **{parts.folder(path): listing for path, listing in listings.items()},
            **{parts.neighbours(path): names for path, names in found.neighbours.items()},
        },
    )


def _history(code: Code, kept: Json | None) -> Json:
    repository = code.repository
    source = [code.head, repository.tree_marks.get("shallow")]
    if kept and kept["source"] == source and kept["cut"] != "unreadable":
        return kept
    counted = Churn({}, 0, 0, "absent")
    if code.head:
        try:
            with progress.step("Reading the history"):
                counted = churn(repository.root_path, code.head, exclude=repository.store_prefix)
        except GitError:
            counted = counted._replace(cut="unreadable")
    changes = {path: count for path, count in counted.changes.items() if storable(path) == path}
    return counted._asdict() | {"changes": changes, "source": source}


def _memory(repository: Repository) -> Memory:
    records = own(Record.objects.filter(repository=repository)).open()
    statuses = dict(tables.raw(records.values_list("key", "status")))
    memory = Memory(defaultdict(set), defaultdict(set), set())
    by_status = {"accepted": memory.in_force, "proposed": memory.proposed}
    anchors = Anchor.objects.filter(repository=repository, state__in=FOUND)
    for key, path, name in tables.raw(anchors.values_list("record_id", "path", "name")):
        memory.places.add(Place(path, name))
        if key in statuses:
            by_status[statuses[key]][path].add(key)
    return memory
