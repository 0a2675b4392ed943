"""`make test-installs`: each way to install the last commit, with the dependencies that a user gets."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import whole_loop
from tests.support.checkout import SHOP
from tests.support.git import GitRepo
from tests.support.installed import PROJECT, Installed

INSTALLERS = PROJECT / ".installers/bin"
PYTHONS = os.environ.get("PYTHONS", "").split() or [sys.executable]


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    clone = GitRepo(PROJECT).clone(folder / "clone")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-d", folder], cwd=clone.root, check=True)
    (wheel,), (sdist,) = folder.glob("*.whl"), folder.glob("*.tar.gz")
    return {"wheel": wheel, "sdist": sdist, "git": f"git+{clone.root.as_uri()}"}


def commands(installer, python, source, folder):
    """Each puts the program in `folder`/bin."""
    return {
        "pip": [[python, "-m", "venv", folder], [folder / "bin/pip", "install", source]],
        "pipx": [[INSTALLERS / "pipx", "install", "--backend", "pip", "--python", python, source]],
        "uv": [[INSTALLERS / "uv", "tool", "install", "--python", python, source]],
    }[installer]


@pytest.mark.parametrize("python", PYTHONS, ids=lambda python: Path(python).name)
@pytest.mark.parametrize("source", ["wheel", "sdist", "git"])
@pytest.mark.parametrize("installer", ["pip", "pipx", "uv"], ids="by_{}_".format)
def test_the_whole_loop(installer, source, python, sources, browser, tmp_path):
    assert shutil.which(python), f"There is no {python}. Name yours: make test-installs PYTHONS='PATH PATH'"
    folder = tmp_path / "installed"
    places = {
        **dict.fromkeys(("PIPX_HOME", "PIPX_MAN_DIR", "UV_TOOL_DIR"), str(folder / "tools")),
        **dict.fromkeys(("PIPX_BIN_DIR", "UV_TOOL_BIN_DIR"), str(folder / "bin")),
    }
    for command in commands(installer, shutil.which(python), sources[source], folder):
        subprocess.run(command, cwd=tmp_path, env=os.environ | places, check=True)
    project = Installed.create(tmp_path / "shop")
    project.commit(SHOP)

    whole_loop.run(project, folder / "bin/sidegraph", browser, tmp_path / "clone")

    shutil.rmtree(folder)
