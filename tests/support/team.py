"""Branches and clones that change one store apart, and then meet."""

import json
import random
import subprocess
from collections import Counter
from contextlib import suppress

from memory.actions import maintain, merging, review
from memory.errors import SidegraphError
from memory.recall.conflicts import conflicted_files
from memory.recall.refs import Ref
from memory.store.standing import OPEN
from memory.sync import freshness
from tests.support.checkout import AGENT, CART, CENTS, CHARGE, MONEY, PERSON, REFUND, RETRY, Refused
from tests.support.git import git_environment

ANCHORS = (CHARGE, "shop/payments.py::charge", REFUND, RETRY, CENTS, "Cart.total", "shop/cart.py", "deploy")
# Any clone may make each of these, and the code still merges.
REFACTORINGS = (
    {"shop/money.py": "", "shop/units.py": MONEY},
    {"shop/cart.py": CART.replace("class Cart", "class Basket")},
)


def attempt(checkout, *arguments):
    """Run a git command that may stop at a conflict. True if it did not."""
    env = git_environment() | {"GIT_EDITOR": "true"}
    done = subprocess.run(["git", *arguments], cwd=checkout.root, env=env, capture_output=True, text=True)
    assert "Traceback" not in done.stderr, done.stderr
    return done.returncode == 0


def unmerged(checkout):
    return checkout.git("diff", "--name-only", "--diff-filter=U").splitlines()


def apart(checkout, *actions, options=()):
    """Run each action on a branch of its own, merge all into the first, and return what each returned.

    Conflict markers stay in the files. Those of every merge but the last are committed.
    """
    base, results, tips = checkout.commit(), [], []
    for action in actions:
        checkout.git("checkout", "-q", "--detach", base)
        results.append(action())
        tips.append(checkout.commit(message=f"Side {len(tips)}"))
    checkout.git("checkout", "-q", tips[0])
    for tip in tips[1:]:
        if unmerged(checkout):
            checkout.commit()
        assert attempt(checkout, "merge", "--no-edit", *options, tip) or unmerged(checkout)
    return results


def resolve(checkout):
    """The old bytes of each file that was resolved, by path."""
    kept = {}
    assert merging.resolve_conflicts(checkout.repository, keep=kept.__setitem__) == list(kept)
    return kept


def conflicted(checkout):
    repository = checkout.repository
    freshness.catch_up(repository, everything=True)
    return conflicted_files(repository)


def memory_of(checkout):
    return checkout.json("list"), checkout.tool("list_domains", limit=100, budget_chars=100_000)


class Team:
    """Three clones at work, at random. Without the driver, they commit conflict markers and resolve later."""

    def __init__(self, origin, seed, *, driver):
        self.rng, self.driver = random.Random(seed), driver
        self.written, self.counts = set(), Counter()
        self.anchored, self.ended = set(), set()
        self.written |= {origin.decide("Taken", RETRY), origin.propose("Asked", CENTS)}
        for _ in range(2):
            self.capture(origin)
        self.base = origin.commit()
        self.clones = [origin.clone(origin.root.with_name(f"clone-{name}")) for name in "abc"]
        for clone in self.clones:
            clone.git("config", "merge.conflictStyle", self.rng.choice(("merge", "diff3", "zdiff3")))
            if driver:
                merging.register_driver(clone.repository)

    def work(self, steps):
        actions = (
            *(self.capture, self.capture, self.add_domain, self.ratify, self.ratify, self.ratify),
            *(self.supersede, self.supersede, self.retire, self.add_anchor, self.move_anchor, self.pin),
        )
        for _ in range(steps):
            clone, other = self.rng.sample(self.clones, 2)
            if self.rng.random() < 0.2:
                self.meet(clone, self.tip(other), self.rng.choice(("merge", "rebase", "squash")))
                continue
            action = self.rng.choice(actions)
            # The record that was drawn may be closed, or have no anchor, or need a person.
            with suppress(Refused, SidegraphError, IndexError):
                action(clone)
                self.counts[action.__name__] += 1
            clone.commit()

    def finish(self):
        """Each merges the others' last work by itself, in an order of its own: none just copies a result."""
        tips = [self.tip(clone) for clone in self.clones]
        for clone in self.clones:
            for tip in self.rng.sample(tips, len(tips)):
                self.meet(clone, tip, "merge")

    def tip(self, clone):
        return clone.root, clone.git("rev-parse", "HEAD")

    def meet(self, clone, tip, how):
        clone.git("fetch", "-q", str(tip[0]), tip[1])
        commands = {"merge": ["merge", "--no-edit"], "squash": ["merge", "--squash"], "rebase": ["rebase"]}
        is_done = attempt(clone, *commands[how], tip[1])
        self.counts[how] += 1
        while not is_done:
            assert unmerged(clone) and not self.driver, (how, clone.git("diff"))
            self.commit_markers_and_resolve(clone)
            is_done = how != "rebase" or attempt(clone, "rebase", "--continue")
        if how == "squash":
            clone.commit()

    def commit_markers_and_resolve(self, clone):
        paths = sorted(path.removeprefix(".sidegraph/") for path in unmerged(clone))
        self.counts["files with markers"] += len(paths)
        clone.commit()
        assert conflicted(clone) == paths and not clone.problems(), clone.problems()
        before = memory_of(clone)
        assert list(resolve(clone)) == paths
        assert memory_of(clone) == before
        clone.git("commit", "-qa", "--amend", "--allow-empty", "--no-edit")

    def pick(self, clone, *folders):
        """Mostly one of the oldest that are open, so that clones often change the same record."""
        files = [file for folder in folders for file in clone.store.glob(f"{folder}/*.json")]
        uids = sorted(file.stem for file in files)
        still_open = sorted(file.stem for file in files if json.loads(file.read_bytes())["status"] in OPEN)
        return self.rng.choice(self.rng.choice((still_open[:2], still_open[:3], still_open[:3], uids)))

    def title(self):
        self.counts["titles"] += 1
        return f"Point {self.counts['titles']}"

    def capture(self, clone):
        title, anchor = self.title(), self.rng.choice(ANCHORS)
        if self.rng.random() < 0.25:
            self.written.add(clone.tool("add_fact", statement=title, source="log", anchors=[anchor])["id"])
        else:
            add = self.rng.choice((clone.decide, clone.propose, clone.propose))
            self.written.add(add(title, anchor, tags=[self.rng.choice("xy")]))

    def add_domain(self, clone):
        fields = {"title": self.title(), "summary": "An area.", "path_prefixes": ["shop"]}
        self.written.add(clone.tool("add_domain", slug=self.rng.choice("ab"), **fields)["domain_id"])

    def ratify(self, clone):
        give, by = self.rng.choice((review.accept, review.reject)), self.rng.choice((PERSON, AGENT))
        give(clone.repository, self.pick(clone, "decisions", "facts", "domains"), by=by)

    def supersede(self, clone):
        self.written.add(clone.supersede(self.pick(clone, "decisions"), self.title()))

    def retire(self, clone):
        uid = self.pick(clone, "decisions", "facts")
        maintain.retire(clone.repository, uid, by=PERSON)
        self.ended.add(uid)

    def add_anchor(self, clone):
        uid = self.pick(clone, "decisions", "facts")
        outcome = maintain.add_anchors(clone.repository, uid, [Ref.read(self.rng.choice(ANCHORS))], by=AGENT)
        self.anchored.update((uid, bound.entity_id) for bound in outcome.anchors if bound.entity_id)

    def move_anchor(self, clone):
        uid = self.pick(clone, "decisions", "facts")
        old = Ref.read(self.rng.choice(clone.show(uid)["anchors"])["written"])
        maintain.move_anchor(clone.repository, uid, old, Ref.read(self.rng.choice(ANCHORS)), by=PERSON)

    def pin(self, clone):
        clone.commit(self.rng.choice(REFACTORINGS))
        clone.command("pin")

    def assert_nothing_is_lost(self):
        for clone in self.clones:
            records, domains = memory_of(clone)
            states = {each["id"]: each["status"] for each in (*records, *domains["domains"])}
            assert states.keys() == self.written and not clone.problems() and not clone.status()
            assert all(states[uid] not in ("accepted", "proposed") for uid in self.ended)
            for uid, entity_id in self.anchored:
                assert entity_id in [binding["entity_id"] for binding in clone.stored(uid, "bindings")]

    def assert_all_agree(self):
        trees = {clone.git("rev-parse", "HEAD^{tree}") for clone in self.clones}
        assert len(trees) == 1, [clone.git("ls-tree", "-r", "HEAD") for clone in self.clones]
        first, *others = (_without_history(memory_of(clone)) for clone in self.clones)
        assert all(other == first for other in others)


def _without_history(memory):
    """The commits that an anchor was followed through are each clone's own."""
    for record in memory[0]:
        for anchor in record["anchors"]:
            anchor.pop("moves", None)
    return memory
