"""Bringing the search index up to the mirror. A search does this, so no sync or hook waits for it."""

import secrets
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from django.db import connection, transaction

from memory import progress
from memory.graph.symbols import Outline
from memory.models import (
    Anchor,
    Binding,
    Record,
    Repository,
    SearchBacklog,
    SearchEntry,
    SearchIndex,
    SearchTerm,
)
from memory.store import schema
from memory.sync import full_text, tables, words
from memory.sync.code import Code

# The lines of an entry's `content`.
FIELDS = ("title", "choice", "reasons", "rejected", "code", "about")

_AT_A_TIME = 2000
_TEXTS = ("key", "title", "choice", "context", "consequences", "rejected", "kind", "author", "source")


def of_records(repository: Repository) -> SearchIndex:
    """With nothing changed, this takes no lock."""
    backlog = SearchBacklog.objects.filter(repository=repository)
    is_behind = backlog.exists()
    index = SearchIndex.objects.filter(repository=repository, analyser=words.VERSION).first()
    if index and not is_behind:
        return index
    if index is None:
        _start(repository)
    with progress.step("Indexing the records") as report:
        total, done = backlog.count(), 0
        while True:
            report(done, max(done, total))
            # Short transactions: on SQLite each one holds up every writer.
            with _locked(repository) as index:
                rows = list(backlog.order_by("pk").values_list("pk", "subject")[:_AT_A_TIME])
                _index_records(repository, index, {subject for _, subject in rows})
                tables.delete(SearchBacklog, "id", (number for number, _ in rows))
            done += len(rows)
            if len(rows) < _AT_A_TIME:
                return index


def of_files(code: Code, index: SearchIndex) -> None:
    """Only files that have been parsed are indexed."""
    repository, version = code.repository, code.repository.tree_version
    if index.tree_version == version:
        return
    entries = SearchEntry.objects.filter(repository=repository, is_file=True)
    known, wanted = dict(tables.raw(entries.values_list("subject", "content"))), code.listing.parse_keys
    changed = sorted({path for path, _ in known.items() ^ wanted.items()})
    scope = full_text.scope(repository.pk, is_file=True)
    with progress.step("Indexing the symbols") as report:
        for done, batch in enumerate(tables.batches(changed, _AT_A_TIME)):
            report(done * _AT_A_TIME, len(changed))
            keys = {path: wanted[path] for path in batch if path in wanted}
            outlines = code.tree.parses.known(set(keys.values()))
            rows = [
                {"is_file": True, "subject": path, "content": key}
                | {"words": " ".join((scope, *_file_terms(path, outlines.get(key, Outline()))))}
                for path, key in keys.items()
            ]
            with _locked(repository):
                tables.delete(SearchEntry, "subject", batch, repository=repository.pk, is_file=True)
                tables.insert(SearchEntry, rows, repository)
    SearchIndex.objects.filter(pk=repository.pk).update(tree_version=version)


def _file_terms(path: str, outline: Outline) -> set[str]:
    return set(words.terms(" ".join((path, *(symbol.name for symbol in outline.symbols)))))


@contextmanager
def _locked(repository: Repository) -> Iterator[SearchIndex]:
    with transaction.atomic():
        tables.insert(SearchIndex, [{}], repository)
        yield SearchIndex.objects.select_for_update().get(pk=repository.pk)


def _start(repository: Repository) -> None:
    with _locked(repository) as index:
        if index.analyser == words.VERSION:
            return
        for model in (SearchEntry, SearchTerm, SearchBacklog):
            tables.delete(model, "repository", [repository.pk])
        # Oldest first, so that among too many matches the newest are the ones that are ranked.
        keys = Record.objects.filter(repository=repository).order_by("valid_from", "key").values_list("key")
        tables.insert(SearchBacklog, [{"subject": key} for (key,) in tables.raw(keys)], repository)
        SearchIndex(repository=repository, analyser=words.VERSION).save()


def _index_records(repository: Repository, index: SearchIndex, keys: Collection[str]) -> None:
    own = {"repository": repository.pk, "is_file": False}
    before = dict(tables.select(SearchEntry, ("subject", "content"), "subject", keys, **own))
    after = _contents(keys)
    changed = sorted({key for key, _ in before.items() ^ after.items()})
    counts: Counter[str] = Counter()
    for key in (key for key in changed if key in before):
        terms = before[key].split()
        counts.subtract(set(terms))
        index.records, index.terms = index.records - 1, index.terms - len(terms)
    rows, scope = [], full_text.scope(repository.pk)
    for key in (key for key in changed if key in after):
        terms, title = after[key].split(), after[key].partition("\n")[0].split()
        counts.update(distinct := set(terms))
        index.records, index.terms = index.records + 1, index.terms + len(terms)
        listed = " ".join((scope, *distinct, *map(full_text.in_title, set(title))))
        rows.append({"subject": key, "words": listed, "content": after[key]})
    tables.delete(SearchEntry, "subject", changed, **own)
    tables.insert(SearchEntry, rows, repository)
    with connection.cursor() as cursor:
        cursor.executemany(
            "INSERT INTO memory_searchterm (repository_id, term, records) VALUES (%s, %s, %s) ON CONFLICT "
            "(repository_id, term) DO UPDATE SET records = memory_searchterm.records + excluded.records",
            [(repository.pk, term, count) for term, count in sorted(counts.items()) if count],
        )
    fewer = (term for term, count in counts.items() if count < 0)
    tables.delete(SearchTerm, "term", fewer, repository=repository.pk, records=0)
    if changed:
        index.version = secrets.token_hex(8)
        index.save()


def _contents(keys: Collection[str]) -> dict[str, str]:
    code: dict[str, set[str]] = defaultdict(set)
    for key, *names in tables.select(Anchor, ("record", "written", "path", "name"), "record", keys):
        code[key].update(words.terms(" ".join(names)))
    labels = Binding.objects.filter(tier__lt=schema.CODE_TIER).values_list("record", "entity__canonical_name")
    for key, label in tables.among(labels, "record", keys):
        code[key].update(words.terms((label or "").partition(":")[2]))
    contents = {}
    for key, title, choice, context, consequences, rejected, *about in tables.select(
        Record, _TEXTS, "key", keys
    ):
        texts = [words.terms(text) for text in (title, choice, f"{context}\n{consequences}", rejected)]
        fields = (*texts, sorted(code[key]), words.terms(" ".join(about)))
        contents[key] = "\n".join(" ".join(terms) for terms in fields)
    return contents
