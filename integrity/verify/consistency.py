"""The rules between files: one object for each id, and no reference to what is not there."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from integrity.verify import transitions
from integrity.verify.inventory import Entry, Inventory
from integrity.verify.report import Code, Report
from memory.store.encoding import Damaged
from memory.store.layout import RECORD_FOLDERS, Folder, Key, is_pack
from memory.store.schema import read_binding
from memory.store.standing import ancestors_of

# An event or a bindings file may lack its record: a killed writer leaves those, and they have no effect.
_NEEDS = {
    Folder.FACTS: (Folder.DECISIONS, Code.DANGLING_FACT_SUPPORT, "it supports the decision"),
    Folder.DOMAINS: (Folder.DOMAINS, Code.DANGLING_PARENT, "its parent is the domain"),
    Folder.BINDINGS: (Folder.ENTITIES, Code.DANGLING_BINDING_ENTITY, "it binds the entity"),
    Folder.VERIFICATIONS: (Folder.DECISIONS, Code.DANGLING_DRIFT_CHECK, "it checks the decision"),
}


def check(stock: Inventory, report: Report) -> None:
    _check_ids(stock, report)
    for folder, (target, code, saying) in _NEEDS.items():
        present = stock.copies[target]
        for entry in _counting(stock, folder):
            for uid in entry.needs:
                if uid not in present and not stock.has(target, uid):
                    report.add(code, entry.path, f"{saying} {uid}, which is not in the store")
    for folder in RECORD_FOLDERS.values():
        _check_successions(stock, folder, report)
    _check_parents(_counting(stock, Folder.DOMAINS), report)


def _counting(stock: Inventory, folder: Folder) -> list[Entry]:
    """A loose file outranks the packs, and the archive holds a later state than a shard."""
    return [entries[0] for entries in stock.copies[folder].values()]


def _check_successions(stock: Inventory, folder: Folder, report: Report) -> None:
    entries = _counting(stock, folder)
    replaced = {entry.supersedes for entry in entries if entry.supersedes != entry.id}
    for entry in entries:
        if entry.supersedes and not stock.has(folder, entry.supersedes):
            detail = f"{entry.id} supersedes {entry.supersedes}, which is not in {folder}/"
            report.add(Code.DANGLING_SUPERSEDES, entry.path, detail)
        if entry.status == "superseded" and entry.id not in replaced:
            detail = f"{entry.id} is superseded, but no readable record supersedes it"
            report.add(Code.SUPERSEDED_WITHOUT_SUCCESSOR, entry.path, detail)


def _check_parents(domains: list[Entry], report: Report) -> None:
    parents = {entry.id: entry.needs[0] for entry in domains if entry.needs}
    for entry in domains:
        chain = [entry.id, *ancestors_of(entry.id, parents)]
        if parents.get(chain[-1]) == entry.id == min(chain):
            report.add(Code.PARENT_CYCLE, entry.path, f"its parents lead back to it: {', '.join(chain)}")


def _check_ids(stock: Inventory, report: Report) -> None:
    for path, key in stock.misnamed.items():
        if twins := stock.copies[key.folder].get(key.id):
            report.add(Code.DUPLICATE_ULID, twins[0].path, f"{path} has the id {key.id} too")
    for uid in sorted(stock.copies[Folder.FACTS].keys() & stock.copies[Folder.DECISIONS].keys()):
        path = stock.copies[Folder.FACTS][uid][0].path
        report.add(Code.DUPLICATE_ULID, path, f"a decision has the id {uid} too; give the fact a new one")
    for folder in Folder:
        for uid, entries in stock.copies[folder].items():
            if len(entries) > 1:
                with suppress(Damaged):  # It changed while it was being read.
                    _check_copies(stock, Key(folder, uid), not is_pack(entries[0].path), report)


def _check_copies(stock: Inventory, key: Key, is_loose: bool, report: Report) -> None:
    copies = stock.files.packed(key, sorted(stock.packs_of(key)))
    sharded = [(copy.path, copy.open()[1]) for copy in copies if copy.in_shard]
    archived = [(copy.path, copy.open()[1]) for copy in copies if not copy.in_shard]
    for found, code in ((sharded, Code.DUPLICATE_PACKED_RECORD), (archived, Code.DUPLICATE_ULID)):
        if others := [path for path, body in found if not transitions.same(key, body, found[0][1])]:
            report.add(code, found[0][0], f"{key.id} has a different line in {others[0]}; keep one")
    if is_loose and archived:
        report.add(Code.DUPLICATE_ULID, key.path, f"it is also in {archived[0][0]}")
    if not sharded:
        return
    shard, before = sharded[0]
    if archived and transitions.faults(key, before, archived[0][1]):
        report.add(Code.DUPLICATE_ULID, shard, f"{key.id} in {archived[0][0]} is no later state of this line")
    if is_loose and key.folder is Folder.BINDINGS:
        for uid in sorted(_entities(before) - _entities(stock.files.loose(key.path))):
            report.add(Code.BINDING_ENTRY_DROPPED, key.path, f"it lacks {uid}, which {shard} binds")
    elif is_loose and (faults := transitions.faults(key, before, stock.files.loose(key.path))):
        detail = f"it is no later state of its line in {shard}: {faults[0].detail}"
        report.add(Code.SHADOW_DIVERGENCE, key.path, detail)


def _entities(bindings: Iterable[Any]) -> set[str]:
    return {read_binding(binding)["entity_id"] for binding in bindings}
