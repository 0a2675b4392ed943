"""Validating each file by itself, and noting what the rules between files need to know of it."""

import os
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from integrity.verify import cache, spreading
from integrity.verify.copies import Files, declared_key, store_files
from integrity.verify.report import Code, Report
from memory import progress, system
from memory.store import encoding, packs, schema
from memory.store.encoding import Damaged
from memory.store.layout import SUFFIXES, Folder, Key, Project, is_pack, key_of
from memory.store.packs import Copy

_ARCHIVED = {
    Folder.DECISIONS: ("superseded", "rejected", "deprecated"),
    Folder.DOMAINS: ("superseded", "dropped"),
}


class Entry(NamedTuple):
    """One copy of an object. It holds none of a record's text, so neither does the cache."""

    path: str
    folder: str
    id: str
    status: str
    supersedes: str
    needs: list[str]  # The ids that it refers to in other ways.


@dataclass
class Inventory:
    store: Path
    files: Files
    # The valid copies, by folder and id. A loose one comes first.
    copies: dict[str, dict[str, list[Entry]]] = field(default_factory=lambda: defaultdict(dict))
    damaged: set[Key] = field(default_factory=set)  # They are there, so what refers to them is not at fault.
    misnamed: dict[str, Key] = field(default_factory=dict)  # By path, the object that a file says it is.
    is_remembered: bool = False  # Every file is valid, and old enough for its stamp to be trusted.

    def has(self, folder: Folder, uid: str) -> bool:
        return uid in self.copies[folder] or Key(folder, uid) in self.damaged

    def packs_of(self, key: Key) -> set[str]:
        return {entry.path for entry in self.copies[key.folder].get(key.id, ()) if is_pack(entry.path)}


class Listing(NamedTuple):
    began: int
    stamps: dict[str, str]  # By path from the store.


def list_files(store: Path) -> Listing:
    listing = Listing(time.time_ns(), {})
    for folder in SUFFIXES:
        with suppress(FileNotFoundError):
            names = os.listdir(f"{store}/{folder}")  # noqa: PTH208  Paths cost too much by the thousand.
            found = system.stamps_in(f"{store}/{folder}", sorted(store_files(folder, names)))
            listing.stamps.update(zip(map(f"{folder}/".__add__, found), found.values(), strict=True))
    return listing


def take(project: Project, listing: Listing, report: Report) -> Inventory:
    """A valid file whose stamp is unchanged is not read again. A faulty one always is."""
    store, stamps = str(project.store), listing.stamps
    stock = Inventory(project.store, Files(stamps.keys(), partial(packs.read_file, store)))
    known = cache.load(project, cache.VALID_FILES) or {}
    valid = {path: kept for path, kept in known.items() if kept[0] == stamps.get(path)}
    unread = [path for path in stamps if path not in valid]
    rows = spreading.in_parallel(partial(_rows_of_valid_files, store), unread)
    with progress.step("Verifying the store") as show:
        for done, path in enumerate(unread):
            show(done, len(unread))
            faults = len(report.violations)
            if path not in rows:
                rows[path] = (_pack if is_pack(path) else _loose)(stock, path, report)
            if len(report.violations) == faults and system.settled(stamps[path], listing.began):
                valid[path] = [stamps[path], rows[path]]
    if unread or len(valid) != len(known):
        cache.save(project, cache.VALID_FILES, valid)
    stock.is_remembered = len(valid) == len(stamps)
    for path in stamps:
        for row in rows[path] if path in rows else valid[path][1]:
            stock.copies[row[0]].setdefault(row[1], []).append(Entry(path, *row))
    return stock


def _rows_of_valid_files(store: str, paths: list[str]) -> dict[str, list[list[Any]]]:
    files, rows = Files(paths, partial(packs.read_file, store)), {}
    for path in paths:
        if not is_pack(path) and (key := key_of(path)):
            with suppress(Damaged):
                rows[path] = [_row(key, files.loose(path))]
    return rows


def _loose(stock: Inventory, path: str, report: Report) -> list[list[Any]]:
    key, value = key_of(path), None
    try:
        value = stock.files.loose(path)
        if key:
            return [_row(key, value)]
    except Damaged as damage:
        cause = str(damage)
    declared = declared_key(path, value)
    if declared and declared != key:
        stock.misnamed[path] = declared
    if key is None:
        report.add(Code.UNSAFE_RECORD_ID, path, "its name is not an id followed by `.json`")
    elif path in stock.misnamed:
        report.add(Code.FILENAME_ID_MISMATCH, path, cause)
    else:
        report.add(Code.BAD_VALIDITY_WINDOW if "is before" in cause else Code.PARSE_ERROR, path, cause)
    stock.damaged.update(filter(None, (key, declared)))
    return []


def _pack(stock: Inventory, path: str, report: Report) -> list[list[Any]]:
    code, rows = Code.BAD_SHARD_LINE if path.startswith("shards/") else Code.BAD_ARCHIVE_SEGMENT, []
    try:
        text = encoding.decode(stock.files.read(path))
    except Damaged as damage:
        report.add(code, path, str(damage))
        return []
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        try:
            if line:
                rows.append(_packed_row(stock, Copy(path, line)))
        except Damaged as damage:
            report.add(code, path, f"line {number}: {damage}")
    return rows


def _packed_row(stock: Inventory, copy: Copy) -> list[Any]:
    key, body = copy.open()
    try:
        row = _row(key, body)
        if not copy.in_shard and row[2] not in _ARCHIVED.get(key.folder, ()):
            raise Damaged("only closed decisions and domains belong in the archive")
    except Damaged as damage:
        stock.damaged.add(key)
        raise Damaged(f"{key.id}: {damage}") from None
    return row


def _row(key: Key, value: Any) -> list[Any]:
    """An Entry without its path. Raises Damaged."""
    values = schema.validate(key, value)
    if key.folder is Folder.BINDINGS:
        needs = [binding["entity_id"] for binding in values["bindings"]]
    else:
        needs = values.get("supports") or list(filter(None, map(values.get, ("parent_id", "record_id"))))
    return [key.folder.value, key.id, values.get("file_status", ""), values.get("supersedes", ""), needs]
