from django.db import models
from django.utils import timezone

from memory.models.repository import Repository


class TaskRun(models.Model):
    """One run of a background job, for one repository. The row is the job; a message only wakes a worker."""

    class Job(models.TextChoices):
        FETCH = "fetch"
        SYNC = "sync"
        REFRESH = "refresh", "Graph refresh"
        SCAN = "scan", "Branch scan"
        SNAPSHOT = "snapshot", "Health snapshot"
        PUBLISH = "publish"
        MAPS = "maps", "Maps"
        INDEX = "index", "Search index and suggestions"

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="runs")
    job = models.CharField(max_length=12, choices=Job)
    state = models.CharField(max_length=12, choices=State, default=State.QUEUED)
    requests = models.PositiveIntegerField(default=1, help_text="How many requests this one run answers.")
    attempts = models.PositiveIntegerField(default=0)
    queued_at = models.DateTimeField(auto_now_add=True)
    due_at = models.DateTimeField(default=timezone.now, help_text="A retry waits until then.")
    sent_at = models.DateTimeField(null=True, blank=True, help_text="When a worker was last told of it.")
    started_at = models.DateTimeField(null=True, blank=True)
    ended_at = models.DateTimeField(null=True, blank=True)
    step = models.TextField(blank=True)
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True, help_text="In a queued run, why its last attempt failed.")

    class Meta:
        ordering = ["-id"]
        verbose_name = "job run"
        indexes = [
            models.Index(fields=["repository", "job", "-id"], name="latest_runs"),
            models.Index(fields=["state"], name="runs_by_state"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["repository", "job"], condition=models.Q(state="queued"), name="one_queued_run"
            )
        ]

    def __str__(self) -> str:
        return f"{self.get_job_display()} of {self.repository_id}"

    @property
    def is_over(self) -> bool:
        return self.state in (self.State.DONE, self.State.FAILED)
