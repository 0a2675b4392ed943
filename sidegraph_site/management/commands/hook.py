import os
from argparse import ArgumentParser
from contextlib import chdir
from typing import Any

from memory.management.base import Verb
from sidegraph_site.clients.hooks import dialects, entry


class Command(Verb):
    """`sidegraph hook` itself runs without Django. This is its help, and `manage.py hook`."""

    help = "Answer an agent host's hook: one JSON object on stdin, one on stdout, and always exit status 0."
    example = """echo '{"session_id": "1"}' | sidegraph hook session-start"""

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("event", choices=entry.EVENTS, help="the moment in the session")
        parser.add_argument("--host", choices=dialects.HOSTS, help="default: claude")

    def handle(self, *args: Any, event: str, host: str | None, **options: Any) -> None:
        with chdir(options["repo"]):
            os.environ.update({"SIDEGRAPH_DIR": options["db"]} if options["db"] else {})
            entry.main([event, *(["--host", host] if host else [])])
