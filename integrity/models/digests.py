from django.db import models


class Digest(models.Model):
    """What one recipient was last told, and when."""

    recipient = models.CharField(primary_key=True, max_length=40, help_text="`webhook`, or a user's id.")
    sent_at = models.DateTimeField(null=True, blank=True)
    told = models.JSONField(default=dict, help_text="By slug and check, the severity that they know of.")
    error = models.TextField(blank=True, help_text="Why the last attempt failed.")

    def __str__(self) -> str:
        return self.recipient
