"""Putting a store back as a snapshot has it. It needs no database, and no store that opens."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from memory import progress, system
from memory.errors import Conflict, NotAllowed, StoreUnavailable
from memory.recall.text import counted, some_of
from memory.store import packs, snapshots, writer
from memory.store.layout import PACK_SUFFIXES, RECORD_FOLDERS, Folder, Key, Project, is_pack, key_of
from memory.store.snapshots import Snapshot
from memory.sync.freshness import clones_folder

_MOST_NAMED = 5
# Packs land before the loose files that they replace go, and a record after all that it needs.
_ORDER = [*PACK_SUFFIXES, *Folder]


@dataclass
class Restoration:
    written: list[str]  # Paths from the store.
    removed: list[str]
    records_leaving: list[str]
    events_leaving: list[str]
    undo: Snapshot | None = None  # The store as it was before.


def restore(
    project: Project, snapshot: Snapshot, *, force: bool = False, dry_run: bool = False
) -> Restoration:
    """Safe to retry. What was written since the snapshot leaves only with `force`, and is kept in another."""
    if project.root.is_relative_to(clones_folder()):
        raise NotAllowed(
            "This is the team site's own clone.", fix="Restore in a clone of your own, and push."
        )
    # Read first: the snapshot that is taken below may push this one out.
    wanted = snapshots.contents_of(snapshot.store).files
    if len(wanted) != snapshot.file_count:
        raise Conflict(
            f"Snapshot {snapshot.name} has {len(wanted):,} of its {snapshot.file_count:,} files.",
            fix=f"Nothing was changed. Choose another, or copy what you need from {snapshot.store}.",
        )
    if dry_run:
        return _plan(snapshots.contents_of(project.store).files, wanted, snapshot.unread)
    try:
        project.store.mkdir(parents=True, exist_ok=True)
        with system.locked(project.store):
            present = snapshots.contents_of(project.store).files
            plan = _plan(present, wanted, snapshot.unread)
            if not force:
                _require_nothing_leaves(plan)
            if plan.written or plan.removed:
                writer.check_writable(project.store)
                plan.undo = snapshots.take(project, f"before restoring {snapshot.name}") if present else None
                _carry_out(project.store, plan, present, wanted)
    except OSError as error:
        raise StoreUnavailable(
            f"The store could not be written: {error.strerror}.",
            fix="No record is lost. Remove the cause, and run this again.",
        ) from None
    return plan


def _plan(present: Mapping[str, bytes], wanted: Mapping[str, bytes], unread: Collection[str]) -> Restoration:
    written = sorted((path for path in wanted if present.get(path) != wanted[path]), key=_landing_place)
    removed = sorted(present.keys() - wanted.keys() - set(unread), key=_landing_place, reverse=True)
    leaving = _objects({path: present[path] for path in (*written, *removed) if path in present})
    if leaving:
        leaving -= _objects(wanted)
    return Restoration(
        written,
        removed,
        sorted(key.id for key in leaving if key.folder in RECORD_FOLDERS.values()),
        sorted(key.id for key in leaving if key.folder in (Folder.EVENTS, Folder.VERIFICATIONS)),
    )


def _landing_place(path: str) -> tuple[int, str]:
    folder, _, name = path.partition("/")
    return _ORDER.index(folder) if name else -1, path


def _objects(files: Mapping[str, bytes]) -> set[Key]:
    found: set[Key] = set()
    for path, content in files.items():
        if is_pack(path):
            found.update(key for key, _ in packs.split(path, content)[0])
        elif "/" in path and (key := key_of(path)):
            found.add(key)
    return found


def _require_nothing_leaves(plan: Restoration) -> None:
    if plan.records_leaving:
        ids = some_of(plan.records_leaving, _MOST_NAMED)
        what = f"{counted(len(plan.records_leaving), 'record')} ({ids})"
    elif plan.events_leaving:
        what = f"{counted(len(plan.events_leaving), 'event')}, such as verdicts,"
    else:
        return
    raise Conflict(
        f"The snapshot lacks {what} that the store has now. Nothing was changed.",
        fix="With --force they leave the store, and are kept in a new snapshot.",
    )


def _carry_out(
    store: Path, plan: Restoration, present: Mapping[str, bytes], wanted: Mapping[str, bytes]
) -> None:
    with progress.step("Restoring") as report:
        for number, path in enumerate(plan.written, 1):
            (store / path).parent.mkdir(exist_ok=True)
            system.replace_file(store / path, wanted[path], durable=True)
            report(number, len(plan.written))
    for folder in {(store / path).parent for path in plan.written}:
        system.flush_folder(folder)
    changed_meanwhile = set(writer.remove(store, {path: present[path] for path in plan.removed}))
    plan.removed = [path for path in plan.removed if path not in changed_meanwhile]
