from argparse import ArgumentParser
from typing import Any

from integrity.hosts import setup
from integrity.hosts.catalog import Host
from integrity.hosts.draft import Draft
from integrity.management.host_verb import HostVerb
from memory.store.layout import Project


class Command(HostVerb):
    help = "Connect an agent host: add the MCP server, the hooks and a few instructions to the project."
    example = "sidegraph install claude"

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        about = "also change a project setting that turns the host's hooks off"
        parser.add_argument("--enable-hooks", action="store_true", help=about)

    def change(self, project: Project, host: Host, **options: Any) -> Draft:
        dry_run, enable_hooks = options["dry_run"], options["enable_hooks"]
        draft = setup.install(project.root, host, dry_run=dry_run, enable_hooks=enable_hooks)
        if not project.store.exists():
            draft.notes.append("The project has no store yet. `sidegraph init` creates it.")
        return draft

    def closing(self, host: Host) -> str:
        return f"{host.next_step} Commit these files, so that your team shares them."
