"""Files to rows."""

import secrets
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from django.db import transaction

from memory import system
from memory.models import (
    Anchor,
    Binding,
    ConflictedFile,
    Domain,
    Entity,
    Event,
    Initiative,
    PackedCopy,
    Record,
    Repository,
    SearchBacklog,
    StoreFile,
    StoreProblem,
    Support,
)
from memory.models.repository import uid_of
from memory.store import marker
from memory.store.encoding import Json
from memory.store.layout import Folder
from memory.sync import derive, tables
from memory.sync.code import is_at_rest
from memory.sync.load import Loaded, load
from memory.sync.scan import Scan, scan
from memory.sync.tables import among

Objects = dict[str, Json | None]


@dataclass
class Pulled:
    """How many files were added, changed and removed."""

    files: Counter[str] = field(default_factory=Counter)
    # Every damaged file of the store. Only a dry run, which stores nothing, needs to fill it.
    problems: list[tuple[str, str]] = field(default_factory=list)


def pull(
    repository: Repository, *, everything: bool = False, paths: Collection[str] = (), dry_run: bool = False
) -> Pulled:
    """Bring the mirror up to the files. When nothing changed, this takes no lock and writes nothing."""
    if is_at_rest(repository):
        return Pulled(problems=damaged_files(repository) if dry_run else [])
    marker.check(repository.store_path)
    found = scan(repository, everything=everything, paths=paths)
    if not (found.stamps or found.folders or dry_run):
        return Pulled()
    with system.locked(repository.store_path):
        version = repository.store_version
        repository.refresh_from_db()
        if repository.store_version != version:
            found = scan(repository, everything=everything, paths=paths)
        return absorb(repository, found, dry_run=dry_run)


def damaged_files(repository: Repository) -> list[tuple[str, str]]:
    """The path and cause of each problem that the last sync met."""
    return tables.select(StoreProblem, ("path", "cause"), "repository", [repository.pk])


def conflicted_paths(repository: Repository) -> list[str]:
    """The files in which the last sync met git's conflict markers."""
    return [path for (path,) in tables.select(ConflictedFile, ["path"], "repository", [repository.pk])]


def forget_stamps(repository: Repository) -> None:
    """Make the next full sync read and parse every file, whatever its stamp says."""
    tables.unguarded(StoreFile, repository).update(stamp=system.UNSETTLED, checksum="")


def absorb(repository: Repository, found: Scan, *, dry_run: bool = False) -> Pulled:
    """Parse first, then write in one transaction, so that no answer comes from half of a sync."""
    loaded = load(repository, found)
    pulled = Pulled(Counter(loaded.outcomes.values()))
    marks = repository.store_marks | found.folders
    # A folder that has files in the mirror always has a mark.
    marks = {path.partition("/")[0]: system.UNSETTLED for path in found.stamps} | marks
    version = secrets.token_hex(8)
    with transaction.atomic():
        _write_files(repository, found, loaded)
        if loaded.objects:
            _write_objects(repository, loaded)
        Repository.objects.filter(pk=repository.pk).update(store_marks=marks, store_version=version)
        if dry_run:
            pulled.problems = damaged_files(repository)
            transaction.set_rollback(True)
            return pulled
    repository.store_marks, repository.store_version = marks, version
    return pulled


def _write_files(repository: Repository, found: Scan, loaded: Loaded) -> None:
    names, rows = defaultdict(list), []
    for path, stamp in found.stamps.items():
        folder, _, name = path.partition("/")
        if loaded.outcomes.get(path) != "added":
            names[folder].append(name)
        if path in loaded.checksums:
            settled = system.settled(stamp, found.began)
            seen = {"checksum": loaded.checksums[path], "has_secret": path in loaded.with_secrets}
            rows.append({"folder": folder, "name": name, "stamp": settled, **seen})
    for folder, stale in names.items():
        tables.delete(StoreFile, "name", stale, repository=repository.pk, folder=folder)
    tables.insert(StoreFile, sorted(rows, key=lambda row: (row["folder"], row["name"])), repository)

    tables.delete(PackedCopy, "pack", loaded.packs, repository=repository.pk)
    lines = [pair for copies in loaded.packs.values() for pair in copies]
    tables.insert(
        PackedCopy,
        [{"pack": copy.path, "subject": key.path, "line": copy.line} for key, copy in lines],
        repository,
    )

    tables.delete(StoreProblem, "subject", loaded.problems, repository=repository.pk)
    problems = [
        {"subject": subject, "path": path, "cause": cause}
        for subject, pairs in loaded.problems.items()
        for path, cause in pairs
    ]
    tables.insert(StoreProblem, problems, repository)

    read_again = (path for path in conflicted_paths(repository) if path in loaded.problems)
    tables.delete(ConflictedFile, "path", read_again, repository=repository.pk)
    tables.insert(ConflictedFile, [{"path": path} for path in sorted(loaded.conflicted)], repository)


def _write_objects(repository: Repository, loaded: Loaded) -> None:
    changed: dict[Folder, Objects] = defaultdict(dict)
    for key, values in sorted(loaded.objects.items(), key=lambda item: item[0].id):
        changed[key.folder][key.id] = values
    changed[Folder.EVENTS] |= changed[Folder.VERIFICATIONS]
    decisions, facts = changed[Folder.DECISIONS], changed[Folder.FACTS]
    records = {uid: decisions.get(uid) or facts.get(uid) for uid in decisions | facts}
    touched, neighbours = _touched_records(repository, changed, records)

    _replace(repository, Record, records)
    _replace(repository, Domain, changed[Folder.DOMAINS])
    _replace(repository, Entity, changed[Folder.ENTITIES])
    _replace(repository, Initiative, changed[Folder.INITIATIVES])
    _replace(repository, Event, changed[Folder.EVENTS])
    _replace_links(repository, records, changed[Folder.BINDINGS])

    derive.records(repository, touched, neighbours)
    tables.insert(SearchBacklog, [{"subject": repository.key(uid)} for uid in sorted(touched)], repository)
    if changed[Folder.DOMAINS] or changed[Folder.EVENTS]:
        derive.domains(repository)


def _touched_records(
    repository: Repository, changed: dict[Folder, Objects], records: Objects
) -> tuple[set[str], set[str]]:
    """The records whose files changed, and those they replaced or opposed. Asked before the rows change."""
    touched = records.keys() | changed[Folder.BINDINGS].keys()
    touched.update(event["record_id"] for event in changed[Folder.EVENTS].values() if event)
    if not repository.store_marks:
        return touched, set()
    events = Event.objects.values_list("record_id", "details")
    before = list(among(events, "key", map(repository.key, changed[Folder.EVENTS])))
    touched.update(uid for uid, _ in before)
    opponents = {details.get("other", "") for _, details in before}
    # An anchor can come from an event alone, if a merge lost its binding.
    for model in (Binding, Anchor):
        tied = tables.select(model, ["record"], "entity", map(repository.key, changed[Folder.ENTITIES]))
        touched.update(uid_of(key) for (key,) in tied)
    predecessors = Record.objects.values_list("supersedes", flat=True)
    return touched, opponents.union(among(predecessors, "key", map(repository.key, records))) - {""}


def _replace(repository: Repository, model: tables.Model, objects: Objects) -> None:
    tables.delete(model, "key", map(repository.key, objects))
    rows = [{**values, "key": repository.key(uid), "uid": uid} for uid, values in objects.items() if values]
    tables.insert(model, rows, repository)


def _replace_links(repository: Repository, records: Objects, bindings: Objects) -> None:
    key = repository.key
    tables.delete(Support, "fact", map(key, records))
    supports = [
        {"fact_id": key(uid), "decision_id": key(decision)}
        for uid, values in records.items()
        if values
        for decision in values.get("supports", ())
    ]
    tables.insert(Support, supports, repository)
    tables.delete(Binding, "record", map(key, bindings))
    rows = [
        {**binding, "record_id": key(uid), "entity_id": key(binding["entity_id"])}
        for uid, values in bindings.items()
        if values
        for binding in values["bindings"]
    ]
    tables.insert(Binding, rows, repository)
