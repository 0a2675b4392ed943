"""The code graph, and where each record's anchors are in it."""

from django.db import models

from memory.graph.places import FOUND, Place, State, Target
from memory.models.base import Mirrored, link


class SourceFile(Mirrored):
    """A file of the working tree, or a folder if its path ends in a slash."""

    path = models.TextField()
    stamp = models.CharField(max_length=80)
    # Both are empty until the file has been parsed.
    blob = models.CharField(max_length=64, blank=True)
    parse_key = models.CharField(max_length=120, blank=True)

    class Meta:
        indexes = [models.Index(fields=["repository", "path"])]

    def __str__(self) -> str:
        return self.path


class Memo(models.Model):
    """A parse or another result that depends only on content, so every checkout shares it."""

    key = models.CharField(primary_key=True, max_length=200)
    made_on = models.DateField()
    value = models.TextField()

    def __str__(self) -> str:
        return self.key


class Term(models.Model):
    """A name that a parsed file defines or uses: the way to find files without opening them all."""

    pk = models.CompositePrimaryKey("term", "parse_key")
    term = models.CharField(max_length=120)
    parse_key = models.CharField(max_length=120)

    def __str__(self) -> str:
        return self.term


class Anchor(Mirrored):
    """A record's tie to code."""

    record = link("Record", "anchors")
    entity = link("Entity", "anchors")
    written = models.TextField(help_text="The place as first written, which is the anchor's name for ever.")
    relation = models.CharField(max_length=12)
    target = models.CharField(max_length=12, choices=[(target.value, target.value) for target in Target])

    # The last place at which someone vouched for it. Following starts here.
    origin_path = models.TextField(blank=True)
    origin_name = models.TextField(blank=True)
    origin_commit = models.TextField(blank=True)
    origin_details = models.JSONField(null=True, blank=True)
    vouched_commit = models.TextField(blank=True, help_text="Code that is as it was here has not drifted.")

    # Where it is today. Not to be trusted while `stale`.
    stale = models.BooleanField(default=True)
    volatile = models.BooleanField(default=False, help_text="A change to any file can change its place.")
    state = models.CharField(max_length=12, default=State.LIVE.value)
    path = models.TextField(blank=True)
    name = models.TextField(blank=True)
    drifted = models.BooleanField(null=True)
    trail = models.JSONField(null=True, blank=True, help_text="Its moves, and the candidates for a lost one.")

    class Meta:
        indexes = [
            models.Index(fields=["repository", "path"]),
            models.Index(fields=["repository", "origin_path"]),
            # A team site looks a method up in every repository at once.
            models.Index(fields=["name"], name="anchor_name"),
            models.Index(fields=["repository"], condition=models.Q(stale=True), name="anchor_stale"),
            models.Index(fields=["repository"], condition=models.Q(volatile=True), name="anchor_volatile"),
            models.Index(fields=["repository"], condition=models.Q(drifted=None), name="anchor_unknown"),
        ]

    def __str__(self) -> str:
        return str(self.place)

    @property
    def place(self) -> Place:
        return Place(self.path, self.name)

    @property
    def is_found(self) -> bool:
        return self.state in FOUND
