"""What a repository has that could be imported. `init` asks, so history gets a glance of bounded length."""

import shlex
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from memory.exchange import documents
from memory.exchange.history import comments, proposing, reverts
from memory.exchange.history.proposing import DEFAULT_LIMIT, Request
from memory.models import Repository
from memory.recall import records
from memory.recall.text import counted, one_line
from memory.store.events import Actor
from memory.sync import freshness
from memory.sync.code import Code

GLANCE_SECONDS = 0.5
# `init` also runs in each new clone. A team with this many records is past its first day, and need not wait.
ESTABLISHED_RECORDS = 200


class Offer(NamedTuple):
    found: str  # A sentence.
    question: str
    command: str
    take: Callable[[], str]  # Imports it, and says how that went.


def offers(repository: Repository, by: Actor) -> Iterator[Offer]:
    """Nothing that was imported before. Looking writes nothing."""
    for folder, count in documents.survey(repository):
        command = (
            f"sidegraph import --docs {shlex.quote(f'./{folder}' if folder.startswith('-') else folder)}"
        )
        take = partial(_import_documents, repository, folder, by)
        found = f"Found {counted(count, 'decision document')} in {one_line(folder)}."
        yield Offer(found, f"Import {'it' if count == 1 else 'them'}?", one_line(command), take)
    if records.rows(repository).count() >= ESTABLISHED_RECORDS:
        return
    code = freshness.fresh(repository)
    for source, count_in, flag, noun, what in (
        (reverts.SOURCE, _count_reverts, "--git", "revert", "a reason"),
        (comments.SOURCE, _count_comments, "--comments", "comment", "a warning or a reason"),
    ):
        if records.rows(repository).filter(source=source).exists():
            continue
        count, is_all = count_in(code)
        if count:
            found = f"Found {'' if is_all else 'at least '}{counted(count, noun)} with {what}."
            question = f"Propose the best, up to {DEFAULT_LIMIT}, for your review?"
            yield Offer(
                found, question, f"sidegraph import {flag}", partial(_propose, repository, source, by)
            )


def _count_reverts(code: Code) -> tuple[int, bool]:
    deadline = time.monotonic() + GLANCE_SECONDS
    return len(reverts.candidates(code, Counter(), seconds=GLANCE_SECONDS)), time.monotonic() < deadline


def _count_comments(code: Code) -> tuple[int, bool]:
    count, deadline = 0, time.monotonic() + GLANCE_SECONDS
    for path in comments.own_files(code):
        if count >= DEFAULT_LIMIT or time.monotonic() > deadline:
            return count, False
        count += len(comments.candidates_in(code, path))
    return count, True


def _import_documents(repository: Repository, folder: str, by: Actor) -> str:
    return documents.import_folder(repository, folder, by=by).text()


def _propose(repository: Repository, source: str, by: Actor) -> str:
    return proposing.summary(proposing.propose(repository, Request(sources=[source]), by=by))
