import json

import pytest

from tests.support import mirror
from tests.support.checkout import Checkout


class Importer(Checkout):
    @property
    def inbox(self):
        return self.root.with_name("inbox.jsonl")

    def take(self, content, *options):
        """Import a checkout's whole export, a list of lines' objects, or bytes. Returns the report."""
        if isinstance(content, Checkout):
            content = content.command("export", "jsonl", "--audience", "private").encode()
        elif isinstance(content, list):
            content = "".join(json.dumps(line) + "\n" for line in content).encode()
        self.inbox.write_bytes(content)
        return self.json("import", str(self.inbox), *options)

    def outcomes(self, content, *options):
        return {entry["id"]: entry["outcome"] for entry in self.take(content, *options)["records"]}

    def check(self):
        """Both tools' rules for a store, and for its changes since the last commit."""
        self.command("verify", "--against", "HEAD")


@pytest.fixture
def other(shop, tmp_path):
    """A clone of the shop from before it had records."""
    clone = Importer(shop.clone(tmp_path / "other").root)
    yield clone
    mirror.assert_equals_rebuilt(clone.repository)


@pytest.fixture
def lines_of():
    def lines(checkout, audience="private"):
        return list(map(json.loads, checkout.command("export", "jsonl", "--audience", audience).splitlines()))

    return lines
