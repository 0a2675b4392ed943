import json
import os

import pytest

from tests.support import health
from tests.support.git import GitRepo
from tests.support.installed import SCRIPTS


class Project(GitRepo):
    """`install` needs no store, and no database."""

    def attempt(self, *arguments):
        return health.run(self, *arguments)

    def run(self, *arguments):
        done = self.attempt(*arguments)
        assert done.status == 0, done.err
        return done.out

    def text(self, name):
        return (self.root / name).read_bytes().decode()

    def json(self, name):
        return json.loads(self.text(name))

    def write_json(self, name, value):
        self.write({name: json.dumps(value, indent=2) + "\n"})

    def tree(self):
        """Every file's bytes, and every folder."""
        paths = (path for path in self.root.rglob("*") if ".git" not in path.parts)
        return {str(path.relative_to(self.root)): path.is_file() and path.read_bytes() for path in paths}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A person with Sidegraph, and with no settings of their own."""
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for moved in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(moved, raising=False)
    monkeypatch.setenv("PATH", f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}")
    return Project(tmp_path / "home")


@pytest.fixture
def project(tmp_path):
    return Project.create(tmp_path / "project")
