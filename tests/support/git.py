"""Real git repositories for tests."""

import os
import subprocess
from pathlib import Path
from textwrap import dedent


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
        self.git("config", "user.name", "Tester")
        self.git("config", "user.email", "tester@example.com")
        return self

    def clone(self, to, *options):
        self.git("clone", "-q", *options, self.root.as_uri(), str(to))
        return type(self)(Path(to).resolve()).identify()

    def git(self, *args):
        env = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
        env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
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
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def status(self):
        return self.git("status", "--porcelain", "--untracked-files=all").splitlines()
