from typing import Any

from integrity.hosts import setup
from integrity.hosts.catalog import Host
from integrity.hosts.draft import Draft
from integrity.management.host_verb import HostVerb
from memory.store.layout import Project


class Command(HostVerb):
    help = "Disconnect an agent host: take out what `install` added. The records stay."
    example = "sidegraph uninstall claude"

    def change(self, project: Project, host: Host, **options: Any) -> Draft:
        return setup.uninstall(project.root, host, dry_run=options["dry_run"])

    def closing(self, host: Host) -> str:
        return f"{host.title} is disconnected from its next start."
