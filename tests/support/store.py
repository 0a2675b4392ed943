"""A repository's store, read and edited as a person with an editor would."""

import json
import shutil
from contextlib import contextmanager
from pathlib import Path

from tests.support.git import GitRepo

FIXTURES = Path(__file__).parents[1] / "fixtures"


class WithStore(GitRepo):
    @classmethod
    def from_fixture(cls, name, folder):
        root = folder / name
        shutil.copytree(FIXTURES / name / "project", root)
        shutil.copytree(FIXTURES / name / "store", root / ".sidegraph")
        (root / ".sidegraph/gitignore").rename(root / ".sidegraph/.gitignore")
        checkout = cls.create(root)
        checkout.commit()
        return checkout

    @property
    def store(self):
        return self.root / ".sidegraph"

    def file(self, uid, folder="decisions"):
        return self.store / folder / f"{uid}.json"

    def stored(self, uid, folder="decisions"):
        return json.loads(self.file(uid, folder).read_bytes())

    def edit(self, uid, folder="decisions", **fields):
        """In place, as an editor saves: the folder is not touched."""
        self.file(uid, folder).write_text(json.dumps(self.stored(uid, folder) | fields), "utf-8")

    def events(self, uid):
        found = (json.loads(file.read_bytes()) for file in sorted(self.store.glob("events/*.json")))
        return [event for event in found if event["record_id"] == uid]

    def configure(self, text):
        self.write({".sidegraph/config.toml": text})

    def replace(self, path, old, new):
        text = (self.root / path).read_text()
        assert old in text
        (self.root / path).write_text(text.replace(old, new))

    def contents(self):
        files = (file for file in self.root.rglob("*") if ".git" not in file.parts and file.is_file())
        return {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in files}

    @contextmanager
    def stays_untouched(self):
        before = self.contents()
        yield
        assert self.contents() == before
