from typing import Any

from django.db import models

from memory.models.repository import Repository


class PendingChange(models.Model):
    """A change that is not in the files yet. A sync writes it and removes this row."""

    class State(models.TextChoices):
        PENDING = "pending"
        FAILED = "failed"  # `error` says why. It is tried again, unless it has a `conflict`.
        PUBLISHED = "published"  # It is in `commit`, on the remote's branch `published_to`.

    repository = models.ForeignKey(Repository, models.PROTECT, related_name="pending_changes")
    subject = models.CharField(max_length=200, help_text="Equal for retries of one change.")
    summary = models.TextField()
    author = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    # One of these is set: files that could not be written, or the fields that a script saved.
    files = models.JSONField(null=True, blank=True, editable=False)
    saved = models.JSONField(null=True, blank=True, editable=False)
    conflict = models.TextField(blank=True, help_text="Why the last sync left it unwritten.")

    about = models.JSONField(default=list, blank=True, help_text="The ids of the records that it concerns.")
    state = models.CharField(max_length=12, choices=State, default=State.PENDING)
    error = models.TextField(blank=True)
    commit = models.CharField(max_length=64, blank=True)
    published_to = models.TextField(blank=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.summary

    @classmethod
    def queue(cls, repository: Repository, *, subject: str, **values: Any) -> "PendingChange":
        """A second change with the same subject takes the place of the first; saved fields add up."""
        earlier = cls.objects.filter(repository=repository, subject=subject).first()
        if earlier and earlier.saved and not earlier.conflict:
            fields = earlier.saved["fields"] | values["saved"]["fields"]
            values["saved"] = earlier.saved | {"fields": fields}
        change, _ = cls.objects.update_or_create(
            repository=repository, subject=subject, defaults=values | {"conflict": ""}
        )
        return change
