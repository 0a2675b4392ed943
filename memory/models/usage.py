"""Local counts of what was delivered, and how. They hold ids and paths: no prompt, and no code."""

from django.db import models

from memory.models.repository import Repository

KEPT_DAYS = 90


class Usage(models.Model):
    """How often one thing happened on one day, by one route, in one session."""

    class Kind(models.TextChoices):
        CALL = "call"  # It has no subject.
        RECORD = "record"  # Was delivered.
        FILE = "file"  # Was touched, or asked about.
        BARE = "bare"  # A file that had no memory then.

    pk = models.CompositePrimaryKey("repository", "kind", "subject", "day", "route", "session")
    repository = models.ForeignKey(Repository, models.CASCADE, db_index=False)
    kind = models.CharField(max_length=8, choices=Kind)
    subject = models.CharField(max_length=500, blank=True)
    day = models.DateField()
    route = models.CharField(max_length=32)
    session = models.CharField(max_length=64, blank=True)
    count = models.PositiveIntegerField()

    class Meta:
        indexes = [models.Index(fields=["repository", "day"])]

    def __str__(self) -> str:
        return f"{self.day} {self.route} {self.kind} {self.subject}"


class FoldedLog(models.Model):
    """How much of a log is counted. It changes in the same transaction, so that no line counts twice."""

    name = models.CharField(primary_key=True, max_length=100)
    repository = models.ForeignKey(Repository, models.CASCADE)
    offset = models.BigIntegerField()

    def __str__(self) -> str:
        return self.name
