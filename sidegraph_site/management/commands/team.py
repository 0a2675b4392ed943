from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from memory.management.base import Verb
from sidegraph_site.team import command


class Command(BaseCommand):
    help = command.HELP
    example = command.EXAMPLE
    requires_system_checks = []
    suppressed_base_arguments = Verb.suppressed_base_arguments

    def add_arguments(self, parser: ArgumentParser) -> None:
        command.add_arguments(parser)

    def handle(self, *args: Any, port: int | None, services_only: bool, **options: Any) -> None:
        command.run(port, services_only=services_only)
