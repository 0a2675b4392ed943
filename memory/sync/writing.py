"""The one way to change the store: lock it, catch up, stage files, write them, mirror them."""

import errno
import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

from django.db.models import Max
from ulid import ULID

from memory import limits, system
from memory.errors import Conflict, InvalidInput, SidegraphError, StoreUnavailable
from memory.graph.places import Place
from memory.models import Event, PendingChange, Repository
from memory.store import config, encoding, events, marker, schema, times, writer
from memory.store.encoding import Damaged, Json
from memory.store.events import Actor, EventType
from memory.store.layout import Folder, Key
from memory.sync import freshness, inbound
from memory.sync.load import checksum, stored_value
from memory.sync.scan import OURS, Scan

_READ_ONLY = (errno.EROFS, errno.EACCES, errno.EPERM)


class ChangePending(SidegraphError):
    """The change is safe in the outbox, and not in the files."""

    code = "pending"


class Change:
    """Files that will be written together."""

    def __init__(self, repository: Repository, by: Actor) -> None:
        self.repository = repository
        self.by = by
        self.config = config.load(repository.store_path)
        self.now = times.now()
        # The id and descriptor of each entity that this change creates, by identity.
        self.new_entities: dict[str, tuple[str, Place]] = {}
        self._new: dict[Key, Any] = {}
        self._replaced: dict[Key, Any] = {}
        self._last_event = ""

    def new_id(self) -> str:
        return str(ULID())

    def read(self, key: Key) -> Any:
        """An object as this change leaves it, unknown fields included; None if there is none."""
        if key in self._new or key in self._replaced:
            return (self._new | self._replaced)[key]
        try:
            value = stored_value(self.repository, key)
            if value is not None:
                schema.read(key, value)
        except Damaged as damage:
            raise Conflict(
                f"{key.path} is damaged: {damage}.", fix="Repair it, or restore it from git."
            ) from None
        return value

    def create(self, key: Key, value: Any) -> None:
        self._new[key] = value

    def replace(self, key: Key, value: Any) -> None:
        (self._new if key in self._new else self._replaced)[key] = value

    def amend(self, key: Key, **fields: Any) -> None:
        self.replace(key, self.read(key) | fields)

    def append(self, type: EventType, record_id: str, *, by: Actor | None = None, **details: Any) -> str:
        """Add an event, and return its id. It is by this change's actor, unless `by` says otherwise."""
        by = by or self.by
        rows = Event.objects.filter(repository=self.repository, record_id=record_id)
        uid = self._last_event = _later_than(
            max(self._last_event, rows.aggregate(last=Max("uid"))["last"] or "")
        )
        event = {
            "version": events.VERSION,
            "id": uid,
            "type": type.value,
            "record_id": record_id,
            "at": times.write(self.now),
            "by": {"name": by.name, "via": by.via, "person": by.is_person},
        }
        self.create(
            Key(Folder.EVENTS, uid), event | {name: value for name, value in details.items() if value}
        )
        return uid

    def files(self) -> dict[str, str]:
        """In landing order: what a record needs, the record, and then what it replaces."""
        order = list(Folder)
        staged = self._new | self._replaced
        keys = sorted(staged, key=lambda key: (_closes(key, self._replaced), order.index(key.folder)))
        return {key.path: _checked(key, staged[key]) for key in keys}


def _closes(key: Key, replaced: Collection[Key]) -> bool:
    return key in replaced and key.folder in (Folder.DECISIONS, Folder.FACTS, Folder.DOMAINS)


def _later_than(last: str) -> str:
    """Events apply in the order of their ids, so a slow clock must not put a new one before an old one."""
    uid = ULID()
    if str(uid) > last:
        return str(uid)
    try:
        return str(ULID.from_int((ULID.from_str(last).milliseconds + 1) << 80 | int(uid) & (2**80 - 1)))
    except ValueError:
        return str(uid)


def _checked(key: Key, value: Any) -> str:
    """Never write what we could not read back."""
    text = encoding.serialise(value)
    try:
        if len(text.encode()) > limits.RECORD_FILE_BYTES:
            raise Damaged("it would be larger than the limit of 1 MB")
        schema.read(key, value)
    except Damaged as damage:
        raise InvalidInput(f"Nothing was written, because in {key.path} {damage}.") from None
    return text


@contextmanager
def writing(
    repository: Repository, by: Actor, summary: str, *, about: Collection[str] = (), retry_key: str = ""
) -> Iterator[Change]:
    """All of the block's changes reach the files and the mirror, or none does.

    `about` names the records whose files must be read afresh, even if they were edited in place. Where the
    store is read-only, the change goes to the outbox and ChangePending is raised; a retry, known by its
    `retry_key` or else its summary, is kept once.
    """
    marker.check(repository.store_path)
    with system.locked(repository.store_path):
        freshness.catch_up(repository, records=about)
        change = Change(repository, by)
        yield change
        files = change.files()
        try:
            write_files(repository, files)
        except OSError as error:
            if error.errno not in _READ_ONLY:
                raise StoreUnavailable(
                    f"The store could not be written: {error.strerror}.",
                    fix="Remove the cause, and try again.",
                ) from None
            subject = checksum((retry_key or summary).encode())
            queued = [
                {"path": path, "text": text, "before": state_of(repository, path)}
                for path, text in files.items()
            ]
            pending = PendingChange.queue(
                repository, subject=subject, summary=summary, author=by.name, files=queued
            )
            raise ChangePending(
                f"The store is read-only, so this is not done: it waits as pending change {pending.pk}.",
                fix="Run `sidegraph sync` once the store can be written.",
            ) from None


def state_of(repository: Repository, path: str) -> str:
    """A checksum of the object at a loose file's path, whether it is loose or packed."""
    folder, _, name = path.partition("/")
    try:
        return text_state(encoding.serialise(stored_value(repository, Key(Folder(folder), name[:-5]))))
    except Damaged as damage:
        return str(damage)


def text_state(text: str) -> str:
    return checksum(text.encode())


def write_files(repository: Repository, files: dict[str, str]) -> None:
    """Write, then mirror just these files. The caller holds the lock, and has caught up. Raises OSError."""
    if not files:
        return
    store = repository.store_path
    if not (os.path.lexists(store / "format") and os.path.lexists(store / ".gitignore")):
        marker.create(store)
    marks: Json = repository.store_marks
    undisturbed = [
        folder
        for folder in {path.partition("/")[0] for path in files}
        if marks.get(folder, system.MISSING).removeprefix(OURS) == system.stamp(store / folder)
    ]
    writer.write(store, files)
    written = Scan()
    written.stamps = {path: system.stamp(store / path) for path in files}
    written.folders = {folder: OURS + system.stamp(store / folder) for folder in undisturbed}
    inbound.absorb(repository, written)
