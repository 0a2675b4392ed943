"""Getting search ready, and suggesting near-duplicates and conflicts. No record is changed."""

from contextlib import suppress

from django.db import transaction

from memory.errors import SidegraphError
from memory.meaning import files
from memory.models import Repository, SearchIndex, Suggestion, TaskRun
from memory.recall import suggestions
from memory.sync import freshness, search_index
from memory.tasks import runs

Job = TaskRun.Job

# Few enough for one run that the repository's other jobs do not wait long.
_MOST_EMBEDDED = 1000


@runs.job(Job.INDEX, name="memory.index_records", seconds=1800, after=(Job.SYNC,))
def index_records(repository: Repository) -> None:
    """Bring the search index up to date, and find the records on the same code that repeat or contradict."""
    code = freshness.fresh(repository, everything=True)
    index = search_index.of_records(repository)
    search_index.of_files(code, index)
    found, _ = suggestions.find(repository)
    with transaction.atomic():
        Suggestion.objects.filter(repository=repository).delete()
        Suggestion.objects.bulk_create(found[: suggestions.MOST_STORED])
    _embed(index)


def _embed(index: SearchIndex) -> None:
    # A search says why the model cannot be used.
    with suppress(ImportError, SidegraphError):
        if folder := files.installed():
            from memory.meaning.model import load
            from memory.sync import vectors

            vectors.of_records(index, load(folder), most=_MOST_EMBEDDED)
