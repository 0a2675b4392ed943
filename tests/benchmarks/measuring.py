"""What the benchmarks share."""

import os
import platform
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from tests.support.installed import Installed


def seconds(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


@contextmanager
def clone_of(repository):
    """A throwaway clone, with an empty home of its own and no store."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve() / "clone"
        subprocess.run(["git", "clone", "-q", "--shared", repository, root], check=True)
        checkout = Installed(root).identify()
        checkout.git("rm", "-rq", "--ignore-unmatch", ".sidegraph")
        # celery ignores every name that starts with a digit, as each id does.
        with (root / ".gitignore").open("a") as rules:
            rules.write("\n!/.sidegraph/*/*\n")
        yield checkout


def machine():
    return f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores"


def report(title, rows):
    print(f"{title} ({machine()})")
    for label, taken, *remarks in rows:
        shown = f"{taken:.2f} s" if taken >= 1 else f"{taken * 1000:.0f} ms"
        print(f"  {label:<52}{shown:>9}  {' '.join(remarks)}")
