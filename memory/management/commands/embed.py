from argparse import ArgumentParser
from typing import TYPE_CHECKING, Any

from memory.errors import SidegraphError
from memory.management.base import RepositoryVerb
from memory.meaning import files
from memory.models import Repository
from memory.recall.text import counted
from memory.sync import freshness, search_index

if TYPE_CHECKING:
    from memory.meaning.model import Model


class Command(RepositoryVerb):
    help = (
        f"Fetch {files.HUB_NAME} (23 MB) from Hugging Face, and have it read this repository's records. "
        "From then on, search on this machine also ranks by meaning. It needs the extra `meaning`."
    )
    example = "sidegraph embed"

    def add_arguments(self, parser: ArgumentParser) -> None:
        choice = parser.add_mutually_exclusive_group()
        choice.add_argument("--fetch-only", action="store_true", help="read no records; works in any folder")
        choice.add_argument("--remove", action="store_true", help="delete the model, and rank by text again")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["remove"]:
            self.say("Removed the model." if files.remove() else "No model was fetched.")
        elif options["fetch_only"]:
            self.fetched_model()
        else:
            super().handle(*args, **options)

    def fetched_model(self) -> "Model":
        try:
            from memory.meaning.model import load
        except ImportError:
            raise SidegraphError(f"The model cannot be used: {files.NO_EXTRA}") from None
        self.say(f"{'Fetched the model to' if files.fetch() else 'The model is in'} {files.folder()}.")
        return load(files.folder())

    def run(self, repository: Repository, **options: Any) -> None:
        # Only now, so that a call in the wrong folder downloads nothing.
        model = self.fetched_model()
        from memory.sync import vectors

        freshness.fresh(repository, everything=True)
        table = vectors.of_records(search_index.of_records(repository), model)
        self.say(f"It has read {counted(len(table.keys), 'record')}.")
        if not files.installed():
            self.warn("Search does not use it while SIDEGRAPH_MODEL is off.")
