from argparse import ArgumentParser
from typing import Any

from memory.actions.handoffs import leave
from memory.errors import InvalidInput
from memory.management.base import RepositoryVerb, add_json_flag
from memory.models import Repository
from memory.recall import handoffs


class Command(RepositoryVerb):
    help = (
        "Leave a note that the next session on this branch starts with. With no text, show the present one."
    )
    example = 'sidegraph handoff "Refunds work. Next: the retry test fails on a timeout."'

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("text", nargs="*", metavar="TEXT", help="what is done, and what comes next")
        parser.add_argument("--done", action="store_true", help="withdraw the present one")
        add_json_flag(parser, "the present one, or null,")

    def run(
        self, repository: Repository, *, text: list[str], done: bool, as_json: bool, **options: Any
    ) -> None:
        typed = " ".join(text).strip()
        if typed and done:
            raise InvalidInput("--done takes no text.", fix="Give one or the other.")
        if typed or done:
            leave(repository, typed, by=self.actor(repository))
        note = handoffs.current(repository)
        if as_json:
            self.say_json(note)
        else:
            self.say(handoffs.as_text(note) if note else "This branch has no hand-off.")
