"""Running the health checks on a checkout, carrying out their fixes, and moving the clock."""

import os
import shlex
import shutil
import subprocess
from contextlib import contextmanager
from datetime import timedelta
from unittest import mock

from ulid import ULID

from integrity import notices
from integrity.checks import Surface, inspection, run_checks, running
from memory.management.base import RepositoryVerb
from memory.store import times
from memory.store.events import Actor
from memory.sync import freshness
from tests.support.checkout import SHOP, Checkout

# So that a busy machine does not make a check run out of time.
PATIENCE = 60.0


def allowing(seconds):
    return mock.patch.multiple(
        inspection, GIT_SECONDS=seconds, SESSION_SECONDS=seconds, COMMAND_SECONDS=seconds
    )


def results(checkout, surface=Surface.DOCTOR, *, seconds=PATIENCE, **options):
    with allowing(seconds):
        return {each.check: each for each in run_checks(checkout.repository, surface, **options)}


def result(checkout, check, surface=Surface.DOCTOR, **options):
    """Of this check alone, which spares the git processes of all the others."""
    alone = [each for each in running.all_checks() if each.id == check]
    with mock.patch.object(running, "all_checks", lambda: alone):
        found = results(checkout, surface, **options)[check]
    assert "It failed with" not in found.reason
    return found


def outcome(checkout, check, surface=Surface.DOCTOR, **options):
    return result(checkout, check, surface, **options).outcome


def problem(checkout, check, surface=Surface.DOCTOR, **options):
    found = result(checkout, check, surface, **options)
    assert found.problem, found.line
    return found.problem


def start_session(checkout):
    repository = checkout.repository
    freshness.fresh(repository, everything=True)
    with allowing(PATIENCE):
        return notices.at_session_start(repository)


def carry_out(checkout, fix):
    """Paste a fix as a person would. Our own verbs run in this process, which has the database."""
    if not fix.startswith("sidegraph "):
        subprocess.run(["sh", "-ec", fix], cwd=checkout.root, check=True, capture_output=True)
        return
    # A verdict is a person's only at a terminal.
    terminal = mock.patch.object(
        RepositoryVerb, "actor", lambda *_: Actor("Tester", "terminal", is_person=True)
    )
    with terminal:
        for line in fix.split(" && "):
            checkout.command(*shlex.split(line)[1:])


def assert_fix_clears(checkout, check):
    carry_out(checkout, problem(checkout, check).fix)
    assert outcome(checkout, check) == "clean"


@contextmanager
def later(**period):
    now = times.now
    with mock.patch.object(times, "now", lambda: now() + timedelta(**period)):
        yield


def ago(**period):
    return times.now() - timedelta(**period)


def id_from(**period):
    return str(ULID.from_datetime(ago(**period)))


def backdate(file, **period):
    os.utime(file, (ago(**period).timestamp(),) * 2)


def without_git(folder):
    checkout = Checkout(folder)
    checkout.write(SHOP)
    checkout.store.mkdir()
    checkout.init()
    return checkout


def wrap_git(monkeypatch, folder, script):
    """Put a `git` on the PATH that first runs this shell script. `$REAL` is git itself."""
    file = folder / "bin" / "git"
    file.parent.mkdir()
    file.write_text(f'#!/bin/sh\nREAL={shlex.quote(shutil.which("git"))}\n{script}\nexec "$REAL" "$@"\n')
    file.chmod(0o755)
    monkeypatch.setenv("PATH", str(file.parent), prepend=os.pathsep)
