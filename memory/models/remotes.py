from django.db import models

from memory.models.repository import Repository


class Remote(models.Model):
    """Where a hosted repository is fetched from, and its verdicts are published to."""

    repository = models.OneToOneField(Repository, models.CASCADE, primary_key=True, related_name="remote")
    url = models.TextField(help_text="It never holds a password or a token.")
    default_branch = models.TextField(blank=True, help_text="As the last fetch found it.")
    is_protected = models.BooleanField(
        "publish for a pull request",
        default=False,
        help_text="Push verdicts to sidegraph/verdicts, and not to the default branch.",
    )
    fetched_at = models.DateTimeField(null=True, blank=True, editable=False)

    def __str__(self) -> str:
        return self.url
