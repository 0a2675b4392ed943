"""git's last sound copy of a damaged file of the store. A healthy session start never imports this."""

import os
from contextlib import closing, suppress
from pathlib import Path

from integrity.checks.results import command
from integrity.verify.copies import declared_key, is_store_file
from integrity.verify.top_files import MARKER_FILE, format_of
from memory import limits
from memory.git import baseline, tracking
from memory.git.objects import Objects
from memory.git.runner import GitError
from memory.store import conflict_markers, encoding, packs, schema
from memory.store.encoding import Damaged
from memory.store.layout import Key, is_pack, key_of

_MOST_COMMITS = 10


def restoring(store: Path, path: str) -> str:
    """Empty if git has no copy to trust. The damaged file stays beside it, as it may hold newer text."""
    with suppress(GitError, Damaged):
        damaged = encoding.read_bytes(store / path, limits.PACK_FILE_BYTES)
        if commit := _last_sound(store.resolve(), path, damaged):
            restore = command("git", "-C", store, "checkout", commit[:12], "--", path)
            return f"{command('cp', store / path, spare_name(store / path))} && {restore}"
    return ""


def restoring_folder(folder: Path) -> str:
    """Empty if git has no files there."""
    with suppress(GitError):
        if any(path != folder.name for path in tracking.tracked(folder.parent.resolve(), folder.name)):
            return command("git", "-C", folder.parent, "checkout", "--", folder.name)
    return ""


def is_misnamed(store: Path, path: str) -> bool:
    with suppress(Damaged):
        declared = _declared(path, encoding.read_bytes(store / path, limits.RECORD_FILE_BYTES))
        return declared is not None and declared != key_of(path)
    return False


def spare_name(file: Path) -> str:
    """The store's `.gitignore` leaves out `*.tmp`."""
    name = f"{file}.damaged"
    while os.path.lexists(f"{name}.tmp"):
        name += "~"
    return f"{name}.tmp"


def _last_sound(folder: Path, path: str, damaged: bytes) -> str:
    if path in tracking.unmerged(folder) and not _is_mix_of_two(path, damaged):
        return ""  # The copy would be one side, and drop the other.
    with closing(Objects(folder)) as objects:
        for commit in baseline.last_changes(folder, path, _MOST_COMMITS):
            entry = objects.entry(commit, path)
            content = objects.blob(entry.id) if entry and entry.is_file else b""
            if _can_replace(path, content, damaged):
                return commit
            if _may_be_meant(path, content):
                break
    return ""


def _can_replace(path: str, content: bytes, damaged: bytes) -> bool:
    """Never `config.toml`: its older copy could switch off a review that someone has just asked for."""
    if is_pack(path):
        copies, causes = packs.split(path, content)
        readable = {copy.line for _, copy in packs.split(path, damaged)[0]}
        return bool(copies) and not causes and readable <= {copy.line for _, copy in copies}
    with suppress(Damaged):
        text = encoding.decode(content)
        if is_store_file(path) and (key := key_of(path)):
            schema.read(key, encoding.parse(text))
            return True
        return path == MARKER_FILE and any(format_of(text))
    return False


def _may_be_meant(path: str, content: bytes) -> bool:
    """A committed merge, or a value that we do not know, says something that an older copy would undo."""
    if encoding.has_markers(content.decode("latin-1")):
        return not _is_mix_of_two(path, content)
    return (declared := _declared(path, content)) is not None and declared == key_of(path)


def _is_mix_of_two(path: str, content: bytes) -> bool:
    """git has taken a new record for a rename of one that was packed, and written another into it."""
    with suppress(Damaged):
        if conflict_markers.other_file(path.rpartition("/")[2], encoding.decode(content)):
            return True
        sides = conflict_markers.split(encoding.decode(content))
        keys = {_declared(path, side.encode()) for side in (sides.ours, sides.theirs)}
        return len(keys) == 2 and None not in keys
    return False


def _declared(path: str, content: bytes) -> Key | None:
    with suppress(Damaged):
        if is_store_file(path) and not is_pack(path):
            return declared_key(path, encoding.parse(encoding.decode(content)))
    return None
