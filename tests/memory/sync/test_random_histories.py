"""After any sequence of actions, hand edits, git commands and syncs, the mirror equals a rebuilt one."""

import json
import os
import random
from contextlib import suppress

import pytest

from memory.actions import maintain
from memory.errors import SidegraphError
from memory.models import Decision
from memory.recall.refs import Ref
from tests.support import mirror
from tests.support.checkout import CENTS, CHARGE, MONEY, PERSON, REFUND, RETRY, SHOP, Refused

ANCHORS = (CHARGE, REFUND, RETRY, CENTS, "shop/cart.py", "shop", ".", "shop/cart.py::absent")
SEEDS = int(os.environ.get("HISTORY_SEEDS", "4"))
STEPS = 45


class History:
    def __init__(self, shop, seed):
        self.shop, self.rng = shop, random.Random(seed)

    def file(self, *folders):
        folder = self.rng.choice(
            folders or ("decisions", "facts", "bindings", "entities", "events", "domains")
        )
        return self.rng.choice(sorted(self.shop.store.glob(f"{folder}/*.json")))

    def uid(self, *folders):
        return self.file(*folders or ("decisions", "decisions", "facts")).stem

    def title(self):
        return f"Point {self.rng.randrange(25)}"

    def anchors(self):
        return self.rng.sample(ANCHORS, self.rng.randrange(3))

    def add(self):
        self.rng.choice((self.shop.decide, self.shop.propose))(self.title(), *self.anchors(), tags=["t"])

    def add_fact(self):
        fact = {"statement": self.title(), "source": "s", "supports": [self.uid("decisions")]}
        self.shop.tool("propose_decisions", drafts=[], facts=[fact | {"anchors": self.anchors()}])

    def add_domain(self):
        self.shop.tool(
            "add_domain", slug=self.rng.choice("ab"), title="T", summary="S", path_prefixes=["shop"]
        )

    def supersede(self):
        self.shop.supersede(self.uid("decisions"), self.title(), *self.anchors())

    def give_verdict(self):
        self.rng.choice((self.shop.accept, self.shop.reject))(
            self.uid("decisions", "facts", "domains", "events")
        )

    def maintain(self):
        self.shop.tool(self.rng.choice(("confirm_record", "retire_record")), record_id=self.uid())

    def change_anchors(self):
        uid = self.uid()
        self.shop.tool("add_anchors", record_id=uid, anchors=[self.rng.choice(ANCHORS)])
        old = Ref.read(self.rng.choice(self.shop.show(uid)["anchors"])["written"])
        maintain.move_anchor(self.shop.repository, uid, old, self.rng.choice((None, Ref(CENTS))), by=PERSON)

    def save_from_a_script(self):
        Decision.objects.filter(uid=self.uid("decisions")).update(title=self.title())

    def edit_by_hand(self):
        fields = (
            {"title": self.title()},
            {"status": self.rng.choice(("proposed", "accepted", "rejected", "superseded"))},
            {"supersedes": self.uid("decisions")},
            {"supersedes": None},
        )
        self.shop.edit(self.uid("decisions"), **self.rng.choice(fields))

    def damage(self):
        self.file().write_text("{")

    def remove(self):
        self.file().unlink()

    def archive(self):
        file = self.file("decisions")
        line = json.dumps(json.loads(file.read_bytes()) | {"record_type": "decision"})
        self.shop.write({f".sidegraph/archive/{self.rng.randrange(2)}.jsonl": line + "\n"})
        file.unlink()

    def change_code(self):
        changes = (
            SHOP,
            {"shop/money.py": MONEY.replace("100", "1000")},
            {"shop/money.py": MONEY.replace("cents", "pennies")},
            {"shop/money.py": "", "shop/units.py": MONEY},
            {"shop/payments.py": ""},
        )
        self.shop.write(self.rng.choice(changes))

    def commit(self):
        self.shop.commit()

    def go_back(self):
        self.shop.commit()
        self.shop.git("checkout", "-q", self.rng.choice(self.shop.git("rev-list", "--reflog").split()))

    def sync(self):
        self.shop.command(*self.rng.choice((["sync"], ["sync", "--dry-run"], ["pin"], ["refresh"])))

    def ask(self):
        self.shop.context(self.rng.choice(ANCHORS))

    def step(self):
        action = self.rng.choice(
            (
                *(
                    self.add,
                    self.add,
                    self.add,
                    self.add_fact,
                    self.add_domain,
                    self.supersede,
                    self.supersede,
                ),
                *(self.give_verdict, self.give_verdict, self.maintain, self.change_anchors),
                *(self.save_from_a_script, self.edit_by_hand, self.damage, self.remove, self.archive),
                *(self.change_code, self.change_code, self.commit, self.go_back, self.sync, self.ask),
            )
        )
        # A step may be refused, or find no file, or no sound one, to work on.
        with suppress(Refused, SidegraphError, IndexError, json.JSONDecodeError):
            action()


@pytest.mark.parametrize("seed", range(SEEDS))
def test_the_mirror_equals_one_rebuilt_from_the_files(shop, seed):
    history = History(shop, seed)
    for _ in range(3):
        history.add()

    for step in range(STEPS):
        history.step()
        if step % 9 == 8:
            mirror.assert_equals_rebuilt(shop.repository)
