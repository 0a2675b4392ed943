"""Finding a commit that has the code which an anchor was written about."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memory.git import history
from memory.graph.files import folder_of
from memory.graph.follow import evidence as rules
from memory.graph.follow.evidence import likeness
from memory.graph.follow.imprints import Imprint, text_hash
from memory.graph.follow.names import file_name
from memory.graph.follow.snapshots import Code, Committed, Snapshot
from memory.graph.follow.timeline import Timeline
from memory.graph.places import Origin, Place, State

PACK_FOLDERS = ("shards", "archive")  # Where the peer keeps many records to a file, one to a line.
_RECORD_ID = re.compile(r'"(?:domain_)?id": ?"([^"]+)"')


class Start(NamedTuple):
    code: Code  # Where to follow from.
    captured: Code | None  # The very code that was captured, if any commit has it.


class Starts:
    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline
        self._added: dict[str, dict[str, str]] = {}
        self._packed: dict[str, dict[str, str]] = {}

    def of(self, origin: Origin, imprint: Imprint | None) -> Start | None:
        return self._checked(origin, imprint) if imprint else self._trusted(origin)

    def commits(self, origin: Origin) -> Iterator[Committed]:
        """The capture commit, then the one that added the record."""
        if captured := self.timeline.find(origin.commit):
            yield captured
        added = self._record_commit(origin)
        if added and added not in self.timeline.shallow:
            yield self.timeline.at(added)

    def _checked(self, origin: Origin, imprint: Imprint) -> Start | None:
        """The code may have been uncommitted at the time, or rebased since: the fingerprint tells."""
        nearest, best = None, rules.RELATED
        for snapshot in self._commits_to_check(origin):
            if code := snapshot.code(origin.place):
                if is_captured(code, imprint):
                    return Start(code, code)
                if (alike := likeness(imprint.code, code.fingerprint)) >= best:
                    nearest, best = code, alike
        return Start(nearest, None) if nearest else None

    def _commits_to_check(self, origin: Origin) -> Iterator[Snapshot]:
        if captured := self.timeline.find(origin.commit):
            yield captured
        if added := self._record_commit(origin):
            yield self.timeline.at(added)
        if captured and (following := self._next_change(captured, origin.place.path)):
            yield following

    def _trusted(self, origin: Origin) -> Start | None:
        first = None
        for snapshot in self.commits(origin):
            first = first or snapshot
            if found := meanings(snapshot, origin.place):
                return Start(found[0], found[0]) if len(found) == 1 else None
        # The peer rewrites the path when a file moves. The code is then one step back from where it appears.
        following = first and self._next_change(first, origin.place.path)
        if not first or not following or len(found := meanings(following, origin.place)) != 1:
            return None
        verdict = self.timeline.moves(following, first).verdict(found[0].place)
        return Start(found[0], first.code(verdict.place) if verdict.state == State.MOVED else None)

    def _next_change(self, start: Snapshot, path: str) -> Snapshot | None:
        timeline = self.timeline
        if start.commit == timeline.head or not is_inside(path):
            return None
        commits = timeline.remember(
            ["next change", start.commit, path],
            lambda: history.commits_touching(timeline.root, start.commit, timeline.head, [path])[-1:],
        )
        return timeline.at(commits[0]) if commits else None

    def _record_commit(self, origin: Origin) -> str:
        timeline = self.timeline
        if not is_inside(origin.record_file) or not timeline.head:
            return ""
        # One log serves all the records of a kind, however they are sharded.
        folder = "/".join(origin.record_file.split("/")[:-1][:2]) or origin.record_file
        if folder not in self._added:
            added = timeline.remember(
                ["additions", folder], lambda: history.additions(timeline.root, timeline.head, folder)
            )
            self._added[folder] = {file: commit for commit, files in added.items() for file in files}
        return self._added[folder].get(origin.record_file) or self._pack_commit(origin.record_file)

    def _pack_commit(self, record_file: str) -> str:
        """For a record that was packed before its own file was ever committed."""
        timeline, store = self.timeline, folder_of(folder_of(record_file))
        if store not in self._packed:
            packs = [f"{store}/{folder}".lstrip("/") for folder in PACK_FOLDERS]
            self._packed[store] = {}
            if any(timeline.objects.entry(timeline.head, pack) for pack in packs):
                self._packed[store] = timeline.remember(
                    ["packed", store],
                    lambda: history.first_mentions(timeline.root, timeline.head, packs, _RECORD_ID),
                )
        return self._packed[store].get(file_name(record_file).removesuffix(".json"), "")


def meanings(snapshot: Snapshot, place: Place) -> list[Code]:
    """What a place can mean, whose name may lack its class."""
    if code := snapshot.code(place):
        return [code]
    symbols = snapshot.outline(place.path).find(place.name) if place.name else []
    return [Code(snapshot, Place(place.path, symbol.name), symbol) for symbol in symbols]


def is_captured(code: Code, imprint: Imprint) -> bool:
    if code.blob == imprint.blob or (code.place.name and text_hash(code) == imprint.text):
        return True
    return likeness(imprint.code, code.fingerprint) == rules.EXACT


def is_inside(path: str) -> bool:
    """Whether git can be asked about this path."""
    return "\0" not in path and not {"", ".", ".."}.intersection(path.split("/"))
