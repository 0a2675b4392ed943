"""The open records that only unmerged branches hold. It reads git's objects, and checks nothing out."""

import posixpath
import re
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from integrity.cache import Cache
from integrity.holder import Holder, holder_of
from memory.git import branches as git
from memory.git import clones
from memory.git.objects import Objects
from memory.git.runner import GitTimeout
from memory.store import encoding, times
from memory.store.encoding import Damaged, Json
from memory.store.fields import Fields
from memory.store.layout import PACK_SUFFIXES, RECORD_FOLDERS, id_of
from memory.store.standing import OPEN

# Of the time that is left. The rest is for reading the records that the comparison found.
_SHARE_FOR_COMPARING = 0.85
_BLOBS_AT_A_TIME = 2000
_PACKED_ID = re.compile(rb'"(?:domain_)?id":\s*"([^"]+)"')


class Stranded(NamedTuple):
    """One branch's records that the default branch lacks, and that no newer branch holds."""

    branch: str
    time: int  # Of its tip.
    records: int
    proposed: int


class Scanned(NamedTuple):
    stranded: list[Stranded]  # Oldest first.
    is_complete: bool


class BranchScan:
    """Making one costs a call of git. Its result is kept until a branch moves."""

    def __init__(self, root: Path, store: Path, *, seconds: float) -> None:
        self._deadline = time.monotonic() + seconds
        self._cache = Cache(root, store)
        self.holder: Holder = holder_of(store)
        self._top = self.holder.layout.top
        # A team site's clone has no branches of its own, and the one that it publishes to is no developer's.
        is_hosted = clones.is_clone(self._top)
        self.branches = git.list_branches(
            self._top, timeout=seconds, among=git.ORIGIN if is_hosted else git.LOCAL
        )
        if is_hosted:
            self.branches.others.pop(clones.VERDICTS_BRANCH, None)

    def kept(self) -> Scanned:
        """What earlier scans found on the branches that have not moved since."""
        default_tip, tips = self.branches.default_tip, self.branches.others
        if not default_tip or set(tips.values()) <= {default_tip}:
            return Scanned([], is_complete=True)
        kept = self._cache.load("branches", [self.holder.folder, default_tip])
        if kept is None:
            return Scanned([], is_complete=False)
        stranded = [Stranded(*row) for row in kept["stranded"] if tips.get(row[0]) == kept["tips"][row[0]]]
        return Scanned(stranded, kept["is_complete"] and kept["tips"] == tips)

    def run(self) -> Scanned:
        """Scan what is not known yet, oldest branch first. Progress is kept if the time runs out."""
        if (known := self.kept()).is_complete:
            return known
        default_tip, tips = self.branches.default_tip, self.branches.others
        forks = git.forks(self._top, default_tip, tips.values(), timeout=self._seconds_left())
        progress = self._cache.load("branch-progress", self.holder.folder) or {"added": {}, "statuses": {}}
        added = self._added(forks, progress)
        try:
            lacking = self._lacking(added)
            self._read_statuses(lacking, progress)
        finally:
            self._cache.save("branch-progress", progress, self.holder.folder)
        statuses = progress["statuses"]
        read = {tip: blobs for tip, blobs in lacking.items() if statuses.keys() >= set(blobs.values())}
        scanned = Scanned(self._count(forks, read, statuses), is_complete=read.keys() == forks.keys())
        self._cache.save("branches", scanned._asdict() | {"tips": tips}, [self.holder.folder, default_tip])
        return scanned

    def _seconds_left(self) -> float:
        return max(0.0, self._deadline - time.monotonic())

    def _added(self, forks: dict[str, git.Fork], progress: Json) -> dict[str, dict[str, str]]:
        """For each tip, oldest first, the blobs by id of the records that it adds to its base."""
        keys = {tip: f"{tip} {forks[tip].base}" for tip in reversed(forks)}
        known = {key: progress["added"][key] for key in keys.values() if key in progress["added"]}
        if bases := {tip: forks[tip].base for tip, key in keys.items() if key not in known}:
            folders = [self.holder.path(folder) for folder in RECORD_FOLDERS.values()]
            seconds = self._seconds_left() * _SHARE_FOR_COMPARING
            for tip, files in git.added_files(self._top, bases, folders, timeout=seconds).items():
                known[keys[tip]] = {
                    uid: blob
                    for path, blob in files.items()
                    if posixpath.dirname(path) in folders and (uid := id_of(posixpath.basename(path)))
                }
        progress["added"] = known
        return {tip: known[key] for tip, key in keys.items() if key in known}

    def _lacking(self, added: dict[str, dict[str, str]]) -> dict[str, dict[str, str]]:
        """A squashed branch stays unmerged, though the default branch has its records, loose or packed."""
        default_tip = self.branches.default_tip
        missing = {uid for blobs in added.values() for uid in blobs}
        with closing(Objects(self._top, timeout=max(self._seconds_left(), 0.1))) as objects:
            for folder in RECORD_FOLDERS.values() if missing else ():
                missing -= {name[:-5] for name in objects.children(default_tip, self.holder.path(folder))}
            for packs in PACK_SUFFIXES if missing else ():
                for pack in objects.files(default_tip, self.holder.path(packs)).values():
                    missing -= {uid.decode("latin-1") for uid in _PACKED_ID.findall(objects.blob(pack.id))}
        return {tip: {uid: blobs[uid] for uid in blobs.keys() & missing} for tip, blobs in added.items()}

    def _read_statuses(self, lacking: dict[str, dict[str, str]], progress: Json) -> None:
        blobs = dict.fromkeys(blob for by_id in lacking.values() for blob in by_id.values())
        statuses = progress["statuses"] = {
            blob: status for blob, status in progress["statuses"].items() if blob in blobs
        }
        unread = [blob for blob in blobs if blob not in statuses]
        with suppress(GitTimeout):
            for start in range(0, len(unread), _BLOBS_AT_A_TIME):
                batch = unread[start : start + _BLOBS_AT_A_TIME]
                contents = git.read_blobs(self._top, batch, timeout=self._seconds_left())
                statuses |= {blob: _status(content) for blob, content in contents.items()}

    def _count(
        self, forks: dict[str, git.Fork], read: dict[str, dict[str, str]], statuses: dict[str, str]
    ) -> list[Stranded]:
        names = {tip: name for name, tip in reversed(self.branches.others.items())}
        counted: set[str] = set()
        stranded = []
        for tip in filter(read.__contains__, forks):
            own = [statuses[blob] for uid, blob in read[tip].items() if uid not in counted]
            counted.update(read[tip])
            if records := sum(status in OPEN for status in own):
                stranded.append(Stranded(names[tip], forks[tip].time, records, own.count("proposed")))
        return stranded[::-1]


def _status(content: bytes) -> str:
    """Empty for a record that has ended, and for a file that is no record."""
    try:
        fields = Fields(encoding.parse(encoding.decode(content)))
        ends = fields.time("valid_to")
        return "" if ends and ends <= times.now() else fields.choice("status", OPEN, "proposed")
    except Damaged:
        return ""
