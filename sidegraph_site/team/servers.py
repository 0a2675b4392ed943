"""The site's own three processes. `environment` holds its settings."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sidegraph_site.team.processes import HOST, Server, listens

# -P keeps the current folder, which may have a `memory` package of its own, off the path.
PYTHON = (sys.executable, "-P")
_CELERY = (*PYTHON, "-m", "celery", "--quiet", "--app=sidegraph_site.celery")


def web(environment: Mapping[str, str], port: int, **options: Any) -> Server:
    command = [
        *PYTHON,
        "-m",
        "gunicorn",
        "--config=python:sidegraph_site.team.gunicorn",
        f"--bind={HOST}:{port}",
    ]
    return Server(
        "The web server", command, is_ready=lambda: listens(port), **_at_home(environment), **options
    )


def worker(environment: Mapping[str, str], *, concurrency: int = 4, **options: Any) -> Server:
    command = [*_CELERY, "worker", f"--concurrency={concurrency}", "--without-mingle", "--without-gossip"]
    return Server("The worker", command, **_at_home(environment), **options)


def beat(environment: Mapping[str, str], **options: Any) -> Server:
    return Server("Beat", [*_CELERY, "beat"], **_at_home(environment), **options)


def _at_home(environment: Mapping[str, str]) -> dict[str, Any]:
    """Beat keeps its schedule in the current folder."""
    return {"env": environment, "cwd": Path(environment["SIDEGRAPH_HOME"])}
