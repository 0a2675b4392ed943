"""Blanking a secret that reached a record: the one change that rewrites what the store holds."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from memory import limits, system
from memory.actions import traces
from memory.errors import Conflict, InvalidInput, NotFound, StoreUnavailable
from memory.models import Binding, Domain, Entity, Event, Initiative, PackedCopy, Record, Repository
from memory.models.records import Ratifiable
from memory.models.repository import uid_of
from memory.recall import records
from memory.store import blanking, encoding, handoffs, names, schema, snapshots, standing, writer
from memory.store.encoding import Damaged, Json
from memory.store.events import Actor, EventType, Happening
from memory.store.layout import RECORD_FOLDERS, Folder, Key
from memory.store.packs import Copy, line_of
from memory.store.secrets import BLANK, redacted
from memory.sync import database_snapshots, derive, freshness
from memory.sync.writing import Change, require_checkout, writing

# What a rule finds is also blanked where it has no label, unless it could be an ordinary word.
_SHORTEST_UNLABELLED = 8


@dataclass
class Redaction:
    record_id: str
    fields: list[str] = field(default_factory=list)  # As PATH#field. Empty if it was done before.
    unmatched: int = 0  # How many of the given secrets it did not hold.
    needs_review: bool = False
    elsewhere: list[str] = field(default_factory=list)  # What else on this machine holds the secret.


class _Held(NamedTuple):
    """One copy of one of the record's objects."""

    key: Key
    value: Any
    packed: Copy | None = None


def redact(repository: Repository, uid: str, *, by: Actor, secrets: Collection[str] = ()) -> Redaction:
    """Blank `secrets`, and whatever the rules recognise, in all that belongs to a record. Safe to retry."""
    if any(len(secret) < blanking.SHORTEST_SECRET for secret in secrets):
        raise InvalidInput(
            f"A secret has at least {blanking.SHORTEST_SECRET} characters.", fix="Give the whole of it."
        )
    require_checkout(repository, "redact")
    _require_writable(repository)
    with system.locked(repository.store_path):
        freshness.catch_up(repository, everything=True)
        keys = _belongings(repository, uid)
        uid, held = keys[0].id, list(_copies(repository, keys))
        before = _reviewable(repository, uid)
        recognised = _with_slugs(filter(_is_distinctive, _recognised(held)))
        known = recognised | _with_slugs(secrets)
        result = _blank(repository, uid, held, known, by)
        redactions = Event.objects.filter(repository=repository, record_id=uid, type=EventType.REDACTED)
        if not redactions.exists():
            raise _nothing_found(uid, secrets)
        if result.fields and before:
            own = [each.value for each in held if each.key == keys[0]]
            is_by_rule = _without(own, known) == _without(own, recognised)
            result.needs_review = not _carry_reviews(repository, before, by, is_by_rule=is_by_rule)
        texts = list(blanking.texts_of([each.value for each in held]))
        result.unmatched = sum(not any(secret in text for text in texts) for secret in secrets)
        result.fields += _blank_handoffs(repository, known)
        snapshots.blank(repository.project, set(keys), lambda value: _without(value, known))
        result.elsewhere = traces.erase(repository, known) + database_snapshots.holding(known)
    return result


def _require_writable(repository: Repository) -> None:
    """A pending redaction would look like progress, with the secret still in place."""
    try:
        writer.check_writable(repository.store_path)
    except OSError as error:
        raise StoreUnavailable(
            f"{error.filename} is read-only, so nothing was blanked.", fix="Make it writable, and try again."
        ) from None


def _reviewable(repository: Repository, uid: str) -> Ratifiable | None:
    key = repository.key(uid)
    return Domain.objects.filter(pk=key).first() or Record.objects.filter(pk=key).first()


def _belongings(repository: Repository, typed: str) -> list[Key]:
    """The object with this id, and then its bindings, entities, initiatives and events."""
    spellings = [encoding.storable(spelling) for spelling in (typed.strip(), typed.strip().upper())]
    rows = {Folder.DOMAINS: Domain, Folder.ENTITIES: Entity, Folder.INITIATIVES: Initiative}
    found = [
        Key(folder, uid)
        for folder, model in rows.items()
        for uid in model.objects.filter(pk__in=map(repository.key, spellings)).values_list("uid", flat=True)
    ]
    event = Event.objects.filter(pk__in=map(repository.key, spellings)).first()
    if not found:
        record = records.get(repository, event.record_id if event else typed)
        found = [Key(RECORD_FOLDERS[record.type], record.uid)]
    uid = found[0].id
    bindings = Binding.objects.filter(record_id=repository.key(uid))
    entities = dict(bindings.values_list("entity_id", "entity__canonical_name"))
    initiatives = Initiative.objects.filter(repository=repository).values_list("uid", "name")
    events = Event.objects.filter(repository=repository, record_id=uid).values_list("uid", "type")
    return [
        found[0],
        Key(Folder.BINDINGS, uid),
        *(Key(Folder.ENTITIES, uid_of(entity)) for entity in sorted(entities)),
        *(
            Key(Folder.INITIATIVES, id)
            for id, name in initiatives
            if f"initiative:{name}" in entities.values()
        ),
        *(
            Key(Folder.VERIFICATIONS if type == EventType.VERIFIED else Folder.EVENTS, id)
            for id, type in events
        ),
    ]


def _nothing_found(uid: str, secrets: Collection[str]) -> NotFound:
    if secrets:
        return NotFound(f"{uid} does not hold that text.", fix="Give it exactly, in its letter case.")
    return NotFound(
        f"No rule recognises a secret in {uid}.",
        fix=f"Name it: `sidegraph redact {uid} --text -` asks for it.",
    )


def _copies(repository: Repository, keys: list[Key]) -> Iterator[_Held]:
    for key in keys:
        try:
            if (file := repository.store_path / key.path).exists():
                yield _Held(key, encoding.parse(encoding.read_text(file)))
            for row in PackedCopy.objects.filter(repository=repository, subject=key.path):
                copy = Copy(row.pack, row.line)
                yield _Held(key, copy.open()[1], copy)
        except Damaged as damage:
            raise Conflict(f"{key.path} is damaged: {damage}.", fix="Try `sidegraph doctor --fix`.") from None


def _recognised(held: list[_Held]) -> set[str]:
    texts = (text for each in held for text in blanking.texts_of(each.value))
    return {span for text in texts for span in blanking.blanked_spans(text, redacted(text)) or ()}


def _is_distinctive(text: str) -> bool:
    return len(text) >= _SHORTEST_UNLABELLED and not text.isalpha() and text != BLANK


def _with_slugs(secrets: Iterable[str]) -> set[str]:
    """A tag is stored as a slug."""
    return {
        text for secret in secrets for text in (secret, *filter(_is_distinctive, [names.slug_of(secret)]))
    }


def _without(value: Any, secrets: Collection[str]) -> Any:
    return blanking.with_texts(value, lambda text: redacted(blanking.blank(text, secrets)))


def _blank(repository: Repository, uid: str, held: list[_Held], secrets: set[str], by: Actor) -> Redaction:
    pairs = [(each, _without(each.value, secrets)) for each in held]
    changed = [(each, value) for each, value in pairs if value != each.value]
    fields = {
        f"{each.key.path}#{name.strip().lower()}"
        for each, value in changed
        for name in _changed_fields(each.value, value)
    }
    if not fields:
        return Redaction(uid)
    packs = _rewritten_packs(repository, changed)
    with writing(repository, by, f"Redact {uid}") as change:
        change.append(EventType.REDACTED, uid, blanked=sorted(fields))
        for each, value in changed:
            if not each.packed:
                change.replace(each.key, value)
    writer.write(repository.store_path, packs)
    freshness.catch_up(repository)
    return Redaction(uid, sorted(fields))


def _changed_fields(before: Any, after: Any) -> list[str]:
    """A bindings file is a list of objects."""
    pairs = zip(before, after, strict=True) if isinstance(before, list) else [(before, after)]
    return [name for old, new in pairs for name in new if new[name] != old[name]]


def _blank_handoffs(repository: Repository, secrets: Collection[str]) -> list[str]:
    """They belong to no record, so no other redaction would reach them."""
    files = handoffs.blanked(repository.store_path, secrets)
    writer.write(repository.store_path, files)
    return [f"{path}#text" for path in files]


def _rewritten_packs(repository: Repository, changed: list[tuple[_Held, Json]]) -> dict[str, str]:
    """Only the lines that hold the secret change."""
    texts: dict[str, str] = {}
    for (key, _, copy), value in changed:
        if copy is None:
            continue
        try:
            schema.read(key, value)
            if copy.path not in texts:
                content = encoding.read_bytes(repository.store_path / copy.path, limits.PACK_FILE_BYTES)
                texts[copy.path] = encoding.decode(content)
        except Damaged as damage:
            raise Conflict(f"Nothing was blanked, because in {copy.path} {damage}.") from None
        whole = encoding.parse(copy.line) | ({"body": value} if copy.in_shard else value)
        texts[copy.path] = texts[copy.path].replace(copy.line, line_of(whole, in_shard=copy.in_shard))
    return texts


def _carry_reviews(repository: Repository, before: Ratifiable, by: Actor, *, is_by_rule: bool) -> bool:
    """Renew each acceptance of the old text for the new one. False if a person's could not be.

    A reviewer never sees what a rule recognises, so blanking that changes nothing that they vouched for.
    Blanking other words can change the meaning, so only a person can vouch for the result.
    """
    after = _reviewable(repository, before.uid)
    if after is None or after.digest == before.digest or before.edited:
        return True
    last = standing.last_reviews(derive.events_of(repository, [before.uid]).get(before.uid, []))
    accepts = [review for review in last if review.details["verdict"] == "accept"]
    # None has this very digest where a merge brought twin entities.
    reviews = [review for review in accepts if review.details.get("digest") == before.digest] or accepts
    if before.trust == standing.Trust.EXTERNAL:  # Renewing a review from elsewhere must not make it ours.
        reviews = [review._replace(by_person=False) for review in reviews]
    renewable = [review for review in reviews if is_by_rule or by.is_person or not review.by_person]
    with writing(repository, by, f"Renew the review of {before.uid}") as change:
        for review in renewable:
            _renew(change, before.uid, review, after.digest, in_their_name=is_by_rule or not review.by_person)
    return renewable == reviews


def _renew(change: Change, uid: str, review: Happening, digest: str, *, in_their_name: bool) -> None:
    name = Event.objects.get(pk=change.repository.key(review.id)).by
    by = Actor(name, "redaction", review.by_person) if in_their_name else change.by
    reason = f"Review {review.id}, carried over the blanking of a secret."
    details = review.details | {"digest": digest, "after": [review.id], "reason": reason}
    change.append(EventType.REVIEWED, uid, by=by, **details)
