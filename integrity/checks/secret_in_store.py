"""A credential that has reached the store's files, by hand or through another tool.

The mirror holds text that is already blanked, so this reads the files: each content once, by its checksum.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from integrity.checks.inspection import Inspection
from integrity.checks.registry import EVERYWHERE, check
from integrity.checks.results import CannotTell, Finding, Problem, Severity
from memory import limits, system
from memory.models import Binding, Event, Record, Repository, StoreFile
from memory.models.repository import uid_of
from memory.recall.text import counted, echo
from memory.store import blanking, encoding, packs, secrets
from memory.store.encoding import Damaged, Json
from memory.store.layout import PACK_SUFFIXES, RECORD_FOLDERS, Folder
from memory.sync import tables

_IN_ONE_FIX = 5


class _Leak(NamedTuple):
    path: str
    uid: str  # Of the record that `redact` takes; empty if the file must be edited by hand.


@check("secret-in-store", shows=EVERYWHERE, database=True)
def secret_in_store(inspection: Inspection) -> Problem | None:
    rules = system.stamp(secrets.__file__)  # A release that knows more secrets reads everything again.
    key = [rules, inspection.repository.store_version]
    summary = inspection.cache.load("secrets", key)
    if summary is None or summary["unread"]:
        summary = _scan(inspection, rules)
        inspection.cache.save("secrets", summary, key)
    leaks = [_Leak(*row) for row in summary["leaks"]]
    if not leaks:
        if summary["unread"]:
            raise CannotTell(f"It ran out of time with {counted(summary['unread'], 'file')} still to read.")
        return None
    uids = list(dict.fromkeys(leak.uid for leak in leaks if leak.uid))
    return Problem(
        Severity.DEGRADED,
        f"What looks like a secret is in {'at least ' if summary['unread'] else ''}"
        f"{counted(len({leak.path for leak in leaks}), 'file')} of the store, first "
        f"{echo(inspection.store_path(leaks[0].path), 200)}. Answers blank it, but the files are shared. "
        "Revoke it too: git's history keeps whatever was committed.",
        " && ".join(inspection.sidegraph("redact", uid) for uid in uids[:_IN_ONE_FIX]),
        findings=lambda: (_finding(inspection, leak) for leak in leaks),
    )


def _finding(inspection: Inspection, leak: _Leak) -> Finding:
    path = echo(inspection.store_path(leak.path), 200)
    if not leak.uid:
        return Finding("secret-in-store", path, "It holds what looks like a secret. Remove that by hand.")
    detail = f"It holds what looks like a secret. `{inspection.sidegraph('redact', leak.uid)}` blanks it."
    return Finding("secret-in-store", path, detail, leak.uid, _type_of(inspection.repository, leak.uid))


def _type_of(repository: Repository, uid: str) -> str:
    return Record.objects.filter(pk=repository.key(uid)).values_list("type", flat=True).first() or "domain"


def _scan(inspection: Inspection, rules: str) -> Json:
    """Reads what is not known to be clean, and keeps its progress if it runs out of time."""
    files = tables.select(StoreFile, ("name", "folder", "checksum"), "repository", [inspection.repository.pk])
    clean = set(inspection.cache.load("clean-files", rules) or ()) & {checksum for _, _, checksum in files}
    # Newest first, since a secret is most likely to have just arrived.
    waiting = sorted((file for file in files if file[2] not in clean), reverse=True)
    leaks: set[_Leak] = set()
    read = 0
    for name, folder, checksum in waiting:
        if not inspection.seconds_left():
            break
        read += 1
        if found := set(_leaks(inspection.repository, folder, name)):
            leaks |= found
        elif checksum:
            clean.add(checksum)
    if read:
        inspection.cache.save("clean-files", list(clean), rules)
    return {"leaks": sorted(leaks), "unread": len(waiting) - read}


def _leaks(repository: Repository, folder: str, name: str) -> Iterator[_Leak]:
    path, is_pack = f"{folder}/{name}", folder in PACK_SUFFIXES
    try:
        limit = limits.PACK_FILE_BYTES if is_pack else limits.RECORD_FILE_BYTES
        content = encoding.read_bytes(f"{repository.store}/{path}", limit)
    except Damaged:
        return  # Another check reports a file that cannot be read.
    if is_pack:
        copies, damage = packs.split(path, content)
        objects = [(key.folder.value, key.id, copy.open()[1]) for key, copy in copies]
        rest = set(content.decode(errors="replace").split("\n")) - {copy.line for _, copy in copies}
        objects += [("", "", line) for line in rest if damage]
    else:
        try:
            objects = [(folder, name.removesuffix(".json"), encoding.parse(encoding.decode(content)))]
        except Damaged:
            objects = [("", "", content.decode(errors="replace"))]
    for kind, uid, value in objects:
        if _holds_secret(value):
            yield _Leak(path, _owner(repository, kind, uid))


def _owner(repository: Repository, folder: str, uid: str) -> str:
    """The record through which `redact` reaches an object; empty if there is none."""
    if folder in (Folder.EVENTS, Folder.VERIFICATIONS):
        return Event.objects.filter(pk=repository.key(uid)).values_list("record_id", flat=True).first() or ""
    if folder == Folder.ENTITIES:
        bound = Binding.objects.filter(entity_id=repository.key(uid)).values_list("record_id", flat=True)
        return uid_of(bound.first() or "")
    return uid if folder in RECORD_FOLDERS.values() else ""


def _holds_secret(value: Any) -> bool:
    return bool(blanking.with_texts(value, secrets.redacted) != value)
