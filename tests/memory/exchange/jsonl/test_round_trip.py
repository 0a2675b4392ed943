"""Whatever was done to a store, its export imports to the same memory."""

import json
import random
from contextlib import suppress

import pytest

from memory.actions import disputes, maintain, reminders, reversing
from memory.actions.audiences import set_audience
from memory.errors import SidegraphError
from memory.recall.refs import Ref
from tests.support.checkout import AGENT, CENTS, CHARGE, PERSON, REFUND, Checkout, Refused

ANCHORS = (CHARGE, REFUND, CENTS, "shop/cart.py", "shop", ".")
WORDS = ("retry", "Größe", "価格", "🙂", '"q"', "a\\b", "one\u2028two", "x\ny", "\x85", "{}")


class History:
    def __init__(self, shop, seed):
        self.shop, self.rng = shop, random.Random(seed)

    def uid(self, *folders):
        files = [
            file
            for folder in folders or ("decisions", "facts")
            for file in self.shop.store.glob(f"{folder}/*")
        ]
        return self.rng.choice(sorted(files)).stem

    def text(self):
        return f"Point {self.rng.randrange(1000)} {self.rng.choice(WORDS)}."

    def by(self):
        return self.rng.choice((PERSON, AGENT))

    def add(self):
        write = self.rng.choice((self.shop.decide, self.shop.propose, self.shop.reviewed))
        write(self.text(), *self.rng.sample(ANCHORS, self.rng.randrange(3)), tags=["t"])

    def add_fact(self):
        self.shop.tool("add_fact", statement=self.text(), source="A run", supports=[self.uid("decisions")])

    def add_domain(self):
        self.shop.tool(
            "add_domain", slug=self.rng.choice("abc"), title="T", summary=self.text(), path_prefixes=["shop"]
        )

    def supersede(self):
        uid = self.shop.supersede(self.uid("decisions"), self.text(), context=f"See {self.uid()}.")
        if self.rng.randrange(2):
            self.shop.accept(uid)

    def give_verdict(self):
        uid = self.uid("decisions", "facts", "domains")
        self.rng.choice((self.shop.accept, self.shop.accept, self.shop.reject))(uid)
        if not self.rng.randrange(3):
            reversing.reverse(self.shop.repository, uid, self.shop.events(uid)[-1]["id"], by=PERSON)

    def maintain(self):
        self.rng.choice((maintain.confirm, maintain.retire))(self.shop.repository, self.uid(), by=self.by())

    def move_anchor(self):
        uid = self.uid()
        old = Ref.read(self.rng.choice(self.shop.show(uid)["anchors"])["written"])
        maintain.move_anchor(
            self.shop.repository, uid, old, self.rng.choice((None, Ref.read(CENTS))), by=PERSON
        )

    def flag(self):
        disputes.flag(self.shop.repository, self.uid(), by=self.by(), reason="No.", contradicts=self.uid())
        reminders.remind(self.shop.repository, self.uid(), "2099-01-01", by=self.by())

    def narrow(self):
        uid, audience = (
            self.uid("decisions", "facts", "domains"),
            self.rng.choice(("private", "private", "team")),
        )
        set_audience(self.shop.repository, [uid], audience, by=PERSON)

    def add_unknown_field(self):
        self.shop.edit(self.uid("decisions"), Later={"links": [self.uid()], "weight": 0.1})

    def run(self, steps):
        actions = (self.add, self.add_fact, self.add_domain, self.supersede, self.give_verdict, self.maintain)
        actions += (
            self.move_anchor,
            self.flag,
            self.narrow,
            self.add_unknown_field,
            self.supersede,
            self.narrow,
        )
        for action in (self.add, self.add, self.add, *self.rng.choices(actions, k=steps)):
            with suppress(Refused, SidegraphError, IndexError):
                action()


def files_of(checkout):
    files = {
        file.relative_to(checkout.store): json.loads(file.read_bytes())
        for file in checkout.store.glob("*/*.json")
    }
    return {
        path: content
        for path, content in files.items()
        if "type" not in content or content["type"] != "imported"
    }


def memory_of(checkout):
    return [record | {"trust": None} for record in checkout.json("list")]


@pytest.mark.parametrize("seed", range(4))
def test_export_then_import_gives_the_same_memory(shop, other, seed):
    History(shop, seed).run(24)

    other.take(shop)

    assert files_of(other) == files_of(shop)
    assert memory_of(other) == memory_of(shop)
    assert {record["trust"] for record in other.json("list")} == {"external"}
    other.check()
    with other.stays_untouched(), shop.stays_untouched():
        assert set(other.outcomes(shop).values()) == {"unchanged"}
        shop.command("import", str(other.inbox))


@pytest.mark.parametrize("seed", range(5, 8))
def test_a_filtered_export_is_a_sound_store_in_which_nothing_ended_is_current(shop, other, seed):
    History(shop, seed).run(24)
    withheld = {row["id"] for row in shop.json("audience", "private")}

    text = shop.command("export", "jsonl")
    other.take(text.encode())

    def states(checkout):
        records = (record for record in checkout.json("list") if record["id"] not in withheld)
        ended = ("superseded", "deprecated", "rejected")
        return {
            each["id"]: each["status"] in ended or (each["status"], "edited" in each["flags"])
            for each in records
        }

    assert withheld
    assert not [uid for uid in withheld if uid in text]
    assert states(other) == states(shop)
    other.check()


def test_the_peers_packed_store_arrives_whole(other, tmp_path):
    packed = Checkout.from_fixture("peer-store-0.18", tmp_path)
    packed.write({".sidegraph/initiatives/I1.json": json.dumps({"id": "I1", "name": "Safe checkout"})})

    other.take(packed)

    def texts(checkout):
        return [record | {"anchors": len(record["anchors"]), "flags": None} for record in memory_of(checkout)]

    assert texts(other) == texts(packed)
    assert other.stored("I1", "initiatives")["name"] == "Safe checkout"
    (check,) = packed.store.glob("verifications/*")
    assert other.stored(check.stem, "verifications") == json.loads(check.read_bytes())
    other.check()


def test_an_unknown_event_comes_along(shop, other):
    uid = shop.decide("One", CHARGE)
    event = shop.events(uid)[0] | {"id": "01JB2Y5T7K3M9QWERTYASDFGHJ", "type": "starred", "stars": [5]}
    shop.file(event["id"], "events").write_text(json.dumps(event))

    other.take(shop)

    assert other.stored(event["id"], "events") == event
