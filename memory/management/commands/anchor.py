from argparse import ArgumentParser
from typing import Any

from memory.actions import maintain
from memory.management import printing
from memory.management.base import RepositoryVerb
from memory.models import Repository


class Command(RepositoryVerb):
    help = "Add, move or detach a record's anchors. Ordinary refactoring is followed without this."
    example = (
        "sidegraph anchor 01JB2Y5T7K3M9QWERTYASDFGHJ --move shop/cart.py::total shop/totals.py::Total.of"
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("id", metavar="ID")
        what = parser.add_mutually_exclusive_group(required=True)
        what.add_argument("--add", nargs="+", metavar="ANCHOR", help="tie it to this code too")
        what.add_argument("--move", nargs=2, metavar=("FROM", "TO"), help="put one anchor on other code")
        what.add_argument("--detach", metavar="ANCHOR", help="remove one anchor")
        parser.add_argument("--reason", default="", metavar="TEXT", help="why it is moved or detached")

    def run(self, repository: Repository, *, id: str, reason: str, **options: Any) -> int:
        by = self.actor(repository)
        given = [
            self.ref(repository, text) for text in options["add"] or options["move"] or [options["detach"]]
        ]
        if options["add"]:
            outcome = maintain.add_anchors(repository, id, given, by=by)
        else:
            new = given[1] if options["move"] else None
            outcome = maintain.move_anchor(repository, id, given[0], new, by=by, reason=reason)
        self.say(printing.outcome(outcome, "Changed the anchors of"))
        return int(any(not bound.resolution.is_usable for bound in outcome.anchors))
