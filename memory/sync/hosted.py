"""The mirror of a hosted repository moves in whole steps, in a job, so its readers have nothing to check."""

from collections.abc import Callable
from dataclasses import asdict

from django.apps import apps
from django.db import connection, transaction

from memory import progress, system
from memory.git.files import list_files
from memory.graph import grammars
from memory.graph.parses import Parses
from memory.graph.tree import WorkingTree
from memory.models import Repository, Term
from memory.models.base import Mirrored
from memory.store import config
from memory.store.encoding import storable
from memory.sync import anchors, inbound, listing, tables
from memory.sync.code import advancing, ignored_by, parse_terms
from memory.sync.memos import DatabaseCache

# After so many files PostgreSQL's statistics are too old to plan by, and autovacuum may be minutes away.
_MANY_FILES = 500


def advance(repository: Repository, commit: str, *, along: Callable[[], None] = lambda: None) -> int:
    """Bring the records, the graph and the anchors up to the work tree, in one transaction.

    `along` is called inside it. Returns how many source files were parsed.
    """
    with system.locked(repository.store_path):
        repository.refresh_from_db()
        policy = config.load(repository.store_path)
        parsed = _parse_ahead(repository, policy)
        # Progress that is noted inside the transaction would be seen by nobody.
        quietly = progress.watched_by(lambda *_: None)
        with (
            progress.step("Reading records and following anchors"),
            quietly,
            advancing(),
            transaction.atomic(),
        ):
            files = inbound.pull(repository).files.total()
            if is_big := files + len(parsed) >= _MANY_FILES:
                _refresh_statistics()
            code = anchors.located(repository, everything=True)
            # Last, because a look at files that were written a moment ago drops them from the index again.
            code.index(code.unindexed(), parsed=parsed)
            Repository.objects.filter(pk=repository.pk).update(commit=commit, policy=asdict(policy))
            along()
        repository.refresh_from_db()
    if is_big:
        _refresh_statistics()
    return len(parsed)


def forget(repository: Repository) -> None:
    """Delete a repository's rows. Django's own cascade would load each of them first."""
    with transaction.atomic():
        for model in _mirrored_models():
            tables.delete(model, "repository", [repository.pk])
        Repository.objects.filter(pk=repository.pk).delete()


def _parse_ahead(repository: Repository, policy: config.Config) -> set[str]:
    """The slow part needs no transaction, since parses are shared by content. Returns their keys."""
    known, ignored, parses = listing.remembered(repository), ignored_by(policy), Parses(DatabaseCache())
    paths = [
        path
        for path in list_files(repository.root_path, repository.store_prefix)
        if parses.handles(path)
        and storable(path) == path
        and not ignored.match(path)
        and (path not in known.parse_keys or known.stamps[path] != system.stamp(f"{repository.root}/{path}"))
    ]
    grammars.require_for(paths)
    parsed: set[str] = set()
    for keys, terms in parse_terms(WorkingTree(repository.root_path, paths, parses), paths):
        with transaction.atomic():
            tables.insert(Term, terms)
        parsed.update(keys.values())
    return parsed


def _mirrored_models() -> list[tables.Model]:
    models = apps.get_app_config("memory").get_models()
    return [model for model in models if issubclass(model, Mirrored) and not model._meta.proxy]


def _refresh_statistics() -> None:
    if connection.vendor == "postgresql":
        names = ", ".join(model._meta.db_table for model in _mirrored_models())
        with connection.cursor() as cursor:
            # Another repository's sync may be doing the same.
            cursor.execute(f"ANALYZE (SKIP_LOCKED) {names}, {Term._meta.db_table}")
