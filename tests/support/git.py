"""Real git repositories for tests."""

import os
import re
import subprocess
from pathlib import Path
from textwrap import dedent


def git_environment():
    """None of the developer's settings, and no second process after each commit to look for housework."""
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    return inherited | {
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": "maintenance.auto",
        "GIT_CONFIG_VALUE_0": "false",
    }


class GitRepo:
    def __init__(self, root):
        self.root = Path(root)

    @classmethod
    def create(cls, root):
        Path(root).mkdir(parents=True, exist_ok=True)
        repo = cls(Path(root).resolve())
        repo.git("init", "-q", "-b", "main")
        return repo.identify()

    def identify(self):
        is_plain = (self.root / ".git").is_dir()
        folder = ".git" if is_plain else self.git("rev-parse", "--git-common-dir")
        with (self.root / folder / "config").open("a") as settings:
            settings.write("[user]\n\tname = Tester\n\temail = tester@example.com\n")
        return self

    def clone(self, to, *options):
        self.git("clone", "-q", *options, self.root.as_uri(), str(to))
        return type(self)(Path(to).resolve()).identify()

    def git(self, *args):
        env = git_environment()
        done = subprocess.run(["git", *args], cwd=self.root, env=env, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return done.stdout.rstrip("\n")

    def write(self, files):
        """Write {path: text or bytes}. None removes the file."""
        for path, content in files.items():
            file = self.root / path
            if content is None:
                file.unlink()
                continue
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content if isinstance(content, bytes) else dedent(content).encode())

    def commit(self, files=None, message="Change"):
        self.write(files or {})
        self.git("add", "-A")
        summary = self.git("-c", "core.abbrev=no", "commit", "--allow-empty", "-m", message)
        return re.search(r" ([0-9a-f]{40,64})\]", summary)[1]

    def status(self):
        return self.git("status", "--porcelain", "--untracked-files=all").splitlines()
