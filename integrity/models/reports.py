"""What laptops that opted in have told a team site."""

from django.conf import settings
from django.db import models

from memory.models import Repository

# A checkout that has said nothing for this long may be gone, and is no longer shown.
SHOWN_DAYS = 30


class LaptopReport(models.Model):
    """The latest report of one checkout. Its usage counts are `Usage` rows, with `usage_session`."""

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="laptop_reports")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    checkout = models.CharField(max_length=32, help_text="A keyed hash of its path on that machine.")
    machine = models.CharField(max_length=100)
    version = models.CharField(max_length=40)
    reported_at = models.DateTimeField()
    checks = models.JSONField(default=dict, help_text="By id: clean, not-run, or a problem's severity.")
    # Each is a list of record ids, or null if the laptop could not tell.
    uncommitted = models.JSONField(null=True, blank=True)
    unmerged = models.JSONField(null=True, blank=True, help_text="Committed, but not to the default branch.")
    omitted = models.PositiveIntegerField(default=0, help_text="Ids that did not fit in the report.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["repository", "user", "checkout"], name="one_report_a_checkout")
        ]

    def __str__(self) -> str:
        return f"{self.machine} at {self.reported_at:%Y-%m-%d %H:%M}"

    @property
    def usage_session(self) -> str:
        return f"laptop-{self.pk}"
