"""What surrounds a record: the things it is bound to, its evidence, and what happened to it."""

from django.db import models

from memory.models.base import Mirrored, Stored, link


class Entity(Stored):
    """A piece of code, or a tag, an initiative or a domain, that records are bound to."""

    canonical_name = models.TextField()
    kind = models.CharField(max_length=8)
    name = models.TextField()
    file_path = models.TextField(blank=True)
    identity = models.CharField(max_length=32, help_text="Equal for twins made on different branches.")

    class Meta:
        verbose_name_plural = "entities"
        indexes = [models.Index(fields=["repository", "identity"])]

    def __str__(self) -> str:
        return self.canonical_name


class Binding(Mirrored):
    record = link("Record", "bindings")
    entity = link("Entity", "bindings")
    tier = models.PositiveSmallIntegerField()
    relation = models.CharField(max_length=12)
    weight = models.FloatField()

    def __str__(self) -> str:
        return f"{self.record_id} {self.relation} {self.entity_id}"


class Support(Mirrored):
    """A fact that is evidence for a decision."""

    fact = link("Record", "supported")
    decision = link("Record", "evidence")

    def __str__(self) -> str:
        return f"{self.fact_id} supports {self.decision_id}"


class Initiative(Stored):
    name = models.TextField()
    description = models.TextField(blank=True)
    tags = models.JSONField(default=list)

    def __str__(self) -> str:
        return self.name


class Event(Stored):
    type = models.CharField(max_length=40)
    record_id = models.CharField(max_length=128, help_text="A decision's, a fact's or a domain's.")
    at = models.DateTimeField()
    by = models.TextField(blank=True)
    via = models.TextField(blank=True)
    by_person = models.BooleanField("person")
    reason = models.TextField(blank=True)
    details = models.JSONField(default=dict)
    awaiting = models.BooleanField(default=False, help_text="An agent's request that no person has answered.")

    class Meta:
        indexes = [
            models.Index(fields=["repository", "record_id"]),
            models.Index(fields=["repository"], condition=models.Q(awaiting=True), name="event_awaiting"),
        ]

    def __str__(self) -> str:
        return f"{self.type} {self.record_id}"
