"""`--against`: what was deleted or rewritten since a commit. Objects are compared, wherever each is kept."""

from collections import defaultdict
from contextlib import closing, suppress
from typing import Any

from integrity.verify import top_files, transitions
from integrity.verify.copies import Files, declared_key, is_store_file
from integrity.verify.inventory import Inventory
from integrity.verify.report import Code, Report
from integrity.verify.transitions import Grounds
from memory.git import baseline
from memory.git.blob_ids import is_blob
from memory.git.objects import Objects
from memory.store import schema
from memory.store.encoding import Damaged, Json, has_markers
from memory.store.events import EventType
from memory.store.layout import RECORD_FOLDERS, Folder, Key, is_pack, key_of


def check(stock: Inventory, revision: str, report: Report) -> None:
    # The history that counts is that of the repository which holds the files, wherever a link leads.
    folder = stock.store.resolve()
    base = baseline.find(folder, revision)
    blobs = baseline.blobs(folder, base.commit)
    paths = set(filter(is_store_file, blobs))
    if not paths and top_files.MARKER_FILE not in blobs:
        report.notes.append(f"Commit {base.commit[:12]} has no store here, so every record counts as new.")
        return
    known = len(report.violations)
    with closing(Objects(folder)) as objects:
        before = Files(paths, lambda path: objects.blob(blobs[path]))
        changed = sorted(path for path in paths if not _is_unchanged(stock.files, path, blobs[path]))
        _Comparison(before, stock, report).check(changed)
        if len(report.violations) > known and top_files.MARKER_FILE in blobs:
            _check_format(before, stock.files, report)
    if base.doubt and len(report.violations) > known:
        report.notes.append(f"What only {revision} has counts here as deleted or undone. {base.doubt}")


def _is_unchanged(now: Files, path: str, blob: str) -> bool:
    try:
        return path in now.paths and is_blob(now.read(path), blob)
    except Damaged:
        return False


def _check_format(before: Files, now: Files, report: Report) -> None:
    """Going back to loose files is fine if no record is lost on the way."""
    with suppress(Damaged):
        old, new = (
            top_files.format_of(files.read(top_files.MARKER_FILE).decode("latin-1"))[0]
            for files in (before, now)
        )
        if new < top_files.SHARDED_FORMAT <= old:
            detail = f"the format went from {old} to {new}, and not every record came along unchanged"
            report.add(Code.FORMAT_DOWNGRADE, top_files.MARKER_FILE, detail)


class _Comparison:
    def __init__(self, before: Files, stock: Inventory, report: Report) -> None:
        self.before, self.stock, self.now, self.report = before, stock, stock.files, report
        self.added = sorted(path for path in self.now.paths if path not in before.paths)
        self.grounds: dict[Key, Grounds] = defaultdict(Grounds)

    def check(self, changed: list[str]) -> None:
        if changed:
            self._gather_grounds(set(changed))
        keys: set[Key] = set()
        for path in changed:
            if is_pack(path):
                gone = set(self.before.lines(path)) - set(self.now.lines(path))
                keys.update(key for key, _ in self.before.opened(path, gone))
            elif key := key_of(path):
                keys.add(key)
            elif path not in self.now.paths:
                self._check_unusable(path)
        for key in sorted(keys):
            self._check_object(key)
        for path in filter(is_pack, (*changed, *self.added)):
            (self._check_shard if path.startswith("shards/") else self._check_segment)(path)
        if blanked := sorted(key.id for key in keys if self.grounds[key].blanked):
            self.report.notes.append(f"Text was blanked by `sidegraph redact` in {', '.join(blanked)}.")

    def _gather_grounds(self, changed: set[str]) -> None:
        for path in self.added:
            if path.startswith(f"{Folder.EVENTS}/") and (key := key_of(path)):
                with suppress(Damaged):
                    self._note_event(schema.read(key, self.now.loose(path)))
        for folder in RECORD_FOLDERS.values():
            for entry, *_ in self.stock.copies[folder].values():
                if entry.supersedes and (
                    Key(folder, entry.id).path in changed or self._is_new(folder, entry.id)
                ):
                    self.grounds[Key(folder, entry.supersedes)].superseded = True

    def _is_new(self, folder: Folder, uid: str) -> bool:
        key = Key(folder, uid)
        return key.path not in self.before.paths and not (
            self.stock.packs_of(key) and self.before.packed(key)
        )

    def _note_event(self, event: Json) -> None:
        details = event["details"]
        if event["type"] == EventType.REDACTED:
            for path, _, field in (entry.partition("#") for entry in details.get("blanked", ())):
                if is_store_file(path) and not is_pack(path) and (key := key_of(path)):
                    self.grounds[key].blanked.add(field)
        verdict = details.get("verdict")
        is_rival = not any(
            Key(Folder.EVENTS, uid).path in self.before.paths for uid in details.get("after", ())
        )
        for folder in RECORD_FOLDERS.values():
            grounds = self.grounds[Key(folder, event["record_id"])]
            grounds.accepted |= is_rival and verdict == "accept"
            grounds.ended |= verdict == "reject" or event["type"] == EventType.RETIRED

    def _check_object(self, key: Key) -> None:
        try:
            path, old = self.before.effective(key) or ("", None)
            schema.read(key, old)
        except Damaged:
            # Any repair of a damaged file is welcome.
            if key.path in self.before.paths and not self.stock.has(*key):
                self._check_unusable(key.path)
            return
        if not self.stock.has(*key):
            if key.folder is not Folder.BINDINGS or is_pack(path):
                self._deleted(path, key.id)
        elif key not in self.stock.damaged:
            with suppress(Damaged):  # The rules between files have reported it.
                found, new = self.now.effective(key, self.stock.packs_of(key)) or (path, old)
                for fault in transitions.faults(key, old, new, self.grounds[key]):
                    self.report.add(fault.code, key.path if path == key.path else found, fault.detail)

    def _check_unusable(self, path: str) -> None:
        """A damaged or misnamed file has gone: fine for rubbish, and for a record that is still here."""
        if path.startswith(f"{Folder.BINDINGS}/"):
            return
        try:
            declared = declared_key(path, self.before.loose(path))
        except Damaged:
            had_bindings = f"{Folder.BINDINGS}/{path.partition('/')[2]}" in self.before.paths
            if had_bindings or has_markers(self.before.read(path).decode("latin-1")):
                self._deleted(path, "it")
        else:
            if declared and not self.stock.has(*declared):
                self._deleted(path, declared.id)

    def _deleted(self, path: str, what: str) -> None:
        detail = f"{what} was deleted; restore it from git, and supersede or retire what no longer holds"
        self.report.add(Code.ILLEGAL_DELETION, path, detail)

    def _check_segment(self, path: str) -> None:
        """A segment is written once. It may only go whole, into other packs."""
        if path not in self.before.paths:
            return
        old = {key for key, _ in self.before.opened(path, self.before.lines(path))}
        if path in self.now.paths:
            is_sound = not any(map(has_markers, self.before.lines(path)))
            if is_sound and {key for key, _ in self.now.opened(path, self.now.lines(path))} - old:
                self.report.add(Code.ILLEGAL_FIELD_CHANGE, path, "lines were added; write a new segment")
        elif any(self.stock.has(*key) and not self.stock.packs_of(key) for key in old):
            self._deleted(path, "the segment")

    def _check_shard(self, path: str) -> None:
        """Packing only copies. A new record, or a new state of one, arrives as a loose file."""
        earlier = set(self.before.lines(path) if path in self.before.paths else ())
        for key, copy in self.now.opened(
            path, [line for line in self.now.lines(path) if line not in earlier]
        ):
            body, grounds = copy.open()[1], self.grounds[key]
            if key not in self.stock.damaged and not any(
                transitions.is_copy(key, source, body, grounds) for source in self._sources(key)
            ):
                detail = (
                    f"{key.id} is not a copy of anything in the earlier commit; merge it before packing it"
                )
                self.report.add(Code.SHARD_BODY_WITHOUT_SOURCE, path, detail)

    def _sources(self, key: Key) -> list[Any]:
        sources = [copy.open()[1] for copy in self.before.packed(key)]
        if key.path in self.before.paths:
            with suppress(Damaged):
                sources.append(self.before.loose(key.path))
        return [source for source in sources if isinstance(source, dict) != (key.folder is Folder.BINDINGS)]
