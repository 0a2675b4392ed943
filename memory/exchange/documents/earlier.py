"""What earlier imports left in the store."""

import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from memory.actions.deriving import SOURCE
from memory.models import Event, Record, Repository
from memory.recall import records
from memory.store.encoding import Json
from memory.store.events import EventType
from memory.store.standing import ancestors_of


@dataclass
class Imported:
    """The last record that was made from a document."""

    record: Record
    document: Json  # The `digest` and `status` that it had then. Empty if the peer imported it.
    head: Record  # That record, or what has taken its place since.
    rivals: list[Record]  # Other open records of the document, from other branches.

    @property
    def path(self) -> str:
        return self.record.source


class Earlier:
    def __init__(self, repository: Repository) -> None:
        self._root = repository.root_path
        self.records: dict[str, Record] = {row.uid: row for row in records.rows(repository).order_by("key")}
        self._links = {uid: row.supersedes for uid, row in self.records.items() if row.supersedes}
        self.successors: dict[str, list[Record]] = defaultdict(list)
        for new, old in self._links.items():
            self.successors[old].append(self.records[new])
        self._documents: dict[str, Json] = {}
        self._order: dict[str, str] = {}
        self.requests: dict[str, list[Json]] = defaultdict(list)
        captured = set()
        types = (EventType.CAPTURED, EventType.RETIRED, EventType.REQUESTED)
        events = Event.objects.filter(repository=repository, type__in=types)
        for uid, type, record_id, details in sorted(
            events.values_list("uid", "type", "record_id", "details")
        ):
            if type == EventType.CAPTURED:
                captured.add(record_id)
                self._order[record_id] = uid
            if type == EventType.REQUESTED:
                self.requests[record_id].append(details.get("document", {}))
            elif "digest" in details.get("document", ()):
                self._documents[record_id] = details["document"]
        self.by_path: dict[str, list[Record]] = defaultdict(list)
        for uid, row in self.records.items():
            is_from_document = row.type == "decision" and row.provenance.get("source") == SOURCE
            if is_from_document and (uid in self._documents or uid not in captured):
                self.by_path[row.source].append(row)

    def of(self, path: str, digest: str = "") -> Imported | None:
        rows = self.by_path.get(path, [])
        replaced = {old for row in rows for old in ancestors_of(row.uid, self._links)}
        latest = [row for row in rows if row.uid not in replaced] or rows
        if not latest:
            return None
        # A record that was ended by an import has no successor, and may have been followed by another.
        is_any_open = any(row.is_open for row in latest)
        record = max(
            latest,
            key=lambda row: (
                row.is_open,
                is_any_open and self._documents.get(row.uid, {}).get("digest") == digest,
                self._order.get(row.uid, ""),
            ),
        )
        rivals = [row for row in latest if row.is_open and row is not record]
        return Imported(record, self._documents.get(record.uid, {}), self._head(record), rivals)

    def _head(self, record: Record) -> Record:
        seen = {record.uid}
        while not record.is_open:
            # Another document's record replaces the decision, and is no later version of this one.
            heirs = [
                row
                for row in self.successors.get(record.uid, ())
                if row.uid not in seen and row.uid not in self._documents and row.status != "rejected"
            ]
            if not heirs:
                break
            record = heirs[-1]
            seen.add(record.uid)
        return record

    def lineage(self, record: Record) -> list[Record]:
        uids = (record.uid, *ancestors_of(record.uid, self._links))
        return [self.records[uid] for uid in uids if uid in self.records]

    def is_guarded(self, record: Record) -> bool:
        return any(row.guarded for row in self.lineage(record))

    def without_document(self, paths: Iterable[str]) -> list[Imported]:
        """Those whose file is gone, and whose record no renamed document has carried on."""
        gone = (
            path
            for path in sorted(self.by_path.keys() - set(paths))
            if not os.path.lexists(self._root / path)
        )
        return [
            found
            for found in filter(None, map(self.of, gone))
            if not any(
                row.title == found.record.title and row.uid in self._documents
                for row in self.successors.get(found.record.uid, ())
            )
        ]
