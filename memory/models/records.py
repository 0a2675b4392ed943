"""Decisions, facts and domains."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, ClassVar, Self

from django.db import models
from django.utils import timezone
from ulid import ULID

from memory.errors import NotAllowed
from memory.models.base import MirroredRows, Stored
from memory.models.outbox import PendingChange
from memory.store import schema, times
from memory.store.standing import OPEN, Trust


def _choices(values: Iterable[str]) -> list[tuple[str, str]]:
    return [(str(value), str(value)) for value in values]


class Ratifiable(Stored):
    """What people give verdicts on."""

    # The fields that a script may set. `save` queues them; `manage.py sync` writes the files.
    WRITABLE: ClassVar[tuple[str, ...]] = ()

    title = models.TextField()
    supersedes = models.CharField(max_length=128, blank=True)
    author = models.TextField(blank=True)
    provenance = models.JSONField(default=dict)
    ratified_by = models.TextField(blank=True)
    ratified_at = models.DateTimeField(null=True, blank=True)
    file_status = models.CharField(max_length=12)
    clash = models.CharField(max_length=12, blank=True, help_text="What the sides of its file disagree on.")

    # These follow from the record's file together with its events, bindings and successors.
    status = models.CharField(max_length=12, default="proposed")
    trust = models.CharField(max_length=12, choices=_choices(Trust), default=Trust.UNREVIEWED.value)
    digest = models.CharField(max_length=64, help_text="Of the text and anchors; a verdict names it.")
    edited = models.BooleanField("edited since review", default=False)
    contested = models.BooleanField(default=False)
    contest = models.CharField(max_length=12, blank=True, help_text="Why it is contested.")
    guarded = models.BooleanField(default=False, help_text="A person gave its last verdict.")

    _loaded: dict[str, Any]

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.title

    def save(self, *args: Any, update_fields: Iterable[str] | None = None, **kwargs: Any) -> None:
        """Queue the change. The row stays as the files have it until a sync has written them."""
        loaded = {} if self._state.adding else self._loaded
        names = set(update_fields) if update_fields is not None else set(loaded or self.WRITABLE)
        changed = {name: getattr(self, name) for name in names if getattr(self, name) != loaded.get(name)}
        if fixed := sorted(set(changed) - set(self.WRITABLE)):
            raise NotAllowed(
                f"{', '.join(fixed)} cannot be set on a {self.type_name}.",
                fix=f"A script may set {', '.join(self.WRITABLE)}.",
            )
        if not changed:
            return
        self.uid = self.uid or str(ULID())
        self.key = self.repository.key(self.uid)
        seen = {"digest": loaded.get("digest"), "status": loaded.get("status")} if loaded else None
        PendingChange.queue(
            self.repository,
            subject=f"save {self.uid}",
            summary=f"{'Change' if loaded else 'Add'} {self.type_name} {self.uid}",
            author=self.author if not loaded else "",
            saved={"type": self.type_name, "id": self.uid, "seen": seen, "fields": changed},
        )

    @classmethod
    def from_db(cls, db: str | None, field_names: Any, values: Any, **kwargs: Any) -> Self:
        row = super().from_db(db, field_names, values)
        # Lists are copied, so that a change made in place shows.
        row._loaded = {
            name: list(value) if isinstance(value, list) else value
            for name, value in zip(field_names, values, strict=True)
        }
        return row

    def refresh_from_db(
        self, using: str | None = None, fields: Any = None, from_queryset: Any = None
    ) -> None:
        super().refresh_from_db(using, fields, from_queryset)
        self._state.adding = False
        names = fields or [field.attname for field in self._meta.concrete_fields]
        fresh = {name: self.__dict__[name] for name in names if name in self.__dict__}
        copies = {name: list(value) for name, value in fresh.items() if isinstance(value, list)}
        self._loaded = getattr(self, "_loaded", {}) | fresh | copies

    @property
    def type_name(self) -> str:
        raise NotImplementedError

    @property
    def is_open(self) -> bool:
        return self.status in OPEN

    @property
    def is_due(self) -> bool:
        """Whether the day has come on which it was to be looked at again."""
        return False


def unexpired(now: datetime, prefix: str = "") -> models.Q:
    """`prefix` leads from another model to the record."""
    # A contested record is served until someone decides, even if one side gave it an end date.
    conditions = {"valid_to": None, "valid_to__gt": now, "contested": True}
    return models.Q(*((prefix + name, value) for name, value in conditions.items()), _connector=models.Q.OR)


class RecordRows(MirroredRows["Record"]):
    def unexpired(self) -> Self:
        return self.filter(unexpired(timezone.now()))

    def open(self) -> Self:
        return self.filter(status__in=OPEN).unexpired()

    def in_force(self) -> Self:
        return self.filter(status="accepted").unexpired()


class Record(Ratifiable):
    """A decision or a fact. They share a table because every answer ranks them together."""

    TYPE: ClassVar[str] = ""
    WRITABLE = (
        *("kind", "title", "context", "choice", "rejected", "consequences", "layer"),
        *("source", "supports", "supersedes", "author", "status"),
    )

    type = models.CharField(max_length=8, choices=_choices(["decision", "fact"]))
    kind = models.CharField(max_length=12, choices=_choices(schema.KINDS), blank=True)
    context = models.TextField(blank=True)
    choice = models.TextField(blank=True)
    rejected = models.TextField("rejected options", blank=True)
    consequences = models.TextField(blank=True)
    source = models.TextField(blank=True)
    supports = models.JSONField(default=list, blank=True)
    scope = models.CharField(max_length=8, blank=True)
    layer = models.CharField(max_length=12, choices=_choices(schema.LAYERS), blank=True)
    valid_from = models.DateTimeField()
    valid_to = models.DateTimeField(null=True, blank=True)
    file_valid_to = models.DateTimeField(null=True, blank=True, help_text="A verdict can overrule it.")
    text_digest = models.CharField(max_length=64)
    repeat_key = models.CharField(max_length=32)

    drift_when = models.TextField(blank=True)
    referent = models.JSONField(null=True, blank=True, help_text="The URL that a fact is about.")
    disputes = models.JSONField(default=list, blank=True, help_text="The ids of the flags that still stand.")
    look_again = models.DateField(null=True, blank=True, help_text="From then on it is in the review queue.")
    # These follow from where the anchors are in this checkout.
    drifted = models.BooleanField(default=False)
    orphaned = models.BooleanField(default=False)

    objects: ClassVar[Any] = RecordRows.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["repository", "repeat_key"]),
            models.Index(fields=["repository", "supersedes"]),
            models.Index(fields=["repository", "status", "valid_from"]),
            models.Index(fields=["repository", "valid_from", "key"], name="record_order"),
            models.Index(fields=["repository"], condition=models.Q(scope="global"), name="record_global"),
            models.Index(
                fields=["repository", "look_again"],
                condition=models.Q(look_again__isnull=False),
                name="record_reminder",
            ),
            # Rows are wide. With this, session start counts and compares them without reading one.
            models.Index(
                fields=[
                    *("repository", "status", "kind", "valid_to", "valid_from", "scope", "trust", "digest"),
                    *("edited", "contested", "drifted", "orphaned", "key"),
                ],
                name="record_standing",
            ),
        ]

    @property
    def type_name(self) -> str:
        return self.type or self.TYPE

    @property
    def statement(self) -> str:
        """A fact's name for its title."""
        return self.title

    @statement.setter
    def statement(self, text: str) -> None:
        self.title = text

    @property
    def is_open(self) -> bool:
        return super().is_open and (self.contested or self.valid_to is None or self.valid_to > timezone.now())

    @property
    def is_due(self) -> bool:
        return bool(self.look_again and self.look_again <= times.now().date())

    @property
    def flags(self) -> list[str]:
        return [name for name in ("edited", "contested", "drifted", "orphaned") if getattr(self, name)]


class OfOneType(models.Manager.from_queryset(RecordRows)):  # type: ignore[misc]
    def get_queryset(self) -> RecordRows:
        rows: RecordRows = super().get_queryset()
        return rows.filter(type=self.model.TYPE)


class Decision(Record):
    TYPE = "decision"
    objects: ClassVar[Any] = OfOneType()

    class Meta:
        proxy = True


class Fact(Record):
    TYPE = "fact"
    objects: ClassVar[Any] = OfOneType()

    class Meta:
        proxy = True


class Domain(Ratifiable):
    """A named area of the code."""

    WRITABLE = ("slug", "title", "summary", "path_prefixes", "seed_anchors", "author", "status")

    slug = models.TextField()
    summary = models.TextField()
    parent_id = models.CharField(max_length=128, blank=True)
    path_prefixes = models.JSONField(default=list, blank=True)
    seed_anchors = models.JSONField(default=list, blank=True)

    class Meta:
        indexes = [models.Index(fields=["repository", "status"])]

    @property
    def type_name(self) -> str:
        return "domain"

    def covers(self, path: str) -> bool:
        return any(
            prefix == "." or f"{path}/".startswith(f"{prefix}/") for prefix in self.path_prefixes
        ) or any(seed["file_path"] == path for seed in self.seed_anchors)
