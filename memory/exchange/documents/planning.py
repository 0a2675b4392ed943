"""What must be written for the store to say what the documents say. Nothing is written here."""

import os
from itertools import count

from memory.actions.deriving import Derived, Ending
from memory.exchange.documents import links
from memory.exchange.documents.earlier import Earlier, Imported
from memory.exchange.documents.entries import Entry, Settings, midnight
from memory.exchange.documents.statuses import ENDED
from memory.models import Record, Repository
from memory.store import names
from memory.store.layout import Folder, Key
from memory.store.schema import TEXTS
from memory.store.standing import Trust

_REVIEWED = "A person reviewed {}, so this is a proposal until a person accepts it."


class Plan:
    def __init__(
        self, repository: Repository, entries: list[Entry], earlier: Earlier, settings: Settings
    ) -> None:
        self._store, self._earlier, self._settings = repository.store_path, earlier, settings
        self._entries = {entry.path: entry for entry in entries}
        self.new: dict[str, Derived] = {}
        self.endings: dict[str, Ending] = {}
        titles = {path: rows[-1].title for path, rows in earlier.by_path.items()}
        for entry in entries:
            titles.pop(entry.earlier.path if entry.earlier else "", None)
        titles |= {entry.path: entry.contents.title for entry in entries}
        self._successors = links.successions((entry.document for entry in entries), links.Directory(titles))
        for old, new in self._successors.items():
            if old in self._entries and self._is_decided(new) and self._entries[old].status != "rejected":
                self._entries[old].status = "superseded"
        for entry in entries:
            self._decide(entry)
        for old, new in self._successors.items():
            self._link(old, new)
        for entry in entries:
            self._link_as_exported(entry)
        self._replaced = {each.supersedes for each in self.new.values()}

    def is_named_by_successor(self, uid: str) -> bool:
        return uid in self._replaced or bool(self._earlier.successors.get(uid))

    def _is_decided(self, path: str) -> bool:
        """Whether a document's word that it replaces another ends that one."""
        entry = self._entries.get(path)
        return bool(entry and entry.document.status != "proposed" and not self._settings.proposes(path))

    def _decide(self, entry: Entry) -> None:
        before = entry.earlier or self._origin_of_export(entry)
        if not before:
            self._add(entry)
            return
        head, is_guarded = before.head, self._earlier.is_guarded(before.head)
        is_reworded = before.document.get("digest") != entry.digest
        has_new_status = before.document.get("status") != entry.document.status
        if not is_reworded and (
            head.status == entry.status or (not has_new_status and entry.status == entry.document.status)
        ):
            pass
        elif entry.status in ENDED and (is_guarded or not (is_reworded or entry.status == "rejected")):
            self._end(head, entry.status, entry)
        else:
            self._replace(entry, before, is_guarded=is_guarded)
        for rival in before.rivals if not entry.is_left else ():
            self._end(rival, "superseded", entry, entry.new.id if entry.new else head.uid)

    def _origin_of_export(self, entry: Entry) -> Imported | None:
        """An exported ADR that has come home is its record's, and nothing in the file overrules that."""
        exported = entry.document.exported
        record = self._earlier.records.get(exported.id) if exported else None
        if record is None or record.type != "decision":
            return None
        fields = entry.contents.fields
        is_same = all(getattr(record, name).split() == (fields[name] or "").split() for name in TEXTS)
        entry.status = entry.document.status if is_same else "proposed"
        entry.earlier = Imported(record, entry.stamp if is_same else {}, record, [])
        if not is_same:
            entry.note(f"It differs from {record.uid}, from which it was exported.")
        return entry.earlier

    def _add(self, entry: Entry) -> Derived | None:
        if self._settings.limit is not None and len(self.new) >= self._settings.limit:
            entry.is_left = True
            return None
        document, exported = entry.document, entry.document.exported
        status = (
            "proposed" if self._settings.proposes(entry.path) and entry.status == "accepted" else entry.status
        )
        new = Derived(
            self._free_id(entry, status), entry.path, entry.contents, status, entry.valid_from, entry.stamp
        )
        new.is_external = bool(exported) or document.is_outside
        if exported:
            new.valid_to = exported.valid_to
        elif status in ENDED and document.ended and len(document.ended.readings) == 1:
            new.valid_to = midnight(document.ended.readings[0])
        entry.new = self.new[new.id] = new
        return new

    def _free_id(self, entry: Entry, status: str) -> str:
        """The id that another clone gives it too. A document that returns to an old wording gets the next."""
        exported = entry.document.exported
        was_in_force = status not in ("proposed", "rejected")
        for attempt in count(-1 if exported else 0):
            uid = names.id_from(entry.path, entry.digest, was_in_force, attempt)
            uid = exported.id if exported and attempt < 0 else uid
            is_taken = uid in self._earlier.records or uid in self.new
            if not is_taken and not os.path.lexists(self._store / Key(Folder.DECISIONS, uid).path):
                break
        return uid

    def _replace(self, entry: Entry, before: Imported, *, is_guarded: bool) -> None:
        if not (new := self._add(entry)):
            return
        head = before.head
        heirs = [row for row in self._earlier.successors.get(head.uid, ()) if row.status != "rejected"]
        if head.status == "superseded" and heirs:
            # Rewording a decision that another has replaced does not bring it back.
            new.status = "proposed" if new.status == "accepted" else new.status
            return
        new.supersedes = head.uid
        if is_guarded and new.status == "accepted":
            new.status = "proposed"
            entry.note(_REVIEWED.format(head.uid))
        if new.status != "proposed" or (
            entry.document.status == "proposed" and not (is_guarded or new.is_external)
        ):
            # With it go the earlier versions that a proposal had left in force.
            for record in self._earlier.lineage(head):
                if record is head or (new.status != "proposed" and record.source == head.source):
                    self._end(record, "superseded", entry, new.id)
        elif head.status == "proposed" and head is before.record and before.document and not head.guarded:
            self._end(head, "superseded", entry, new.id, is_guarded=False)
        for record in self._earlier.lineage(head)[1:] if new.status == "accepted" else ():
            self._end(record, "superseded", entry, new.id)

    def _end(
        self,
        record: Record,
        status: str,
        entry: Entry,
        successor: str = "",
        *,
        is_guarded: bool | None = None,
    ) -> None:
        is_request = self._earlier.is_guarded(record) if is_guarded is None else is_guarded
        stamp = entry.stamp if entry.earlier and entry.earlier.record is record else {"by": entry.path}
        if not record.is_open or record.uid in self.endings:
            return
        if is_request and record.status == "proposed":
            # The proposal goes, and what it would have replaced is asked about.
            for elder in self._earlier.lineage(record)[1:]:
                self._end(elder, status, entry, successor)
            is_request = False
        if is_request:
            entry.note(f"A person reviewed {record.uid}, so it stays in force until a person retires it.")
            if stamp in self._earlier.requests.get(record.uid, ()):
                return
        ended = entry.document.ended
        at = midnight(ended.readings[0]) if ended and len(ended.readings) == 1 else entry.valid_from
        reason = f"By {entry.path}, it is {status}."
        self.endings[record.uid] = Ending(record, status, at, reason, stamp, successor, is_request)
        entry.is_changed = True

    def _current(self, path: str) -> Derived | Record | None:
        entry = self._entries.get(path)
        before = entry.earlier if entry else self._earlier.of(path)
        return entry.new if entry and entry.new else before.head if before else None

    def _link(self, old_path: str, new_path: str) -> None:
        old, new = self._current(old_path), self._current(new_path)
        if old is None or new is None:
            return
        old_id, new_id = (each.id if isinstance(each, Derived) else each.uid for each in (old, new))
        if isinstance(new, Derived) and not new.supersedes and self._may_name(new, old):
            new.supersedes = old_id
        if isinstance(old, Derived):
            old.successor = new_id
            if old.status == "superseded":
                old.valid_to = old.valid_to or new.valid_from
            return
        is_linked = isinstance(new, Derived) and new.supersedes == old_id
        if isinstance(new, Derived) and is_linked and old.is_open and self._needs_person(new, old):
            # Accepting the successor is then the one verdict that is needed.
            new.status = "proposed"
            self._entries[new_path].note(_REVIEWED.format(old_id))
            self.endings.pop(old_id, None)
        elif (
            any(row.uid == new_id and row.is_open for row in self._earlier.successors.get(old_id, ()))
            and old.guarded
        ):
            self.endings.pop(old_id, None)
            if old_path in self._entries:
                self._entries[old_path].is_changed = False
        elif old_id in self.endings:
            self.endings[old_id].successor = new_id
            self.endings[old_id].at = max(self.endings[old_id].at, new.valid_from)
        elif self._is_decided(new_path) and old_path not in self._entries:
            self._end(old, "superseded", self._entries[new_path], new_id)

    def _may_name(self, new: Derived, old: Derived | Record) -> bool:
        """A link from a record that was ever in force ends the whole line before it."""
        first = old.supersedes if isinstance(old, Derived) else old.uid
        elder = self._earlier.records.get(first)
        if isinstance(old, Record) and any(row.is_open for row in self._earlier.successors.get(first, ())):
            return False
        if elder and any(row.is_open and row.guarded for row in self._earlier.lineage(elder)):
            return isinstance(old, Record) and new.status not in ENDED
        return True

    def _needs_person(self, new: Derived, old: Record) -> bool:
        return self._earlier.is_guarded(old) or (new.is_external and old.trust != Trust.EXTERNAL)

    def _link_as_exported(self, entry: Entry) -> None:
        new, exported = entry.new, entry.document.exported
        if not (new and exported and exported.supersedes) or new.supersedes:
            return
        old = self._earlier.records.get(exported.supersedes)
        if old and old.type == "decision":
            if any(row.is_open and self._needs_person(new, row) for row in self._earlier.lineage(old)):
                if new.status in ENDED:
                    return
                new.status = "proposed"
                entry.note(f"It would replace {old.uid}, so it is a proposal until a person accepts it.")
            new.supersedes = old.uid
            if new.status == "accepted":
                self._end(old, "superseded", entry, new.id)
        elif exported.supersedes in self.new:
            line = exported.supersedes
            while line in self.new and line != new.id:
                line = self.new[line].supersedes
            new.supersedes = exported.supersedes if line != new.id else ""
