import errno
import logging
import threading
import webbrowser
from argparse import ArgumentParser
from typing import Any

import waitress
from django.conf import settings

from memory import admin, limits, system
from memory.errors import SidegraphError
from memory.git.files import user_name
from memory.management.base import RepositoryVerb
from memory.models import Repository, TaskRun
from memory.views import sign_in
from sidegraph_site import ports

HOST = "127.0.0.1"
USUAL_PORT = 8743


class Command(RepositoryVerb):
    help = "Serve the review pages to this machine alone, and print a link that signs you in once."
    example = "sidegraph serve --port 9000 --no-browser"

    def add_arguments(self, parser: ArgumentParser) -> None:
        ports.add_argument(parser, USUAL_PORT)
        parser.add_argument("--no-browser", action="store_true", help="only print the link")

    def run(self, repository: Repository, *, port: int | None, no_browser: bool, **options: Any) -> None:
        reviewer = sign_in.local_account(user_name(repository.root_path))
        admin.site.served_from = repository.pk
        server = _listen(port)
        site = f"http://{HOST}:{server.effective_port}"
        self.say(site + sign_in.issue(reviewer))
        self.stdout.flush()
        self.warn(f"Serving {repository.name} at {site}/. The link signs you in once. Ctrl-C stops.")
        _start_jobs(repository)
        # Without a desktop, `webbrowser` would start a text browser in this terminal.
        if not no_browser and system.has_desktop():
            # A link of its own, so that the printed one still works.
            threading.Thread(
                target=webbrowser.open, args=[site + sign_in.issue(reviewer)], daemon=True
            ).start()
        server.run()


def _start_jobs(repository: Repository) -> None:
    from memory.tasks import runs, schedule

    if settings.CELERY_TASK_ALWAYS_EAGER:
        schedule.follow_in_threads()
    # A snapshot follows it, even if it fails.
    runs.request(TaskRun.Job.REFRESH, repository)


def _listen(port: int | None) -> Any:
    from sidegraph_site.wsgi import application

    ports.check(port)
    # A browser's burst of requests for styles is no cause for a warning.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:
        return waitress.create_server(
            application,
            host=HOST,
            port=USUAL_PORT if port is None else port,
            ident="",
            # waitress stores a whole body before we see it. One that is just over the limit gets our message.
            max_request_body_size=2 * limits.REQUEST_BYTES,
        )
    except OSError as error:
        if port is None and error.errno == errno.EADDRINUSE:
            return _listen(0)
        raise SidegraphError(
            f"Port {port} cannot be used: {error.strerror}.", fix="Choose another --port."
        ) from None
