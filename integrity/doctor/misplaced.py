"""Repairs of files that are under the wrong name, are there twice, or belong to nothing."""

from collections.abc import Iterator
from contextlib import suppress

from django.db.models import Exists, OuterRef

from integrity.doctor.keeping import Keeper
from integrity.verify import Report, inventory, transitions
from integrity.verify.inventory import Inventory
from memory.git import baseline
from memory.models import Binding, Entity, Event, Repository, StoreProblem
from memory.store import schema
from memory.store.encoding import Damaged
from memory.store.events import EventType
from memory.store.layout import RECORD_FOLDERS, Folder, Key


def _stock(repository: Repository) -> Inventory:
    return inventory.take(repository.project, inventory.list_files(repository.store_path), Report(""))


def rename_misnamed(repository: Repository, keeper: Keeper) -> Iterator[str]:
    stock, store = _stock(repository), repository.store_path
    for path, key in stock.misnamed.items():
        # Files that go by its name show that the id inside is what was changed.
        if f"{Folder.BINDINGS}/{path.partition('/')[2]}" in stock.files.paths:
            continue
        with suppress(Damaged):
            schema.read(key, value := stock.files.loose(path))
            if rightful := stock.files.effective(key, stock.packs_of(key)):
                if transitions.same(key, value, rightful[1]):
                    keeper.remove([path])
                    yield f"Removed {path}, a copy of {rightful[0]}."
            elif not (store / key.path).exists() or (store / key.path).samefile(store / path):
                keeper.keep_files([path])
                (store / path).rename(store / key.path)
                yield f"Renamed {path} to {key.path}, after the id that it holds."


def remove_archived_twins(repository: Repository, keeper: Keeper) -> Iterator[str]:
    """What a compaction that was stopped leaves."""
    stock = _stock(repository)
    for folder in RECORD_FOLDERS.values():
        for key in (Key(folder, uid) for uid, entries in stock.copies[folder].items() if len(entries) > 1):
            archived = [copy for copy in stock.files.packed(key, stock.packs_of(key)) if not copy.in_shard]
            with suppress(Damaged):
                if archived and key.path in stock.files.paths:
                    loose = stock.files.loose(key.path)
                    if all(transitions.same(key, loose, copy.open()[1]) for copy in archived):
                        keeper.remove([key.path])
                        yield f"Removed {key.path}, which {archived[0].path} holds too."


def remove_leftovers(repository: Repository, keeper: Keeper) -> Iterator[str]:
    """A writer lands a record's own file last, so a killed one leaves what would have belonged to it."""
    paths = [file.name for file in repository.store_path.glob(".writing-*.tmp")]
    # With a file unread or a change unwritten, what belongs to nothing cannot be told.
    if not (
        StoreProblem.objects.filter(repository=repository).exists() or repository.pending_changes.exists()
    ):
        paths += _unfinished_captures(repository)
    keeper.remove(paths)
    for path in sorted(paths):
        yield f"Removed {path}, which a stopped writer left."


def _unfinished_captures(repository: Repository) -> list[str]:
    """Anything that git has ever held stays: its record may be on another branch."""
    stock = _stock(repository)
    events = Event.objects.filter(repository=repository)
    paths, abandoned = [], []
    for uid, record_id in events.filter(type=EventType.CAPTURED).values_list("uid", "record_id"):
        if any(stock.has(folder, record_id) for folder in RECORD_FOLDERS.values()):
            continue
        own = [Key(Folder.EVENTS, uid).path, Key(Folder.BINDINGS, record_id).path]
        record = [Key(folder, record_id).path for folder in RECORD_FOLDERS.values()]
        if events.filter(record_id=record_id).count() == 1 and _is_unshared(repository, [*own, *record]):
            paths += own
            abandoned.append(repository.key(record_id))
    bindings = Binding.objects.filter(entity=OuterRef("pk")).exclude(record_id__in=abandoned)
    unbound = Entity.objects.filter(~Exists(bindings), repository=repository, kind="concrete")
    entities = (Key(Folder.ENTITIES, uid).path for uid in unbound.values_list("uid", flat=True))
    paths += (path for path in entities if path in stock.files.paths and _is_unshared(repository, [path]))
    return [path for path in paths if path in stock.files.paths]


def _is_unshared(repository: Repository, paths: list[str]) -> bool:
    return not baseline.was_ever_committed(repository.store_path.resolve(), paths)
