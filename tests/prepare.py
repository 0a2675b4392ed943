"""Installs the programs that some tests need and this machine lacks, as far as that needs no password."""

import os
import shutil
import subprocess
import sys

from playwright.sync_api import sync_playwright

from sidegraph_site.team.services import postgres_programs
from tests.support import services


def has_browser():
    with sync_playwright() as playwright:
        return services.chromium() or os.access(playwright.chromium.executable_path, os.X_OK)


def lacking():
    found = {
        "chromium": has_browser(),
        "redis-server": shutil.which("redis-server"),
        "postgresql": postgres_programs(),
        **{shell: shutil.which(shell) for shell in ("zsh", "fish")},
    }
    return [package for package, is_there in found.items() if not is_there]


def main():
    if (packages := lacking()) and os.geteuid() == 0 and shutil.which("apt-get"):
        quietly = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
        subprocess.run(["apt-get", "update", "-qq"], env=quietly)
        subprocess.run(["apt-get", "install", "-qq", "--no-install-recommends", *packages], env=quietly)
    if not has_browser():
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"])
    if packages := lacking():
        print(f"Install {', '.join(packages)} to run the tests that need them.", file=sys.stderr)


if __name__ == "__main__":
    main()
