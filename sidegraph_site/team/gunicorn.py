"""`gunicorn --config python:sidegraph_site.team.gunicorn`. Flags and WEB_CONCURRENCY overrule this."""

import gc
import os
import shutil
import sys
import tempfile
from typing import Any

from memory.errors import SidegraphError
from sidegraph_site.clients.launcher import isolate

wsgi_app = "sidegraph_site.wsgi:application"
bind = "0.0.0.0:8000"
# Each thread holds a connection to PostgreSQL, which allows 100 unless told otherwise.
workers = int(os.environ.get("WEB_CONCURRENCY") or min(max(os.cpu_count() or 2, 2), 8))
threads = 4
preload_app = True
graceful_timeout = 10
loglevel = "warning"
control_socket_disable = True


def _start() -> None:
    """Before the port opens: a missing setting is one sentence, and the workers share what is imported."""
    isolate()
    try:
        import django
        from django.conf import settings
        from django.urls import get_resolver

        from memory.sync import database

        django.setup()
        if not settings.SIDEGRAPH_SITE_URL:
            raise SidegraphError(
                "SIDEGRAPH_SITE_URL is not set.", fix="Give the address that people will open."
            )
        database.require_current()
        get_resolver().check()
    except SidegraphError as error:
        sys.exit(f"sidegraph: {error}")


def on_exit(server: Any) -> None:
    shutil.rmtree(os.environ["PROMETHEUS_MULTIPROC_DIR"], ignore_errors=True)


def when_ready(server: Any) -> None:
    # A collection in a worker would touch, and so copy, every page that it shares with the others.
    gc.freeze()


_start()
# Each worker keeps its counts of requests here, so that any of them can answer /metrics for all.
os.environ["PROMETHEUS_MULTIPROC_DIR"] = tempfile.mkdtemp(prefix="sidegraph-metrics-")
