"""What `install` and `uninstall` share. They need neither a store nor the database."""

import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from integrity.hosts import report
from integrity.hosts.catalog import HOSTS, Host
from integrity.hosts.draft import Draft
from memory.management.base import Verb
from memory.store.layout import Project, find_project


class HostVerb(Verb):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("host", type=str.lower, choices=HOSTS, help="the agent host")
        parser.add_argument("--dry-run", action="store_true", help="show the diff, and write nothing")

    def handle(self, *args: Any, host: str, repo: Path, db: str, **options: Any) -> None:
        draft = self.change(find_project(repo, db), HOSTS[host], **options)
        for line in report.changes(draft, dry_run=options["dry_run"]):
            self.say(line)
        for line in report.refusals(draft):
            self.warn(line)
        if draft.left_alone:
            sys.exit(1)
        if not draft.changed():
            self.say("Nothing to change.")
        else:
            self.say("Nothing was written." if options["dry_run"] else self.closing(HOSTS[host]))

    def change(self, project: Project, host: Host, **options: Any) -> Draft:
        raise NotImplementedError

    def closing(self, host: Host) -> str:
        raise NotImplementedError
