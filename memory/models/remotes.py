from django.db import models

from memory.models.repository import Repository


class Remote(models.Model):
    """Where a hosted repository is fetched from, and its verdicts are published to."""

    class State(models.TextChoices):
        NEW = "new", "Not fetched yet"
        READY = "ready"
        EMPTY = "empty", "Empty remote"
        NO_STORE = "no-store", "No store yet"
        # In the states below, the rows are those of the last sync that succeeded.
        UNREACHABLE = "unreachable"
        UNAUTHORISED = "unauthorised", "Not let in"
        NOT_FOUND = "not-found", "No such repository"
        FAILED = "failed"

    repository = models.OneToOneField(Repository, models.CASCADE, primary_key=True, related_name="remote")
    url = models.TextField("URL", help_text="It never holds a password or a token.")
    default_branch = models.TextField(blank=True, help_text="As the last fetch found it.")
    is_protected = models.BooleanField(
        "publish for a pull request",
        default=False,
        help_text="Push verdicts to sidegraph/verdicts, and not to the default branch.",
    )
    host_keys = models.TextField(blank=True, help_text="For SSH: lines as in a known_hosts file.")
    # Both are encrypted; see memory.team.vault.
    credentials = models.TextField(blank=True, editable=False)
    webhook_secret = models.TextField(blank=True, editable=False)

    state = models.CharField(max_length=12, choices=State, default=State.NEW, editable=False)
    error = models.TextField(blank=True, editable=False, help_text="Why it is not ready.")
    fix = models.TextField(blank=True, editable=False)
    fetched_at = models.DateTimeField(null=True, blank=True, editable=False)
    mirrored_at = models.DateTimeField(null=True, blank=True, editable=False)
    notified_at = models.DateTimeField(null=True, blank=True, editable=False, help_text="By the webhook.")
    # A digest of the branches' tips as they were last mirrored.
    mirrored_tips = models.CharField(max_length=64, blank=True, editable=False)
    branches_left_out = models.PositiveIntegerField(default=0, editable=False)

    class Meta:
        verbose_name = "hosted repository"
        verbose_name_plural = "hosted repositories"

    def __str__(self) -> str:
        return self.repository_id

    @property
    def is_failing(self) -> bool:
        return self.is_cut_off or self.state == self.State.FAILED

    @property
    def is_cut_off(self) -> bool:
        return self.state in (self.State.UNREACHABLE, self.State.UNAUTHORISED, self.State.NOT_FOUND)


class Borrowed(models.Model):
    """Marks a row that a branch has only as context. It is listed and counted where it belongs."""

    key = models.CharField(primary_key=True, max_length=200)
    repository = models.ForeignKey(Repository, models.CASCADE, related_name="borrowed")

    def __str__(self) -> str:
        return self.key
