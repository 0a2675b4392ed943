from django.db import models

from memory.models import Repository


class MapPart(models.Model):
    """A piece of a repository's maps, as a job worked it out. It has ids and paths, and no record's text."""

    repository = models.ForeignKey(Repository, models.CASCADE, db_index=False, related_name="+")
    key = models.CharField(max_length=64, help_text="A digest of its name, which may hold a long path.")
    content = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repository", "key"], name="one_map_part")]

    def __str__(self) -> str:
        return self.key
