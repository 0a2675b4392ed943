"""A credential that has reached the store's files, by hand or through another tool.

The mirror holds text that is already blanked, so a sync marks each such file, and this reads only those.
"""

from collections.abc import Iterator
from typing import NamedTuple

from integrity.checks.inspection import Inspection
from integrity.checks.registry import EVERYWHERE, check
from integrity.checks.results import Finding, Problem, Severity
from memory.models import Binding, Event, Record, Repository, StoreFile
from memory.models.repository import uid_of
from memory.recall.text import counted, echo
from memory.store import blanking, encoding, packs
from memory.store.encoding import Damaged
from memory.store.layout import PACK_SUFFIXES, RECORD_FOLDERS, Folder

_IN_ONE_FIX = 5


class _Leak(NamedTuple):
    path: str
    uid: str  # Of the record or initiative that `redact` takes; empty if the file must be edited by hand.


@check("secret-in-store", shows=EVERYWHERE, database=True)
def secret_in_store(inspection: Inspection) -> Problem | None:
    repository = inspection.repository
    files = StoreFile.objects.filter(repository=repository, has_secret=True).values_list("folder", "name")
    leaks = sorted({leak for folder, name in files for leak in _leaks(repository, folder, name)})
    if not leaks:
        return None
    uids = list(dict.fromkeys(leak.uid for leak in leaks if leak.uid))
    return Problem(
        Severity.DEGRADED,
        "What looks like a secret is in "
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
    if leak.path.startswith(f"{Folder.INITIATIVES}/"):
        return Finding("secret-in-store", path, detail)
    return Finding("secret-in-store", path, detail, leak.uid, _type_of(inspection.repository, leak.uid))


def _type_of(repository: Repository, uid: str) -> str:
    return Record.objects.filter(pk=repository.key(uid)).values_list("type", flat=True).first() or "domain"


def _leaks(repository: Repository, folder: str, name: str) -> Iterator[_Leak]:
    path = f"{folder}/{name}"
    try:
        content = packs.read_file(repository.store, path)
    except Damaged:
        return  # Another check reports a file that cannot be read.
    if folder in PACK_SUFFIXES:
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
        if blanking.has_secret(value):
            yield _Leak(path, _owner(repository, kind, uid))


def _owner(repository: Repository, folder: str, uid: str) -> str:
    """The record through which `redact` reaches an object; empty if there is none."""
    if folder in (Folder.EVENTS, Folder.VERIFICATIONS):
        return Event.objects.filter(pk=repository.key(uid)).values_list("record_id", flat=True).first() or ""
    if folder == Folder.ENTITIES:
        bound = Binding.objects.filter(entity_id=repository.key(uid)).values_list("record_id", flat=True)
        return uid_of(bound.first() or "")
    if folder == Folder.BINDINGS:
        return uid if Record.objects.filter(pk=repository.key(uid)).exists() else ""
    return uid if folder in (*RECORD_FOLDERS.values(), Folder.INITIATIVES) else ""
