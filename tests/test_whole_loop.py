"""The whole loop from a built wheel. `make test-installs` runs it for each real way to install."""

import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.support import whole_loop
from tests.support.installed import PROJECT


@pytest.fixture(scope="module")
def from_wheel(tmp_path_factory):
    """The command, in an environment that borrows the tests' libraries and holds our wheel."""
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=PROJECT, check=True
    )
    venv.create(folder / "env", symlinks=True)
    python = folder / "env/bin/python"
    install = [sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index"]
    subprocess.run([*install, *folder.glob("*.whl")], check=True)
    (packages,) = folder.glob("env/lib/*/site-packages")
    Path(packages, "libraries.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "env/bin/sidegraph"


def test_a_gotcha_goes_from_one_agent_through_the_browser_to_the_next(
    installed, from_wheel, browser, tmp_path
):
    whole_loop.run(installed, from_wheel, browser, tmp_path / "clone")
