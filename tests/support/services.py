"""Private servers for the tests that are about them."""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from sidegraph_site.team.processes import free_port as free_port
from sidegraph_site.team.services import Postgres, ProgramMissing, Redis

PASSWORD = "only-for-the-tests"


def missing(how_to_get_it):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(str(how_to_get_it))


def chromium():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


def wait_until(condition, what):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def redis_server(folder):
    try:
        return Redis(folder, PASSWORD)
    except ProgramMissing as error:
        missing(error)


def postgres_server(folder):
    try:
        return Postgres(folder, PASSWORD, fsync="off", synchronous_commit="off", full_page_writes="off")
    except ProgramMissing as error:
        missing(error)


@contextmanager
def redis():
    """Yields its URL."""
    with tempfile.TemporaryDirectory() as folder, redis_server(Path(folder)) as server:
        yield server.url


@contextmanager
def postgres():
    """Yields the URL of an empty database."""
    with tempfile.TemporaryDirectory() as folder, postgres_server(Path(folder, "postgres")) as server:
        yield server.url
