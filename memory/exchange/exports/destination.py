"""Where an export goes. A manifest of checksums says which files are ours to change or remove."""

import hashlib
import os
from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from memory import limits, progress, system
from memory.errors import InvalidInput, NotAllowed
from memory.recall.text import counted
from memory.store import encoding
from memory.store.encoding import Damaged
from memory.store.fields import Fields

MANIFEST = ".sidegraph-export"
MOST_REMOVED_PERCENT = 30
# A folder that holds only these counts as empty.
_IGNORED = {".git", ".gitkeep", ".DS_Store", "Thumbs.db"}
_FOREIGN = "no export of ours wrote it"
_EDITED = "it was edited after the last export"

# By path. While an export is under way, a file may have its old checksum or its new one.
Checksums = dict[str, list[str]]


class Refused(NotAllowed):
    """The destination is not ours, or too much of it would go. Nothing was changed."""


@dataclass
class Changes:
    """What an export did, or would do. Paths are from the folder, sorted."""

    created: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    # The files that were left alone although the export differs, each with the reason.
    kept: dict[str, str] = field(default_factory=dict)


def write_folder(
    folder: Path, files: Mapping[str, str], *, kind: str, dry_run: bool = False, allow_removals: bool = False
) -> Changes:
    """Make a folder hold {relative path: text}. `kind` names the format, and a folder holds only one."""
    if stray := [path for path in files if not _is_inside(path)]:
        raise InvalidInput(f"{stray[0]!r} is not a path inside the export's folder.")
    contents = {path: _encoded(files[path]) for path in sorted(files)}
    with _reporting_failure(folder):
        if os.path.lexists(folder) and not folder.is_dir():
            raise Refused(f"{folder} is not a folder.", fix="Give --out a new or empty folder.")
        manifest = folder / MANIFEST
        if folder.is_dir() and not manifest.exists() and any(map(_is_content, folder.iterdir())):
            raise Refused(
                f"{folder} holds files that no export of ours wrote, so nothing was changed.",
                fix="Give --out a new or empty folder.",
            )
        owned = _read_manifest(manifest, kind)
        changes = _compare(folder, contents, owned)
        if not allow_removals and len(changes.removed) * 100 > len(owned) * MOST_REMOVED_PERCENT:
            raise Refused(
                f"This would remove {len(changes.removed):,} of the {counted(len(owned), 'file')} that the "
                f"last export wrote in {folder}, which is over {MOST_REMOVED_PERCENT}%. Nothing was changed.",
                fix="Check the branch and the audience. If they are right, add --allow-removals.",
            )
        if not dry_run:
            _apply(manifest, kind, contents, owned, changes)
    return changes


def write_file(file: Path, text: str, *, kind: str, dry_run: bool = False) -> Changes:
    """One file among other people's, with a hidden manifest of its own beside it."""
    manifest, contents = file.parent / f".{file.name}{MANIFEST}", {file.name: _encoded(text)}
    with _reporting_failure(file):
        if not file.name or file.is_dir():
            raise Refused(
                f"{file} is a folder, and this export is one file.", fix="Give --out a file's name."
            )
        recorded = _read_manifest(manifest, kind) if file.exists() else {}
        # An empty file, as `mktemp` makes, holds nothing to lose.
        owned = {file.name: [*recorded.get(file.name, ()), _checksum(b"")]}
        changes = _compare(file.parent, contents, owned)
        if changes.kept:
            cause = changes.kept[file.name] if file.name in recorded else _FOREIGN
            raise Refused(f"{file} was left alone: {cause}.", fix="Move it away, or give --out another name.")
        if not dry_run:
            _apply(manifest, kind, contents, recorded, changes)
    return changes


def _is_content(entry: Path) -> bool:
    # The temporary file is what a process leaves if it dies while writing the first manifest.
    return entry.name not in _IGNORED and not entry.name.startswith(f".{MANIFEST}.")


def _is_inside(path: str) -> bool:
    parts = path.casefold().split("/")
    return not ({"", ".", "..", ".git", MANIFEST} & set(parts) or set(path) & set("\\:\0"))


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")


def _checksum(content: bytes) -> str:
    """Git and editors change line endings and add a BOM, and neither is an edit."""
    return hashlib.sha256(content.removeprefix(BOM_UTF8).replace(b"\r\n", b"\n")).hexdigest()[:32]


@contextmanager
def _reporting_failure(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InvalidInput(
            f"{path} could not be written: {error.strerror}.", fix="Remove the cause, and export again."
        ) from None


def _read_manifest(manifest: Path, kind: str) -> Checksums:
    if not manifest.exists():
        return {}
    try:
        fields = Fields(
            encoding.parse(encoding.decode(encoding.read_bytes(manifest, limits.PACK_FILE_BYTES)))
        )
        written_by, listed = fields.filled("format"), fields.get("files")
        if not isinstance(listed, dict) or not all(isinstance(each, str) for each in listed.values()):
            raise Damaged("`files` is not a table of checksums")
    except Damaged as damage:
        raise Refused(
            f"{manifest} cannot say which files are ours: {damage}.",
            fix="Restore it from git, or export to a new place.",
        ) from None
    if written_by != kind:
        raise Refused(
            f"{manifest} belongs to an export of another format, {written_by[:40]!r}.",
            fix="Give each format an --out of its own.",
        )
    return {path: checksums.split() for path, checksums in listed.items()}


def _write_manifest(manifest: Path, kind: str, owned: Checksums) -> None:
    files = {path: " ".join(sorted(set(checksums))) for path, checksums in owned.items()}
    content = encoding.serialise({"version": 1, "format": kind, "files": files}).encode()
    if not manifest.is_file() or _checksum(manifest.read_bytes()) != _checksum(content):
        system.replace_file(manifest, content, durable=True)


def _compare(folder: Path, contents: Mapping[str, bytes], owned: Checksums) -> Changes:
    changes = Changes()
    # A manifest can come from a clone, so its paths are not trusted.
    paths = sorted(contents.keys() | set(filter(_is_inside, owned)))
    parents = {parent for path in paths for parent in _parents(path)}
    blocked = {parent for parent in parents if (folder / parent).is_symlink() or (folder / parent).is_file()}
    for path in paths:
        file, wanted = folder / path, contents.get(path)
        if (
            blocked.intersection(_parents(path))
            or file.is_symlink()
            or (file.exists() and not file.is_file())
        ):
            changes.kept[path] = "a link, or something that is not a plain file, is in its way"
        elif not file.exists():
            if wanted is not None:
                changes.created.append(path)
        elif (found := _checksum(file.read_bytes())) == (wanted is not None and _checksum(wanted)):
            changes.unchanged.append(path)
        elif found not in owned.get(path, ()):
            changes.kept[path] = _EDITED if path in owned else _FOREIGN
        else:
            (changes.removed if wanted is None else changes.updated).append(path)
    return changes


def _parents(path: str) -> list[str]:
    """Innermost first."""
    return [path[:end] for end in range(len(path) - 1, 0, -1) if path[end] == "/"]


def _apply(
    manifest: Path, kind: str, contents: Mapping[str, bytes], owned: Checksums, changes: Changes
) -> None:
    folder, pending = manifest.parent, [*changes.created, *changes.updated]
    after = {path: [_checksum(contents[path])] for path in (*pending, *changes.unchanged)}
    folder.mkdir(parents=True, exist_ok=True)
    if pending:
        # Claimed first, so that the next export can finish one that was killed.
        claimed = {path: owned.get(path, []) + after[path] for path in pending}
        _write_manifest(manifest, kind, owned | claimed)
    for path in changes.removed:
        (folder / path).unlink(missing_ok=True)
        with suppress(OSError):
            for parent in _parents(path):
                (folder / parent).rmdir()
    with progress.step("Writing the export") as report:
        for done, path in enumerate(pending):
            report(done, len(pending))
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            system.replace_file(folder / path, contents[path])
    _write_manifest(manifest, kind, {path: owned[path] for path in changes.kept if path in owned} | after)
