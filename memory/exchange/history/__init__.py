"""`import --git` and `import --comments`: proposals from reverts, and from comments that warn or explain."""

from argparse import ArgumentParser
from typing import Any, Protocol

from memory.models import Repository
from memory.recall.refs import Ref
from memory.store.events import Actor


class Verb(Protocol):
    def say(self, text: str) -> None: ...

    def say_json(self, value: object) -> None: ...

    def actor(self, repository: Repository) -> Actor: ...

    def ref(self, repository: Repository, text: str) -> Ref: ...


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--git",
        action="store_true",
        help="propose a gotcha for each revert that gives a reason (the best 20)",
    )
    parser.add_argument(
        "--comments",
        action="store_true",
        help="propose records from comments that warn or explain (the best 20)",
    )


def run(verb: Verb, repository: Repository, **options: Any) -> int | None:
    from memory.exchange.history import comments, proposing, reverts

    chosen = {reverts.SOURCE: options["git"], comments.SOURCE: options["comments"]}
    request = proposing.Request(
        sources=[source for source, is_chosen in chosen.items() if is_chosen] or [comments.SOURCE],
        limit=options["limit"],
        prefixes=[verb.ref(repository, typed).path for typed in options["path"]],
        kind=options["kind"] or "",
        tags=options["tag"],
        dry_run=options["dry_run"],
    )
    report = proposing.propose(repository, request, by=verb.actor(repository))
    if options["as_json"]:
        verb.say_json(report.as_json())
    else:
        verb.say("\n".join(filter(None, (report.table(), *report.notes, proposing.summary(report)))))
    return None
