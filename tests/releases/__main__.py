"""`python -m tests.releases COMMIT` keeps what that commit writes and offers, as a fixture for later ones."""

import io
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from tests.releases import FOLDER
from tests.support.installed import PROJECT, environment


def git(*arguments):
    return subprocess.run(["git", *arguments], cwd=PROJECT, stdout=subprocess.PIPE, check=True).stdout


def keep(commit):
    fixture = FOLDER / git("rev-parse", "--short=7", f"{commit}^{{commit}}").decode().strip()
    if fixture.exists():
        sys.exit(f"{fixture} exists, and a fixture is never written again.")
    with tempfile.TemporaryDirectory() as code:
        with tarfile.open(fileobj=io.BytesIO(git("archive", commit))) as archive:
            archive.extractall(code, filter="data")
        # These two are today's files, and all that they import is the release's.
        env = environment(code) | {"PYTHONPATH": code, "DJANGO_SETTINGS_MODULE": "tests.settings"}
        made = Path(code, "fixture")
        for script in ("stored.py", "surface.py"):
            subprocess.run([sys.executable, Path(__file__).with_name(script), made], env=env, check=True)
        shutil.copytree(made, fixture)
    print(f"Commit {fixture.relative_to(PROJECT)}, and list it in docs/stability.md.")


if len(sys.argv) != 2:
    sys.exit(__doc__)
keep(sys.argv[1])
