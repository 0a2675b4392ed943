from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from memory.actions import upkeep
from memory.management.base import RepositoryVerb, add_json_flag
from memory.models import Repository
from memory.recall.text import counted
from memory.store.encoding import Json


class Command(RepositoryVerb):
    help = "Parse the source files that changed, and follow every anchor. Answers do this as they need it."
    example = "sidegraph refresh"

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_json_flag(parser, "the report")

    def run(self, repository: Repository, *, as_json: bool, **options: Any) -> None:
        report = refresh_or_queue(repository)
        if as_json:
            self.say_json({"queued": report is None, **(report or {})})
        else:
            self.say(summary(report))
        for problem in report["problems"] if report else ():
            self.warn(f"Graphify's graph was not used: {problem}")


def refresh_or_queue(repository: Repository) -> Json | None:
    if settings.CELERY_TASK_ALWAYS_EAGER:
        # The task would make this very call, after loading Celery for a quarter of the command's time.
        return upkeep.refresh(repository)
    from memory.tasks import request_refresh

    return request_refresh(repository.pk)


def summary(report: Json | None) -> str:
    if report is None:
        return "A worker will refresh the code graph."
    anchors = ", ".join(f"{count:,} {state}" for state, count in report["anchors"].items())
    graph = (
        f"The code graph has {counted(report['source_files'], 'source file')}; {report['parsed']:,} changed."
    )
    return graph + (f" Anchors: {anchors}." if anchors else "")
