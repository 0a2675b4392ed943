"""The symbols whose names answer a query."""

from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import Count

from memory.graph.symbols import Outline, Symbol
from memory.models import Anchor, SearchIndex
from memory.recall.completeness import completeness
from memory.recall.search import question
from memory.recall.search.filters import Scope
from memory.recall.search.vocabulary import EVERYDAY
from memory.recall.text import counted
from memory.store.encoding import Json
from memory.sync import full_text, search_index, words
from memory.sync.code import PARSED_WITHOUT_ASKING, Code, is_at_rest

_MOST_FILES = 80
_MOST_NAMES = 8


class _Match(NamedTuple):
    order: tuple[object, ...]
    path: str
    symbol: Symbol


def find(code: Code, index: SearchIndex, query: str, scope: Scope, limit: int) -> tuple[list[Json], Json]:
    """Those with each word of the query in their name and path, or that it spells out; and completeness."""
    repository = code.repository
    waiting = [] if is_at_rest(repository) else code.unindexed()
    if 0 < len(waiting) <= PARSED_WITHOUT_ASKING:
        code.index(waiting)
        waiting = []
    search_index.of_files(code, index)
    typed = question.typed_terms(query)[: question.MOST_IDEAS]
    wanted = {term for term in typed if term not in EVERYDAY or len(typed) <= 3} or set(typed)
    # `send task` spells `send_task` too.
    tokens = words.tokens(f"{'_'.join(query.split())} {query}")[: question.MOST_IDEAS]
    spelled = {token.whole for token in tokens if token.whole}
    exact = sorted(spelled)[:_MOST_NAMES]
    files: dict[str, str] = {}
    is_cut = False
    for groups in filter(None, ([exact] if exact else [], [[term] for term in sorted(wanted)])):
        found = full_text.matching(repository.pk, groups, _MOST_FILES + 1, is_file=True, within=scope.files())
        files |= dict(found[:_MOST_FILES])
        is_cut |= len(found) > _MOST_FILES
    outlines = code.tree.parses.known(set(files.values()))
    matches = sorted(
        match
        for path, key in files.items()
        if code.is_graphed(path)
        for match in _matches(path, outlines.get(key, Outline()), wanted, spelled)
    )
    shown = _objects(code, matches[:limit])
    if waiting:
        reason = f"{counted(len(waiting), 'source file')} have not been parsed."
        return shown, completeness(len(shown), reason=reason, next="Run `sidegraph refresh`.")
    if is_cut:
        reason = f"Over {_MOST_FILES} files have these words, and only so many were read."
        return shown, completeness(len(shown), reason=reason, next="Add a word, or give a path.")
    reason = f"{len(matches) - limit:,} more matched." if len(matches) > limit else ""
    return shown, completeness(
        len(shown), matched=len(matches), reason=reason, next=reason and "Raise the limit."
    )


def _matches(path: str, outline: Outline, wanted: set[str], spelled: set[str]) -> Iterator[_Match]:
    in_path, is_test = set(words.terms(path)), "test" in path.lower()
    for symbol in outline.symbols:
        own, whole = set(words.terms(symbol.short_name)), set(words.terms(symbol.name))
        is_spelled = not spelled.isdisjoint(own)
        if is_spelled or (wanted & own and wanted <= whole | in_path):
            beyond = len(own - wanted - spelled)
            order = (
                not is_spelled,
                len(wanted - whole),
                is_test,
                symbol.kind == "heading",
                beyond,
                len(whole),
            )
            yield _Match(order, path, symbol)


def _objects(code: Code, matches: list[_Match]) -> list[Json]:
    anchors = Anchor.objects.filter(
        repository=code.repository,
        path__in={match.path for match in matches},
        name__in={match.symbol.name for match in matches},
        record__status="accepted",
    )
    rows = anchors.values_list("path", "name").annotate(count=Count("record_id", distinct=True))
    counts = {(path, name): count for path, name, count in rows}
    return [
        {"file_path": path, "name": symbol.name, "kind": symbol.kind, "line": symbol.line}
        | {"records": counts.get((path, symbol.name), 0)}
        for _, path, symbol in matches
    ]
