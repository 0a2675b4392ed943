"""What the last sync saw of the store's files."""

from django.db import models

from memory.models.base import Mirrored


class StoreFile(Mirrored):
    folder = models.CharField(max_length=16)
    name = models.CharField(max_length=255)
    stamp = models.CharField(max_length=80)
    checksum = models.CharField(max_length=32)
    # A release that recognises more secrets needs a migration that has every file read again.
    has_secret = models.BooleanField(default=False)

    class Meta:
        indexes = [
            models.Index(fields=["repository", "folder", "name", "stamp"]),
            models.Index(fields=["repository"], condition=models.Q(has_secret=True), name="file_has_secret"),
        ]

    def __str__(self) -> str:
        return f"{self.folder}/{self.name}"


class PackedCopy(Mirrored):
    """One line of an archive or a shard. It counts only while the object has no loose file."""

    pack = models.TextField()
    subject = models.TextField(help_text="The path that the object's loose file would have.")
    line = models.TextField()

    class Meta:
        indexes = [
            models.Index(fields=["repository", "pack"]),
            models.Index(fields=["repository", "subject"]),
        ]

    def __str__(self) -> str:
        return f"{self.subject} in {self.pack}"


class ConflictedFile(Mirrored):
    """A file with git's conflict markers. It is a `StoreProblem` too only if its sides cannot be merged."""

    path = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["repository", "path"], name="conflicted_path")]

    def __str__(self) -> str:
        return self.path


class StoreProblem(Mirrored):
    """A file, or a line of one, that is left out of the memory."""

    subject = models.TextField(help_text="What was being read; reading it again replaces this row.")
    path = models.TextField()
    cause = models.TextField()

    class Meta:
        ordering = ["path", "cause"]
        indexes = [models.Index(fields=["repository", "subject"])]

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"
