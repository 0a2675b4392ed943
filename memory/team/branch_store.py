"""A branch's small store: what it adds, and all that those records need in order to be judged."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress

from memory.models import Anchor, Domain, Event, Record, Repository, Support
from memory.models.repository import uid_of
from memory.store.encoding import Damaged, Json
from memory.store.layout import RECORD_FOLDERS, Folder, Key
from memory.sync.load import stored_value
from memory.sync.tables import select
from memory.team.additions import as_file, values_of

_EVENT_FOLDERS = (Folder.EVENTS, Folder.VERIFICATIONS)


class BranchStore:
    """Where the default branch has a file too, its version counts: verdicts are published there."""

    def __init__(self, parent: Repository, on_branch: Mapping[Key, bytes], owned: Collection[str]) -> None:
        self.files: dict[Key, bytes] = {}
        self.paths: set[str] = set()  # Of the code that its records are anchored to.
        self._parent, self._on_branch = parent, on_branch
        self._events: dict[str, list[str]] = defaultdict(list)  # Those that the branch adds, by record.
        self._followers: dict[str, list[str]] = defaultdict(list)  # Its successors and evidence, likewise.
        uids = set(owned)
        for key, content in on_branch.items():
            if key.folder in _EVENT_FOLDERS and (record := values_of(key, content).get("record_id")):
                self._events[record].append(key.id)
                uids |= {record} if key.id in owned else set()
            elif key.folder in RECORD_FOLDERS.values():
                for target in _targets(values_of(key, content)):
                    self._followers[target].append(key.id)
        self._gather(uids | self._evidence_for(uids))

    def _gather(self, uids: set[str]) -> None:
        asked: set[str] = set()
        while uids:
            asked |= uids
            records = [values for uid in uids for values in self._take(uid, *RECORD_FOLDERS.values())]
            self._take_surroundings(uids)
            uids = {target for values in records for target in _targets(values)} | self._rivals(uids, records)
            uids -= asked

    def _evidence_for(self, uids: Collection[str]) -> set[str]:
        facts = select(Support, ["fact"], "decision", map(self._parent.key, uids))
        return {uid_of(key) for (key,) in facts} | {each for uid in uids for each in self._followers[uid]}

    def _rivals(self, uids: Collection[str], records: list[Json]) -> set[str]:
        """On the default branch: other successors of the same records, and domains of the same name."""
        slugs = [values["slug"] for values in records if "slug" in values]
        rows = [
            *select(Record, ["uid"], "supersedes", uids, repository=self._parent.pk),
            *select(Domain, ["uid"], "supersedes", uids, repository=self._parent.pk),
            *select(Domain, ["uid"], "slug", slugs, repository=self._parent.pk),
        ]
        return {uid for (uid,) in rows}

    def _take_surroundings(self, uids: Collection[str]) -> None:
        published = select(Event, ["uid"], "record_id", uids, repository=self._parent.pk)
        events = {uid for (uid,) in published} | {each for uid in uids for each in self._events[uid]}
        ties = [
            anchor
            for uid in events
            for event in self._take(uid, *_EVENT_FOLDERS)
            for anchor in event["details"].get("anchors", ())
        ]
        ties += [tie for uid in uids for file in self._take(uid, Folder.BINDINGS) for tie in file["bindings"]]
        wanted = {tie["entity_id"] for tie in ties}
        entities = [entity for uid in wanted for entity in self._take(uid, Folder.ENTITIES)]
        self.paths.update(each.get("file_path", "") for each in (*ties, *entities))
        self.paths.update(path for (path,) in select(Anchor, ["path"], "record", map(self._parent.key, uids)))

    def _take(self, uid: str, *folders: Folder) -> Iterator[Json]:
        """Add the object with this id from whichever of the folders has it, and give its values."""
        for key in (Key(folder, uid) for folder in folders):
            if (content := self.files.get(key) or self._content(key)) is not None:
                self.files[key] = content
                if values := values_of(key, content):
                    yield values

    def _content(self, key: Key) -> bytes | None:
        with suppress(Damaged):
            if (value := stored_value(self._parent, key)) is not None:
                return as_file(value)
        return self._on_branch.get(key)


def _targets(record: Json) -> list[str]:
    """The records that this one points to."""
    return list(
        filter(None, [record.get("supersedes"), record.get("parent_id"), *record.get("supports", ())])
    )
