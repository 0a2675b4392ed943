"""`doctor --fix`: the repairs that need no judgement. Each says what it did, and keeps what it replaces."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from integrity.checks import CannotTell, Inspection, Surface
from integrity.checks.stray_store import stray_store
from integrity.doctor import misplaced
from integrity.doctor.keeping import Keeper
from memory import system
from memory.actions import merging, outbox, succession
from memory.errors import SidegraphError
from memory.git.files import user_name
from memory.models import Domain, Record, Repository
from memory.models.records import Ratifiable
from memory.recall.text import counted
from memory.store import marker, snapshots, writer
from memory.store.encoding import Json
from memory.store.events import Actor
from memory.store.layout import RECORD_FOLDERS, Key, find_project
from memory.store.standing import OPEN
from memory.sync import database, freshness
from memory.sync.writing import writing


@dataclass
class Repairs:
    done: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # The folders that hold what was replaced.

    def as_json(self) -> Json:
        return {"fixed": self.done, "not_fixed": self.failed, "kept": self.kept}


def repair(start: Path, store: str, repairs: Repairs) -> None:
    """One that fails does not stop the others. Raises SidegraphError if the store does not open."""
    database.require_whole()
    repository = freshness.open_repository(start, store=store)
    with suppress(CannotTell):
        while stray_store(Inspection(repository, Surface.DOCTOR)):
            if not _attempt(repository, [_set_store_aside], repairs):
                break
            repository = freshness.register(find_project(start, store))
    with system.locked(repository.store_path):
        snapshots.take(repository.project, "before doctor --fix")
        _attempt(repository, _REPAIRS, repairs)


Repair = Callable[[Repository, Keeper], Iterator[str]]


def _attempt(repository: Repository, steps: list[Repair], repairs: Repairs) -> bool:
    keeper, failures = Keeper(repository), len(repairs.failed)
    for step in steps:
        try:
            freshness.catch_up(repository, everything=True)
            for sentence in step(repository, keeper):
                repairs.done.append(sentence)
        except SidegraphError as error:
            repairs.failed.append(str(error))
        except OSError as error:
            repairs.failed.append(
                f"{error.filename or repository.store} cannot be changed: {error.strerror}."
            )
    if keeper.folder.exists():
        repairs.kept.append(str(keeper.folder))
    return len(repairs.failed) == failures


def _set_store_aside(repository: Repository, keeper: Keeper) -> Iterator[str]:
    keeper.folder.mkdir(parents=True)
    shutil.move(repository.store, keeper.folder)
    yield f"Removed the empty store {repository.store}, which hid the one above it."


def _restore_marker(repository: Repository, keeper: Keeper) -> Iterator[str]:
    """Only git knows how many shards a store with shards has."""
    store = repository.store_path
    if not (store / "format").exists() and not (store / "shards").exists():
        marker.create(store)
        yield "Wrote the missing `format` marker."


def _resolve_conflicts(repository: Repository, keeper: Keeper) -> Iterator[str]:
    for path in merging.resolve_conflicts(repository, keep=keeper.keep):
        yield f"Merged the sides of the conflict in {path}; `git add` it."


def _write_pending(repository: Repository, keeper: Keeper) -> Iterator[str]:
    for pending in repository.pending_changes.filter(conflict=""):
        saved = pending.saved and Key(RECORD_FOLDERS[pending.saved["type"]], pending.saved["id"]).path
        keeper.keep_files([saved] if saved else [file["path"] for file in pending.files or ()])
    unwritten = []
    for change in outbox.push(repository):
        if change["detail"]:
            unwritten.append(f"Pending change {change['id']} was not written. {change['detail']}")
        else:
            yield f"Wrote pending change {change['id']}: {change['summary']}"
    if unwritten:
        raise SidegraphError(" ".join(unwritten))


def _finish_verdicts(repository: Repository, keeper: Keeper) -> Iterator[str]:
    """A writer that stopped, or a merge, left files that say less than the events and successors do."""
    behind: list[Ratifiable] = [
        item
        for rows in (Record.objects, Domain.objects)
        for status in OPEN
        for item in rows.filter(repository=repository, file_status=status).exclude(status=status)
    ]
    with writing(repository, Actor(user_name(repository.root_path), "doctor"), "Finish verdicts") as change:
        # Closing comes last, so that it wins for a record that was both accepted and replaced.
        for item in sorted(behind, key=lambda item: item.status == "superseded"):
            (succession.close if item.status == "superseded" else succession.finish)(change, item)
        if paths := list(change.files()):
            writer.check_writable(repository.store_path)
            keeper.keep_files(paths)
    if paths:
        yield (
            f"Wrote the status that its events or its successor give to {counted(len(paths), 'record')}: "
            + (f"{', '.join(paths)}.")
        )


def _register_driver(repository: Repository, keeper: Keeper) -> Iterator[str]:
    if merging.register_driver(repository):
        yield "Registered the merge driver in this clone."


_REPAIRS: list[Repair] = [
    _restore_marker,
    _resolve_conflicts,
    misplaced.rename_misnamed,
    misplaced.remove_archived_twins,
    _write_pending,
    _finish_verdicts,
    misplaced.remove_leftovers,
    _register_driver,
]
