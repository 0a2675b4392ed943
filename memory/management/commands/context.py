from argparse import ArgumentParser
from typing import Any

from memory.management.arguments import whole_number
from memory.management.base import RepositoryVerb
from memory.models import Repository
from memory.recall.context import task_context
from memory.recall.task_types import TASK_TYPES


class Command(RepositoryVerb):
    help = "Print what an agent is told about some code: the answer of get_task_context."
    example = "sidegraph context shop/payments.py::Gateway.charge"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "seeds",
            nargs="*",
            metavar="SEED",
            help="PATH, PATH:LINE, PATH::Name or Name; with none, the domains",
        )
        parser.add_argument(
            "--task-type", choices=list(TASK_TYPES), help="rank the records for this kind of task"
        )
        parser.add_argument("--trusted-only", action="store_true", help="only records that a person reviewed")
        parser.add_argument("--at", default="", metavar="TIME", help="as of a date or a commit")
        parser.add_argument("--workspace", action="store_true", help="also the repositories in config.toml")
        parser.add_argument("--memory-budget", type=whole_number, metavar="N", help="characters for records")
        parser.add_argument(
            "--structure-budget", type=whole_number, metavar="N", help="characters for the map"
        )

    def run(self, repository: Repository, *, seeds: list[str], **options: Any) -> None:
        chosen = {
            name: options[name]
            for name in ("trusted_only", "memory_budget", "structure_budget", "at", "workspace")
        }
        typed = [self.ref(repository, seed) for seed in seeds]
        self.say(
            task_context(repository, typed, task_type=options["task_type"] or "", route="command", **chosen)
        )
