"""Running git so that its hooks fire, and waiting for what they start in the background."""

import os
import subprocess
from contextlib import contextmanager

NAMES = ("post-commit", "post-merge", "post-checkout")
COMMIT = ("commit", "--allow-empty", "-m", "Change")


@contextmanager
def hooked_git(root, env=None):
    """Yields a function that runs git. The block ends when every process that git left behind has ended."""
    reading, writing = os.pipe()

    def git(*arguments, cwd=root):
        done = subprocess.run(
            ["git", *arguments], cwd=cwd, env=env, pass_fds=[writing], capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    try:
        yield git
    finally:
        os.close(writing)
        os.read(reading, 1)
        os.close(reading)


def script(file, content, mode=0o755):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    file.chmod(mode)
    return file


def jobs_started(checkout, *arguments):
    """How many jobs a git command starts. A script stands in for Python, so that none of them runs."""
    helper = checkout.root / ".git/sidegraph-refresh"
    tally = helper / "tally"
    tally.write_text("")
    python = (helper / "python").read_bytes()
    recorder = script(helper / "recorder", f"#!/bin/sh\necho >>'{tally}'\n")
    (helper / "python").write_text(f"{recorder}\n")
    with hooked_git(checkout.root) as git:
        git(*arguments)
    (helper / "python").write_bytes(python)
    return len(tally.read_text())


def line_to_add(output):
    (line,) = (line.strip() for line in output.splitlines() if line.startswith("  sh "))
    return line
