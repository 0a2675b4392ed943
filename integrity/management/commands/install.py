from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from integrity.hosts import setup
from integrity.hosts.catalog import Host
from integrity.hosts.draft import Draft
from integrity.management.host_verb import HostVerb


class Command(HostVerb):
    help = "Connect an agent host: add the MCP server, the hooks and a few instructions to the project."
    example = "sidegraph install claude"

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        about = "also change a project setting that turns the host's hooks off"
        parser.add_argument("--enable-hooks", action="store_true", help=about)

    def change(self, root: Path, host: Host, **options: Any) -> Draft:
        return setup.install(root, host, dry_run=options["dry_run"], enable_hooks=options["enable_hooks"])

    def closing(self, host: Host) -> str:
        return f"{host.next_step} Commit these files, so that your team shares them."
