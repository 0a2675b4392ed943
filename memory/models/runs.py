from django.db import models

from memory.models.repository import Repository


class TaskRun(models.Model):
    """One run of a background job, for one repository."""

    class Job(models.TextChoices):
        FETCH = "fetch"
        SYNC = "sync"
        REFRESH = "refresh", "Graph refresh"
        SCAN = "scan", "Branch scan"
        SNAPSHOT = "snapshot", "Health snapshot"
        PUBLISH = "publish"

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="runs")
    job = models.CharField(max_length=12, choices=Job)
    state = models.CharField(max_length=12, choices=State, default=State.QUEUED)
    queued_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True, blank=True)
    ended_at = models.DateTimeField(null=True, blank=True)
    step = models.TextField(blank=True)
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.get_job_display()} of {self.repository_id}"
