"""A branch's small work tree: its store, the code that its records are about, and the files it changes."""

import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from memory import system
from memory.git.objects import FOLDER, LINK, Objects
from memory.store.layout import DEFAULT_NAME

# Code that moved on the branch is found among these.
MOST_CHANGED_FILES = 200
_FILE_BYTES = 32 * 1024 * 1024


def code_of(objects: Objects, tip: str, base: str, anchored: Collection[str]) -> dict[str, str]:
    """The blobs of the files that are needed, by path. One file stands for a folder that is an anchor."""
    changed = objects.changed(base, tip, exclude=DEFAULT_NAME)[:MOST_CHANGED_FILES]
    blobs = {}
    for path in {*anchored, *changed} - {""}:
        entry = objects.entry(tip, path)
        while entry and entry.mode == FOLDER:
            children = objects.children(tip, path)
            name = min(children, key=lambda name: (not children[name].is_file, name), default="")
            path, entry = f"{path}/{name}", children.get(name)
        if entry and entry.is_file and entry.mode != LINK and _is_safe(path):
            blobs[path] = entry.id
    return blobs


def write(root: Path, objects: Objects, code: Mapping[str, str], store: Mapping[str, bytes]) -> None:
    """Leave these files in the folder, and no others. One that is as it should be is not touched."""
    store = {f"{DEFAULT_NAME}/{path}": content for path, content in store.items()}
    _remove_all_but(root, {".git", *code, *store})
    for path, content in store.items():
        _put(root / path, content)
    for path, blob in code.items():
        with suppress(OSError):  # Such as a name that is too long here. Its anchors show as lost.
            _put(root / path, objects.blob(blob, _FILE_BYTES))


def _is_safe(path: str) -> bool:
    """git itself would refuse to check out the others, but a commit can be made to hold them."""
    parts = [part.rstrip(". ").lower() for part in path.replace("\\", "/").split("/")]
    return parts[0] != DEFAULT_NAME and not {"", ".git", "git~1"} & set(parts)


def _remove_all_but(root: Path, wanted: Collection[str]) -> None:
    for name, _, files in os.walk(root, topdown=False):
        folder = Path(name)
        for file in files:
            if (folder / file).relative_to(root).as_posix() not in wanted:
                (folder / file).unlink()
        if folder != root / DEFAULT_NAME and not any(folder.iterdir()):  # The store's folder is its lock.
            folder.rmdir()


def _put(file: Path, content: bytes) -> None:
    if not (file.is_file() and file.read_bytes() == content):
        file.parent.mkdir(parents=True, exist_ok=True)
        system.replace_file(file, content)
