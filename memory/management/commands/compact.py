from argparse import ArgumentParser
from collections import defaultdict
from typing import Any

from memory.actions.compact import SETTLED_DAYS, Refused, compact
from memory.management.base import RepositoryVerb
from memory.models import Repository
from memory.recall.text import counted, one_line, some_of
from memory.store.packing import Plan

_MOST_NAMED = 5


class Command(RepositoryVerb):
    help = "Pack closed decisions and domains into the archive; or settled files into a store's shards."
    example = "sidegraph compact --older-than 90 --dry-run"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--dry-run", action="store_true", help="list what would be packed")
        parser.add_argument(
            "--older-than", type=int, metavar="N", help="without shards: only what ended at least N days ago"
        )
        parser.add_argument(
            "--settled-days",
            type=int,
            metavar="N",
            help=f"with shards: only files unchanged on this branch for N days (default: {SETTLED_DAYS})",
        )
        parser.add_argument(
            "--any-branch", action="store_true", help="with shards: off the default branch too"
        )

    def run(self, repository: Repository, *, dry_run: bool, **options: Any) -> int:
        limits = {name: options[name] for name in ("older_than", "settled_days", "any_branch")}
        try:
            plan = compact(repository, dry_run=dry_run, **limits)
        except Refused as refusal:
            self.warn(f"sidegraph: {refusal}")
            return 2
        if dry_run:
            for path in plan.removals:
                self.say(one_line(path))
        self.say(_summary(plan, dry_run=dry_run))
        self._say_kept(plan)
        self.warn_of_damage(repository)
        return 0

    def _say_kept(self, plan: Plan) -> None:
        by_reason = defaultdict(list)
        for path, reason in plan.kept.items():
            by_reason[reason].append(path)
        for reason, paths in by_reason.items():
            self.say(one_line(f"Kept {some_of(paths, _MOST_NAMED)}: {reason}."))


def _summary(plan: Plan, *, dry_run: bool) -> str:
    if not plan.removals:
        return "There is nothing to pack."
    shards = sum(path.startswith("shards/") for path in plan.writes)
    where = counted(shards, "shard") if shards else next(iter(plan.writes), "the archive")
    moved = f"{counted(len(plan.removals), 'file')} into {where}."
    return f"Would pack {moved}" if dry_run else f"Packed {moved} Commit the whole change together."
