from argparse import ArgumentParser
from typing import Any

from memory.actions import review
from memory.management.base import RepositoryVerb
from memory.models import Repository
from memory.recall import queue


class Command(RepositoryVerb):
    help = "List proposals and contests, or give verdicts. Only those given at a terminal count as reviewed."
    example = 'sidegraph ratify --drop 01JB2Y5T7K3M9QWERTYASDFGHJ --reason "Only true in the sandbox."'

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--accept",
            nargs="*",
            action="extend",
            default=[],
            metavar="ID",
            help="accept these, and end their rivals",
        )
        parser.add_argument(
            "--drop", nargs="*", action="extend", default=[], metavar="ID", help="reject these"
        )
        parser.add_argument("--all", action="store_true", help="accept every proposal that is not dropped")
        parser.add_argument("--reason", default="", metavar="TEXT", help="kept with each verdict")

    def run(
        self, repository: Repository, *, accept: list[str], drop: list[str], reason: str, **options: Any
    ) -> int:
        if options["all"]:
            waiting = queue.waiting(repository)
            # Evidence goes with its decision, whichever way that goes.
            led = {record.uid for record in waiting.records if set(record.supports) & set(drop)}
            accept = [*accept, *(uid for uid in waiting.ids if uid not in drop and uid not in led)]
        if not accept and not drop:
            self.say(queue.as_text(repository))
            self.warn_of_damage(repository)
            return 0
        by = self.actor(repository)
        outcomes = review.ratify(repository, by=by, accepted=accept, dropped=drop, reason=reason)
        for uid, outcome in outcomes.items():
            (self.warn if outcome.startswith("error:") else self.say)(f"{uid}: {outcome}")
        if not by.is_person and any(outcome.startswith("accepted") for outcome in outcomes.values()):
            self.warn("There is no terminal, so this does not count as a person's review.")
        return int(any(outcome.startswith("error:") for outcome in outcomes.values()))
