"""Reading the files that changed, and working out which copy of each object counts. Writes nothing."""

import hashlib
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from memory import progress, system
from memory.models import PackedCopy, Repository, StoreFile
from memory.store import blanking, encoding, packs, schema
from memory.store.encoding import Conflicted, Damaged, Json
from memory.store.layout import Folder, Key, is_pack, key_of
from memory.store.packs import Copy
from memory.store.standing import Contest
from memory.sync.scan import Scan
from memory.sync.tables import among

_OTHER_TYPE = {Folder.DECISIONS: Folder.FACTS, Folder.FACTS: Folder.DECISIONS}


@dataclass
class Loaded:
    # Each of these is by path from the store.
    checksums: dict[str, str] = field(default_factory=dict)
    outcomes: dict[str, str] = field(default_factory=dict)  # added, changed or removed
    packs: dict[str, list[tuple[Key, Copy]]] = field(default_factory=dict)
    with_secrets: set[str] = field(default_factory=set)
    # (path, cause) pairs, for everything that was read again.
    problems: dict[str, list[tuple[str, str]]] = field(default_factory=dict)
    # None for an object that is gone or unusable.
    objects: dict[Key, Json | None] = field(default_factory=dict)
    # The paths, among those of `problems`, that hold git's conflict markers.
    conflicted: set[str] = field(default_factory=set)


def load(repository: Repository, scan: Scan) -> Loaded:
    loaded = Loaded()
    before = _known_checksums(repository, scan)
    from_packs: set[Key] = set()
    with progress.step("Reading the store") as report:
        for done, (path, stamp) in enumerate(scan.stamps.items()):
            report(done, len(scan.stamps))
            content = None if stamp == system.MISSING else _content(repository, path)
            if content is not None:
                loaded.checksums[path] = checksum(
                    content if isinstance(content, bytes) else str(content).encode()
                )
            if isinstance(content, bytes) and blanking.file_has_secret(content):
                loaded.with_secrets.add(path)
            if loaded.checksums.get(path) == before.get(path):
                continue
            loaded.outcomes[path] = "removed" if content is None else "changed" if path in before else "added"
            if is_pack(path):
                _open_pack(loaded, path, content)
            elif not (key := key_of(path)):
                cause = "its name is not an id followed by `.json`; rename it, or remove it if it is a copy"
                loaded.problems[path] = [] if content is None else [(path, cause)]
            elif content is None:
                from_packs.add(key)
            else:
                _open_loose(loaded, key, content)
    from_packs.update(_keys_in_packs(repository, loaded))
    _open_again(repository, loaded, from_packs - loaded.objects.keys())
    _settle_shared_ids(repository, loaded)
    return loaded


def checksum(content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=16).hexdigest()


def stored_value(repository: Repository, key: Key) -> Any:
    """An object as it is written, with fields that we do not know; None if there is none. Raises Damaged."""
    if (file := repository.store_path / key.path).exists():
        text = encoding.read_text(file)
        try:
            return encoding.parse(text)
        except Conflicted:
            return encoding.parse(_as_both_sides(key.path, text)[0])
    rows = PackedCopy.objects.filter(repository=repository, subject=key.path).values_list("pack", "line")
    return packs.choose(Copy(*row) for row in rows)[1] if rows else None


def _known_checksums(repository: Repository, scan: Scan) -> dict[str, str]:
    names = defaultdict(list)
    for path in scan.stamps:
        folder, _, name = path.partition("/")
        if folder in repository.store_marks:
            names[folder].append(name)
    files = StoreFile.objects.filter(repository=repository).values_list("name", "checksum")
    return {
        f"{folder}/{name}": value
        for folder, wanted in names.items()
        for name, value in among(files.filter(folder=folder), "name", wanted)
    }


def _content(repository: Repository, path: str) -> bytes | Damaged:
    try:
        return packs.read_file(repository.store, path)
    except Damaged as damage:
        return damage


def _as_both_sides(path: str, text: str) -> tuple[str, bool]:
    """A file with conflict markers, merged, and whether its sides give opposite verdicts. Raises Damaged."""
    # Most syncs meet no markers, and skip these imports.
    from memory.store import merge, merge_files

    sides = merge.Merge()
    return merge_files.resolved(sides, path, text), bool(sides.opposed)


def _open_pack(loaded: Loaded, path: str, content: bytes | Damaged | None) -> None:
    if isinstance(content, bytes) and b"<<<<<<<" in content:
        # Sides that cannot be merged are reported below, line by line.
        with suppress(Damaged):
            if encoding.has_markers(text := encoding.decode(content)):
                loaded.conflicted.add(path)
                merged, is_opposed = _as_both_sides(path, text)
                content = content if is_opposed else merged.encode()
    copies, causes = (
        ([], [str(content)]) if isinstance(content, Damaged) else packs.split(path, content or b"")
    )
    loaded.packs[path] = copies
    loaded.problems[path] = [(path, cause) for cause in causes]


def _open_loose(loaded: Loaded, key: Key, content: bytes | Damaged) -> None:
    path = key.path
    try:
        if isinstance(content, Damaged):
            raise content
        text, is_opposed = encoding.decode(content), False
        try:
            value = encoding.parse(text)
        except Conflicted:
            loaded.conflicted.add(path)
            text, is_opposed = _as_both_sides(path, text)
            value = encoding.parse(text)
        values = loaded.objects[key] = schema.read(key, value)
        loaded.problems[path] = []
        if is_opposed:
            values["clash"] = values["clash"] or Contest.VERDICTS.value
    except Damaged as damage:
        # An older packed copy is not used instead: it could serve a record that has since been ended.
        loaded.objects[key], loaded.problems[path] = None, [(path, encoding.storable(str(damage)))]


def _keys_in_packs(repository: Repository, loaded: Loaded) -> set[Key]:
    """The objects whose lines differ between the packs as they were and as they are."""
    rows = PackedCopy.objects.filter(repository=repository).values_list("subject", "pack", "line")
    before = set(among(rows, "pack", loaded.packs))
    now = {(key.path, *copy) for copies in loaded.packs.values() for key, copy in copies}
    return {key for subject, _, _ in before ^ now if (key := key_of(subject))}


def _open_again(repository: Repository, loaded: Loaded, keys: set[Key]) -> None:
    """Read objects from wherever they are now: a loose file, else the packs."""
    copies = defaultdict(list)
    rows = PackedCopy.objects.filter(repository=repository).values_list("subject", "pack", "line")
    for subject, pack, line in among(rows, "subject", (key.path for key in keys)):
        if pack not in loaded.packs:
            copies[subject].append(Copy(pack, line))
    for lines in loaded.packs.values():
        for key, copy in lines:
            copies[key.path].append(copy)
    for key in keys:
        loaded.objects[key], loaded.problems[key.path] = None, []
        if system.stamp(f"{repository.store}/{key.path}") != system.MISSING:
            _open_loose(loaded, key, _content(repository, key.path))
        elif copies[key.path]:
            pack = min(copies[key.path]).path
            try:
                pack, body = packs.choose(copies[key.path])
                loaded.objects[key] = schema.read(key, body)
            except Damaged as damage:
                loaded.problems[key.path] = [(pack, encoding.storable(f"{key.id}: {damage}"))]


def _settle_shared_ids(repository: Repository, loaded: Loaded) -> None:
    """Decisions and facts share their ids' bindings and events, so one id cannot be both."""
    others = {Key(_OTHER_TYPE[key.folder], key.id) for key in loaded.objects if key.folder in _OTHER_TYPE}
    # On a first sync, everything that exists has been read already.
    if repository.store_marks:
        _open_again(repository, loaded, others - loaded.objects.keys())
    for key in others:
        fact, decision = Key(Folder.FACTS, key.id), Key(Folder.DECISIONS, key.id)
        if loaded.objects.get(fact) and loaded.objects.get(decision):
            loaded.objects[fact] = None
            loaded.problems[fact.path] = [(fact.path, "a decision has the same id; give the fact a new one")]
