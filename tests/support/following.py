"""A repository in which anchors are captured and then located, as the application does it."""

import json
import shutil
from dataclasses import replace

from memory.git.files import list_files
from memory.git.layout import head_commit
from memory.graph.cache import MemoryCache
from memory.graph.follow import Follower, take_fingerprint
from memory.graph.parses import Parses
from memory.graph.places import Origin, Place, Target
from memory.graph.tree import WorkingTree
from tests.support.git import GitRepo

STORE = ".store"
ARRIVALS = ("committed", "uncommitted", "shallow", "no git")

CHARGE = """
def charge(card, amount):
    token = vault.tokenise(card.number, card.expiry)
    receipt = gateway.send(token, amount, retries=0)
    ledger.append(receipt.id, amount)
    return receipt
"""
REFUND = """
def refund(receipt, reason):
    if receipt.age > window.days:
        raise TooLate(receipt.created)
    audit.note(reason, user=session.owner)
    return bank.reverse(receipt.reference)
"""
REPORT = """
def report(rows, title):
    lines = [title.upper(), rule(len(title))]
    for row in sorted(rows, key=by_date):
        lines.append(format_row(row))
    return newline.join(lines)
"""


def in_class(name, *functions):
    body = "".join(function.replace("(", "(self, ", 1) for function in functions)
    return f"\nclass {name}:" + body.replace("\n", "\n    ").rstrip(" ")


def place(text):
    path, _, name = text.partition("::")
    return Place(path, name)


class Project(GitRepo):
    def __init__(self, root):
        super().__init__(root)
        self.cache = MemoryCache()
        self.records = 0

    def tree(self):
        files = {path for path in list_files(self.root, STORE) if (self.root / path).exists()}
        return WorkingTree(self.root, files, Parses(self.cache))

    def follower(self):
        return Follower(self.tree(), self.cache, exclude=STORE)

    def capture(self, anchor):
        return self.capture_all([anchor])[0]

    def capture_all(self, anchors):
        tree = self.tree()
        return [self._capture(tree, place(anchor)) for anchor in anchors]

    def peer(self, anchor, **fields):
        """An origin as the peer writes it: no fingerprint."""
        at = place(anchor)
        target = Target.SYMBOL if at.name else Target.FILE
        return replace(Origin(target, at, head_commit(self.root), record_file=self._record()), **fields)

    def locate(self, origin):
        with self.follower() as follower:
            return follower.locate([origin])[0]

    def where(self, origin):
        location = self.locate(origin)
        return f"{location.state} {location.place}"

    def arrive(self, how, files):
        """Make a change, and give the checkout in which it has arrived in one of the `ARRIVALS`."""
        self.write(files)
        if how == "no git":
            shutil.rmtree(self.root / ".git")
        elif how != "uncommitted":
            self.commit()
        return self.clone(self.root.with_name("shallow"), "--depth=1") if how == "shallow" else self

    def _record(self):
        self.records += 1
        path = f"{STORE}/decisions/{self.records}.json"
        self.write({path: "{}"})
        return path

    def _capture(self, tree, at):
        target = Target.SYMBOL if at.name else Target.DIRECTORY if at.path in tree.folders else Target.FILE
        fingerprint = json.loads(json.dumps(take_fingerprint(tree, target, at)))
        own = tree.outline(at.path).get(at.name)
        lookalikes = own and tuple(
            Place(path, symbol.name)
            for path, outline in sorted(tree.outlines(tree.files).items())
            for symbol in outline.symbols
            if (symbol.short_name == own.short_name or symbol.body == own.body) and (path, symbol.name) != at
        )
        return Origin(target, at, head_commit(self.root), fingerprint, lookalikes, self._record())
