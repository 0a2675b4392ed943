from argparse import ArgumentParser
from typing import Any

from memory.actions.audiences import set_audience
from memory.errors import InvalidInput
from memory.management.base import RepositoryVerb, add_json_flag
from memory.models import Repository
from memory.recall import audiences
from memory.recall.text import one_line
from memory.store.events import AUDIENCES


class Command(RepositoryVerb):
    help = (
        "Say which exports may hold a record or a domain: private, team or public. Without an audience, "
        "show it; without an id, list those that are not `team`.\n"
        "This filters exports only. A file in git is visible to all who can clone."
    )
    example = "sidegraph audience 01JB2Y5T7K3M9QWERTYASDFGHJ private"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "words", nargs="*", metavar="ID", help="ids, or domains' slugs; then private, team or public"
        )
        parser.add_argument("--reason", default="", metavar="TEXT", help="why")
        add_json_flag(parser, "the audiences")

    def run(
        self, repository: Repository, *, words: list[str], reason: str, as_json: bool, **options: Any
    ) -> None:
        chosen = {word.lower() for word in words if word.lower() in AUDIENCES}
        names = [word for word in words if word.lower() not in AUDIENCES]
        if len(chosen) > 1:
            raise InvalidInput("A record has one audience.", fix=f"Give one of {', '.join(sorted(chosen))}.")
        audience = next(iter(chosen), "")
        if audience and names:
            self._set(repository, names, audience, reason, as_json=as_json)
            return
        rows = audiences.listing(repository, names, audience)
        if as_json:
            self.say_json(rows)
            return
        for row in rows:
            self.say(f"{row['id']}  {row['audience']:<8} {one_line(row['title'], 100)}")
        if not rows:
            self.say(f"No record is {audience}." if audience else "Every record has the audience `team`.")

    def _set(
        self, repository: Repository, names: list[str], audience: str, reason: str, *, as_json: bool
    ) -> None:
        marked = set_audience(repository, names, audience, by=self.actor(repository), reason=reason)
        if as_json:
            self.say_json([each._asdict() for each in marked])
            return
        for each in marked:
            was = "already" if each.before == audience else f"now, and was {each.before}"
            self.say(f"{each.id} is {audience} {was}.")
        if audience == audiences.PRIVATE:
            self.warn("This filters exports only. A file in git is visible to all who can clone.")
