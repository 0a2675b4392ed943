"""What a branch adds to the store. It is read from git's objects, once for each tip."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memory import limits
from memory.git import branches
from memory.git.objects import Objects
from memory.store import encoding, packs, schema
from memory.store.encoding import Damaged, Json
from memory.store.events import EventType
from memory.store.layout import DEFAULT_NAME, RECORD_FOLDERS, SUFFIXES, Folder, Key, is_pack, key_of
from memory.sync.memos import DatabaseCache

COMPARING_SECONDS = 300.0


class Additions(NamedTuple):
    blobs: dict[str, str]  # Of the files that the branch adds or changes, by path from the store.
    claims: list[
        str
    ]  # The ids of what a reviewer could be asked about: records, domains and agents' requests.


def of_tips(root: Path, objects: Objects, bases: Mapping[str, str]) -> dict[str, Additions]:
    """For each tip that there was time for. The rest are reached by the next call."""
    cache, keys = DatabaseCache(), {tip: f"additions:{tip}:{base}" for tip, base in bases.items()}
    kept = cache.get_many(keys.values())
    found = {tip: Additions(*json.loads(kept[key])) for tip, key in keys.items() if key in kept}
    if unknown := {tip: base for tip, base in bases.items() if tip not in found}:
        folders = [f"{DEFAULT_NAME}/{folder}" for folder in SUFFIXES]
        compared = branches.added_files(root, unknown, folders, timeout=COMPARING_SECONDS, or_changed=True)
        for tip, files in compared.items():
            blobs = {path.partition("/")[2]: blob for path, blob in files.items() if path.count("/") == 2}
            found[tip] = Additions(blobs, sorted(_claims(contents(objects, blobs))))
        cache.put_many({keys[tip]: json.dumps(found[tip]) for tip in compared})
    return found


def contents(objects: Objects, blobs: Mapping[str, str]) -> dict[Key, bytes]:
    """Each object as a loose file. One that is over the limit is cut, and so reads as damaged."""
    found, copies = {}, defaultdict(list)
    for path, blob in blobs.items():
        if is_pack(path):
            for packed, copy in packs.split(path, objects.blob(blob, limits.PACK_FILE_BYTES))[0]:
                copies[packed].append(copy)
        elif key := key_of(path):
            found[key] = objects.blob(blob, limits.RECORD_FILE_BYTES + 1)
    for key in copies.keys() - found.keys():
        with suppress(Damaged):
            found[key] = as_file(packs.choose(copies[key])[1])
    return found


def as_file(value: object) -> bytes:
    return json.dumps(value).encode()


def values_of(key: Key, content: bytes) -> Json:
    """Empty for a damaged file, which the mirror reports."""
    try:
        return schema.read(key, encoding.parse(encoding.decode(content)))
    except Damaged:
        return {}


def _claims(files: Mapping[Key, bytes]) -> Iterator[str]:
    for key, content in files.items():
        if key.folder in RECORD_FOLDERS.values() or (
            key.folder is Folder.EVENTS and values_of(key, content).get("type") == EventType.REQUESTED
        ):
            yield key.id
