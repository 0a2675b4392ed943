from argparse import ArgumentParser
from typing import Any

from integrity.laptops.payload import payload
from memory.management.base import RepositoryVerb
from memory.models import Repository
from memory.recall.text import echo
from memory.uplink.naming import which
from memory.uplink.site import Site

_PATIENCE_SECONDS = 30.0


class Command(RepositoryVerb):
    help = (
        "Tell the team site of this checkout's health, its usage counts, and the ids of the records that it "
        "has not pushed. No record text, code or prompt is sent."
    )
    example = "sidegraph report --dry-run"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--dry-run", action="store_true", help="print all that would be sent, as JSON")

    def run(self, repository: Repository, *, dry_run: bool, **options: Any) -> None:
        site = Site.configured()
        report = which(site, repository.root_path) | payload(repository)
        if dry_run:
            self.say_json(report)
            return
        answer = site.post("team/reports/", report, seconds=_PATIENCE_SECONDS)
        self.say(f"The team site has this checkout's report, under {echo(answer['name'])}.")
