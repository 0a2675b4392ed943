from typing import Any

from django.db import models

from memory.errors import NotAllowed
from memory.git.clones import VERDICTS_BRANCH
from memory.models.repository import Repository


class Changes(models.QuerySet["PendingChange"]):
    def unlanded(self) -> "Changes":
        """Those that the files lack. On a team site, the files are those of the default branch."""
        return self.filter(landed_at=None)

    def under_way(self) -> "Changes":
        """Those that will reach the files with nobody's help, once the remote takes them."""
        return self.unlanded().filter(conflict="")

    def due(self) -> "Changes":
        """Those that a push could help now."""
        unsent = ~models.Q(state=PendingChange.State.PUBLISHED) & models.Q(is_held=False)
        return self.under_way().filter(unsent | models.Q(is_withdrawn=True), files__isnull=False)

    def unpublished(self) -> "Changes":
        """Those that only this database holds."""
        return self.exclude(state=PendingChange.State.PUBLISHED)


class PendingChange(models.Model):
    """A change that is not in the files yet.

    In a checkout, a sync writes it and removes this row. On a team site it is published as a commit, and the
    row stays for a while, in case a force-push drops that commit.
    """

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

    # The rest is for a hosted repository. A verdict on a branch's proposal belongs to the parent too.
    author_email = models.TextField(blank=True)
    author_via = models.TextField(blank=True)
    title = models.TextField(blank=True, help_text="Of the record that it concerns.")
    branch = models.TextField(blank=True, help_text="Where the proposal was, if not on the default branch.")
    awaits_merge = models.BooleanField(default=False, help_text="That proposal has not arrived yet.")
    is_held = models.BooleanField(default=False, help_text="It needs a record that a fetch has yet to bring.")
    seen = models.JSONField(default=dict, editable=False, help_text="By id, each record as it stood.")
    new_ids = models.JSONField(default=list, editable=False, help_text="Of the records that it creates.")
    marker = models.TextField(blank=True, help_text="A file that nothing else creates.")
    refusals = models.PositiveIntegerField(default=0, help_text="How often the remote refused it alone.")
    is_withdrawn = models.BooleanField(default=False, help_text="It is to leave the pull request's branch.")
    is_reverted = models.BooleanField(default=False, help_text="A later commit took it back.")
    landed_at = models.DateTimeField(null=True, blank=True, help_text="When the default branch had it.")

    objects = Changes.as_manager()

    class Meta:
        verbose_name = "change in the outbox"
        verbose_name_plural = "changes in the outbox"
        ordering = ["id"]
        indexes = [models.Index(fields=["repository", "landed_at"])]

    def __str__(self) -> str:
        return self.summary

    @property
    def is_being_pushed(self) -> bool:
        """Its commit is named before the push starts, so until the next fetch nobody knows if it arrived."""
        return bool(self.commit) and not self.published_to

    @property
    def is_in_pull_request(self) -> bool:
        return self.published_to == VERDICTS_BRANCH and not (self.landed_at or self.is_reverted)

    @property
    def record_id(self) -> str:
        """The first of its records that is in the files, and so has a page."""
        exist = self.landed_at and not self.is_reverted
        return next((uid for uid in self.about if exist or uid not in self.new_ids), "")

    @property
    def can_be_withdrawn(self) -> bool:
        is_out = self.state == self.State.PUBLISHED and not self.is_in_pull_request
        return not (is_out or self.is_being_pushed or self.is_withdrawn)

    @classmethod
    def queue(cls, repository: Repository, *, subject: str, **values: Any) -> "PendingChange":
        """A second change with the same subject takes the place of the first; saved fields add up."""
        if repository.parent_id:
            raise NotAllowed(
                "A branch's proposal cannot be saved.", fix="Use the functions in memory.actions."
            )
        earlier = cls.objects.filter(repository=repository, subject=subject).first()
        if earlier and earlier.saved and not earlier.conflict:
            fields = earlier.saved["fields"] | values["saved"]["fields"]
            values["saved"] = earlier.saved | {"fields": fields}
        change, _ = cls.objects.update_or_create(
            repository=repository, subject=subject, defaults=values | {"conflict": ""}
        )
        return change
