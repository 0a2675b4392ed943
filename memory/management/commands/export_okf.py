from argparse import ArgumentParser
from typing import Any

from memory.exchange.exports import okf
from memory.management.export_verb import PeerExportVerb, add_audience_flag, add_destination_flags
from memory.models import Repository


class Command(PeerExportVerb):
    help = "Write the memory, without its proposals, as an Open Knowledge Format 0.1 bundle."
    example = "sidegraph export-okf --out knowledge"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--out", default="okf-bundle", metavar="DIR", help="the folder (default: okf-bundle)"
        )
        add_audience_flag(parser)
        add_destination_flags(parser)

    def run(self, repository: Repository, *, audience: str, **options: Any) -> int:
        return self.write_folder(
            repository, okf.files(self.select(repository, audience)), kind="okf", **options
        )
