"""What search and the suggestions keep. All of it follows from the mirror, and is brought up to it on use."""

from django.db import models

from memory.models.base import link
from memory.models.repository import Repository


class SearchIndex(models.Model):
    """The state of one repository's index."""

    repository = models.OneToOneField(Repository, models.CASCADE, primary_key=True)
    analyser = models.CharField(max_length=32, help_text="Another way to make terms means a new index.")
    records = models.PositiveIntegerField(default=0)
    terms = models.PositiveBigIntegerField(default=0, help_text="In all the records together.")
    version = models.CharField(max_length=32, blank=True, help_text="It changes with the records' entries.")
    tree_version = models.CharField(max_length=32, blank=True, help_text="Of the files' entries.")

    def __str__(self) -> str:
        return self.repository_id


class SearchEntry(models.Model):
    """A record, or a source file's symbols, as terms. `memory.sync.full_text` indexes `words`."""

    repository = models.ForeignKey(Repository, models.CASCADE, db_index=False)
    is_file = models.BooleanField(default=False)
    subject = models.TextField(help_text="A record's key, or a file's path.")
    words = models.TextField(help_text="Each term once.")
    content = models.TextField(help_text="A record's terms in order, a field to a line; a file's parse key.")

    class Meta:
        indexes = [models.Index(fields=["repository", "is_file", "subject"], name="search_subject")]

    def __str__(self) -> str:
        return self.subject


class SearchTerm(models.Model):
    """How many records have a term. The full-text index can count them only by reading them all."""

    repository = models.ForeignKey(Repository, models.CASCADE, db_index=False)
    term = models.CharField(max_length=120)
    records = models.IntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repository", "term"], name="one_count_of_a_term")]

    def __str__(self) -> str:
        return self.term


class SearchBacklog(models.Model):
    """A record that has changed since it was indexed. Rows are only added, so that no writer waits."""

    repository = models.ForeignKey(Repository, models.CASCADE)
    subject = models.CharField(max_length=200)

    def __str__(self) -> str:
        return self.subject


class Embedding(models.Model):
    """The vectors of a record's text, which every checkout shares."""

    pk = models.CompositePrimaryKey("model_name", "text_digest")
    model_name = models.CharField(max_length=64)
    text_digest = models.CharField(max_length=64)
    vectors = models.BinaryField()

    def __str__(self) -> str:
        return self.text_digest


class Suggestion(models.Model):
    """Two records on the same code that may say the same, or the opposite. Only a person acts on it."""

    repository = models.ForeignKey(Repository, models.CASCADE)
    one = link("Record", "+", db_index=False)
    other = link("Record", "+", db_index=False)
    kind = models.CharField(max_length=12, choices=[("conflict", "conflict"), ("duplicate", "duplicate")])
    score = models.FloatField()
    why = models.TextField()
    place = models.TextField()

    def __str__(self) -> str:
        return f"{self.one_id} {self.kind} {self.other_id}"
