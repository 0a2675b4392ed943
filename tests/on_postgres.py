"""Runs pytest, with these arguments, on a private PostgreSQL."""

import os
import subprocess
import sys

from sidegraph_site.team.services import postgres_programs
from tests.support import scratch, services


def main():
    if not postgres_programs():
        print(
            "Install PostgreSQL (on Debian, `apt install postgresql`) to run the tests on it.",
            file=sys.stderr,
        )
        return 1 if os.environ.get("CI") else 0
    scratch.keep_in_memory()
    with services.postgres() as url:
        tests = [sys.executable, "-m", "pytest", *sys.argv[1:]]
        return subprocess.run(tests, env=os.environ | {"TEST_DATABASE_URL": url}).returncode


if __name__ == "__main__":
    sys.exit(main())
