from argparse import ArgumentParser
from typing import Any

from memory.actions import outbox, upkeep
from memory.management.base import RepositoryVerb, add_json_flag
from memory.models import Repository
from memory.recall.text import counted, echo, one_line
from memory.store.encoding import Json
from memory.sync.signals import synced


class Command(RepositoryVerb):
    help = "Write pending changes to the files, then read changed files into the database."
    example = "sidegraph sync --dry-run"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--dry-run", action="store_true", help="say what would be done, and do nothing")
        parser.add_argument(
            "--force", action="store_true", help="read every file, changed or not, and check the database"
        )
        parser.add_argument(
            "--check", action="store_true", help="exit 2 on a damaged file, a conflict or an orphan"
        )
        parser.add_argument("--discard", type=int, metavar="N", help="first give up pending change N")
        add_json_flag(parser, "the report")

    def run(
        self,
        repository: Repository,
        *,
        dry_run: bool,
        force: bool,
        check: bool,
        as_json: bool,
        **options: Any,
    ) -> int:
        if options["discard"] is not None and not dry_run:
            self.warn(one_line(f"Discarded: {outbox.discard(repository, options['discard'])}"))
        report = upkeep.sync(repository, dry_run=dry_run, force=force)
        # Following anchors can mean parsing, which only these two reports need.
        if (as_json or check) and not dry_run:
            report = upkeep.sync_anchors(repository, force=force) | report
            report["synced"] |= any(report["in"].values())
        if as_json:
            self.say_json(report)
        else:
            self._describe(report)
        if not dry_run:
            self._announce(repository, report)
        troubles = (report["problems"], report.get("stale_decisions"), report.get("slug_conflicts"))
        unwritten = [change for change in report["out"] if change["detail"]]
        return 2 if check and (any(troubles) or unwritten) else 0

    def _announce(self, repository: Repository, report: Json) -> None:
        for _, error in synced.send_robust(type(self), repository=repository, report=report):
            if error:
                self.warn(f"The sync is done, but the dashboard got no snapshot of it: {echo(error, 200)}")

    def _describe(self, report: Json) -> None:
        for change in report["out"]:
            outcome = f"{change['outcome']}. {change['detail'] or ''}"
            self.say(one_line(f"Out: pending change {change['id']} ({change['summary']}): {outcome}"))
        files = ", ".join(f"{count:,} {outcome}" for outcome, count in report["in"].items() if count)
        self.say(f"In: {files or 'no file changed'}.")
        if report["dry_run"]:
            self.say("This was a dry run.")
        else:
            self.say(f"The database holds {counted(report['records'], 'record')}.")
        for record in report.get("stale_decisions", ()):
            self.say(one_line(f"Orphaned: {record['id']} {record['title']}"))
        for slug in report.get("slug_conflicts", ()):
            self.say(f"Several accepted domains have the slug {slug}.")
        self.warn_of(report["problems"])
