from pathlib import Path

from django.db import models

from memory.store.layout import Project


class Repository(models.Model):
    """One checkout and its store. A linked worktree is a repository of its own."""

    # Made from the paths, so that addresses outlive the database.
    slug = models.SlugField(primary_key=True, max_length=60)
    name = models.TextField()
    root = models.TextField()
    store = models.TextField()

    is_hosted = models.BooleanField(default=False, help_text="The team site's own clone of a remote.")
    # Set for the proposals on one unmerged branch of a hosted repository.
    parent = models.ForeignKey("self", models.CASCADE, null=True, blank=True, related_name="branches")
    branch = models.TextField(blank=True)
    gone_at = models.DateTimeField(
        null=True, blank=True, editable=False, help_text="When the branch was deleted, or rewritten."
    )
    # What the rows of a hosted repository follow from. Its readers look at neither git nor the store.
    commit = models.CharField(max_length=64, blank=True, editable=False)
    policy = models.JSONField(default=dict, editable=False)

    # How the store's folders and git's files looked when they were last read.
    store_marks = models.JSONField(default=dict, editable=False)
    tree_marks = models.JSONField(default=dict, editable=False)
    # These change with each update, so a process can tell that what it read is out of date.
    store_version = models.CharField(max_length=32, default="", editable=False)
    tree_version = models.CharField(max_length=32, default="", editable=False)

    class Meta:
        ordering = ["name", "slug"]
        verbose_name_plural = "repositories"

    def __str__(self) -> str:
        return self.name

    @property
    def home(self) -> "Repository":
        """Itself, or a branch's parent, whose roles, clone, turn and outbox the branch shares."""
        return self.parent or self

    @property
    def home_id(self) -> str:
        """The slug of `home`, without a query."""
        return self.parent_id or self.pk

    @property
    def root_path(self) -> Path:
        return Path(self.root)

    @property
    def store_path(self) -> Path:
        return Path(self.store)

    @property
    def project(self) -> Project:
        return Project(self.root_path, self.store_path)

    @property
    def store_prefix(self) -> str:
        """The store's path from the root, or "" if it lies elsewhere."""
        inside = self.store_path.is_relative_to(self.root)
        return self.store_path.relative_to(self.root).as_posix() if inside else ""

    def key(self, uid: str) -> str:
        """The primary key of the row that mirrors the object with this id."""
        return f"{self.slug}.{uid}"


def uid_of(key: str) -> str:
    """The reverse of `Repository.key`."""
    return key.partition(".")[2]
