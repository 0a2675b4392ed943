"""The one way to change the store: lock it, catch up, stage files, write them, mirror them."""

import errno
import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from django.db.models import Max
from ulid import ULID

from memory import limits, system
from memory.errors import Conflict, InvalidInput, NotAllowed, NotFound, SidegraphError, StoreUnavailable
from memory.graph.places import Place
from memory.models import Event, PendingChange, Repository
from memory.store import config, encoding, events, landing, marker, schema, times, writer
from memory.store.encoding import Damaged, Json
from memory.store.events import Actor, EventType
from memory.store.layout import Folder, Key
from memory.sync import freshness, inbound, outgoing
from memory.sync.load import checksum, stored_value
from memory.sync.scan import OURS, Scan
from memory.sync.signals import changed
from memory.sync.staged import ABSENT, StagedFile, record_ids, state_of

_READ_ONLY = (errno.EROFS, errno.EACCES, errno.EPERM)
_collected: ContextVar[list[PendingChange] | None] = ContextVar("collected", default=None)


class ChangePending(SidegraphError):
    """The change is safe in the outbox, and not in the files."""

    code = "pending"

    def __init__(self, cause: str, *, fix: str = "", change: PendingChange) -> None:
        super().__init__(cause, fix=fix)
        self.change, self.number = change, change.pk


class Change:
    """Files that will be written together."""

    def __init__(self, repository: Repository, by: Actor, *, earlier_ids: Sequence[str] = ()) -> None:
        self.repository = repository
        self.by = by
        self.config = config.load(repository.store_path)
        self.now = times.now()
        # The id and descriptor of each entity that this change creates, by identity.
        self.new_entities: dict[str, tuple[str, Place]] = {}
        self.new_ids: list[str] = []
        self._earlier_ids = iter(earlier_ids)
        self._new: dict[Key, Any] = {}
        self._replaced: dict[Key, Any] = {}
        self._last_event = ""

    def new_id(self) -> str:
        self.new_ids.append(next(self._earlier_ids, "") or str(ULID()))
        return self.new_ids[-1]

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
        uid = self._last_event = later_than(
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


def later_than(last: str) -> str:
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
    store is read-only or hosted, the change goes to the outbox and ChangePending is raised; a retry, known
    by its `retry_key` or else its summary, is kept once.
    """
    marker.check(repository.store_path)
    way = _to_the_remote if repository.is_hosted else _to_the_files
    with way(repository, by, summary, about, retry_key or summary) as change:
        yield change


@contextmanager
def collecting() -> Iterator[list[PendingChange]]:
    """Let actions on a hosted repository return their results. The caller must show these as pending."""
    changes: list[PendingChange] = []
    token = _collected.set(changes)
    try:
        yield changes
    finally:
        _collected.reset(token)


@contextmanager
def _to_the_files(
    repository: Repository, by: Actor, summary: str, about: Collection[str], retry_key: str
) -> Iterator[Change]:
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
            pending = PendingChange.queue(
                repository,
                subject=checksum(retry_key.encode()),
                summary=summary,
                author=by.name,
                files=[file._asdict() for file in _staged(repository, files)],
            )
            _tell(change, summary, files, is_pending=True)
            raise ChangePending(
                f"The store is read-only, so this is not done: it waits as pending change {pending.pk}.",
                fix="Run `sidegraph sync` once the store can be written.",
                change=pending,
            ) from None
    if files:
        _tell(change, summary, files, is_pending=False)


@contextmanager
def _to_the_remote(
    repository: Repository, by: Actor, summary: str, about: Collection[str], retry_key: str
) -> Iterator[Change]:
    subject = outgoing.subject_of(retry_key, about)
    with system.locked(repository.store_path):
        freshness.catch_up(repository, records=about)
        change = Change(repository, by, earlier_ids=outgoing.ids_of_earlier_try(repository, subject))
        try:
            yield change
        except NotFound:
            creating = outgoing.in_flight_for(repository, about)
            if creating and not set(about).isdisjoint(creating.new_ids):
                raise outgoing.InFlight(creating) from None
            raise
        files = change.files()
        staged = _staged(repository, files)
        if not outgoing.is_worth_queueing(repository, staged):
            return
        pending, is_new = outgoing.queue(
            repository, by, staged, summary=summary, subject=subject, new_ids=change.new_ids
        )
    if is_new:
        _tell(change, summary, files, is_pending=True)
    outgoing.announce(repository)
    if (collected := _collected.get()) is None:
        raise ChangePending(pending_note(pending), change=pending)
    collected.append(pending)


def require_checkout(repository: Repository, verb: str) -> None:
    """For what rewrites packs or removes files, which the outbox cannot carry."""
    if repository.is_hosted:
        raise NotAllowed(
            f"The team site cannot {verb} a store.",
            fix=f"Run `sidegraph {verb}` in your own clone, and push.",
        )


def pending_note(change: PendingChange) -> str:
    """What to tell the author of a change to a hosted repository."""
    when = f"the branch {change.branch} is merged" if change.awaits_merge else "it reaches the default branch"
    return f"This is pending, as change {change.pk}: it takes effect when {when}."


def _tell(change: Change, summary: str, files: dict[str, str], *, is_pending: bool) -> None:
    about = record_ids(StagedFile(path, text, "") for path, text in files.items())
    changed.send(
        None, repository=change.repository, by=change.by, summary=summary, about=about, is_pending=is_pending
    )


def _staged(repository: Repository, files: dict[str, str]) -> list[StagedFile]:
    return [StagedFile(path, text, state_of(repository, path)) for path, text in files.items()]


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
    sealed = writer.write_steps(
        store, landing.steps(files, lambda path: state_of(repository, path) == ABSENT)
    )
    written = Scan()
    written.stamps = {path: system.stamp(store / path) for path in files}
    written.folders = {folder: OURS + system.stamp(store / folder) for folder in undisturbed}
    # These the next read need not even count.
    written.folders |= {
        folder: after for folder, (before, after) in sealed.items() if marks.get(folder) == before
    }
    inbound.absorb(repository, written)
