import os
import subprocess
import sys
import time

import pytest

from memory import system
from memory.errors import LockHeld
from tests.support.git_hooks import COMMIT, hooked_git


@pytest.fixture
def hooked(shop):
    shop.command("init", "--hooks")
    return shop


def log(checkout):
    file = checkout.root / ".git/sidegraph-refresh/refresh.log"
    return file.read_text() if file.exists() else ""


def start_job(checkout):
    return subprocess.Popen([sys.executable, "-m", "integrity.git_hooks.job"], cwd=checkout.root)


def queued_job(checkout):
    """A job that has taken the checkout's place in the queue."""
    place = checkout.root / ".git/sidegraph-refresh/queue"
    place.mkdir(exist_ok=True)
    job = start_job(checkout)
    while True:
        try:
            with system.locked(place, patience=0):
                if job.poll() is not None:  # It met this very look at the place.
                    job = start_job(checkout)
        except LockHeld:
            return job
        time.sleep(0.02)


def test_a_commit_neither_waits_for_its_refresh_nor_meets_a_lock(hooked):
    with hooked_git(hooked.root) as git, system.locked(hooked.store):
        hooked.write({"shop/new.py": "def new(): ...\n", "integrity/__init__.py": "raise SystemExit(9)"})
        git("add", "-A")
        assert git(*COMMIT, "--all", "--quiet") == "" and "Done." not in log(hooked)

    assert "The code graph has 6 source files" in log(hooked) and log(hooked).endswith("Done.\n")
    assert hooked.status() == []


def test_all_that_is_asked_during_a_refresh_makes_one_more(hooked):
    with system.locked(hooked.root / ".git/sidegraph-refresh"):
        waiting = queued_job(hooked)
        with hooked_git(hooked.root) as git:
            for _ in range(3):
                git(*COMMIT)
        assert log(hooked) == ""
    waiting.wait()

    assert log(hooked).count("Refreshing") == log(hooked).count("Done.") == 1


def test_a_killed_job_leaves_no_lock(hooked):
    with system.locked(hooked.root / ".git/sidegraph-refresh"):
        killed = queued_job(hooked)
        killed.kill()
        killed.wait()

    with hooked_git(hooked.root) as git:
        git(*COMMIT)

    assert log(hooked).count("Done.") == 1


def test_a_branch_with_no_store_is_passed_over_and_a_failure_is_logged(hooked):
    with hooked_git(hooked.root) as git:
        git("rm", "-r", "--quiet", ".sidegraph")
        git(*COMMIT)
    assert log(hooked) == "" and not hooked.store.exists()

    hooked.write({".sidegraph/format": "sidegraph-store 9.0.0\n"})
    with hooked_git(hooked.root) as git:
        assert git(*COMMIT, "--quiet") == ""
    assert "newer format" in log(hooked) and log(hooked).endswith("Failed (1).\n")


def test_each_store_that_asked_is_refreshed_whatever_the_environment_says(shop, tmp_path):
    shop.command("init", "--hooks", "--db", "notes/memory")
    elsewhere = {
        "SIDEGRAPH_DIR": "other",
        "CLAUDE_PROJECT_DIR": str(tmp_path),
        "GIT_DIR": str(shop.root / ".git"),
    }

    with hooked_git(shop.root, os.environ | elsewhere) as git:
        git(*COMMIT)

    assert f"Refreshing {shop.root}/notes/memory\n" in log(shop) and log(shop).count("Done.") == 2
