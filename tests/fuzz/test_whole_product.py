"""Changed files and arguments, through the verbs and the tools. `FUZZ_ROUNDS=500` makes it a long run."""

import json
import math
import os
import random
from contextlib import suppress

import pytest
from django.core.management import CommandError

from memory.api.tools import TOOLS
from memory.errors import SidegraphError
from tests.fuzz import mutations, samples
from tests.fuzz.running import place_of
from tests.support.checkout import CENTS, CHARGE, REFUND, Refused, draft
from tests.support.host import Session

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "4"))
TYPED = (CHARGE, "shop/payments.py:6", "Cart.total", "shop", "HEAD~1...HEAD", "3 weeks ago", "2026-03-01")


@pytest.fixture
def chance():
    return random.Random(os.environ.get("FUZZ_SEED", "1"))


@pytest.fixture
def uid(shop):
    """A record in a store that has every kind of file."""
    shop.supersede(shop.decide("Old", CHARGE, tags=["money"]), "New")
    uid = shop.reviewed("Send a key", CHARGE, CENTS, drift_when=f"{CHARGE} AND {CENTS}")
    shop.reject(shop.propose("Never refund", REFUND))
    shop.tool("add_fact", statement="The bank keeps keys for a day", source="its manual", supports=[uid])
    shop.tool("add_domain", slug="money", title="Money", summary="Amounts.", path_prefixes=["shop"])
    for verb in (("confirm", uid), ("remind", uid, "6 weeks"), ("handoff", "Half done.")):
        shop.command(*verb)
    shop.commit()
    shop.replace("shop/payments.py", "key=order.id, amount", "amount")
    shop.commit()
    return uid


class Crashes(dict):
    def attempt(self, about, action, /, *arguments, **options):
        try:
            with suppress(Refused, CommandError, SidegraphError, SystemExit):
                action(*arguments, **options)
        except Exception as error:
            self.setdefault(place_of(error), f"{error!r:.200} from {arguments!r:.200} and {about!r:.1500}")

    def assert_none(self):
        assert not self, "\n".join(f"{place}: {what}" for place, what in self.items())


def test_no_store_file_crashes_a_read(shop, uid, chance, api_calls, tmp_path):
    crashes, files = Crashes(), {file: file.read_text() for file in sorted(shop.store.glob("*/*.json"))}
    reads = (
        *(("list",), ("show", uid), ("search", "key"), ("ratify",), ("doctor",), ("stats",), ("handoff",)),
        *(("verify", "--against", "HEAD"), ("impact", "HEAD~"), ("context", CHARGE, "--at", "today")),
        *(("export", form, "--out", str(tmp_path / form)) for form in ("jsonl", "csv")),
    )
    for _ in range(ROUNDS):
        changed = {}
        for file in chance.sample(list(files), 6):
            changed[file] = json.dumps(mutations.of_value(chance, json.loads(files[file])))
            file.write_text(changed[file])
        for verb in (("sync",), ("context", CHARGE, CENTS), *chance.sample(reads, 4)):
            crashes.attempt(changed, shop.command, *verb)
        crashes.attempt(changed, Session(shop).start)
        for file in changed:
            file.write_text(files[file])

    crashes.assert_none()
    assert shop.problems() == {} and uid in shop.mistakes(CHARGE)


def _argument(name, shape, chance, uid):
    if shape["type"] == "array":
        return [_argument(name, shape["items"], chance, uid)]
    if name == "drafts":
        return draft("Fuzzed", CHARGE)
    if "enum" in shape or shape["type"] in ("integer", "boolean"):
        return chance.choice(shape.get("enum") or {"integer": [1, 5000], "boolean": [True]}[shape["type"]])
    return uid if name.endswith(("id", "ids")) or name in ("accept", "supports") else chance.choice(TYPED)


def test_no_argument_crashes_a_tool(shop, uid, chance):
    crashes = Crashes()
    for name in list(TOOLS) * (ROUNDS // 2):
        schema = TOOLS[name].arguments.json_schema()
        arguments = {
            each: _argument(each, shape, chance, uid)
            for each, shape in schema["properties"].items()
            if each in schema.get("required", ()) or chance.random() < 0.3
        }
        if isinstance(changed := mutations.of_value(chance, arguments), dict):
            crashes.attempt(changed, shop.tool, name, **changed)

    crashes.assert_none()
    assert shop.problems() == {}


def test_nothing_that_is_typed_crashes_a_verb(shop, uid, chance):
    crashes, texts = Crashes(), [*TYPED, *samples.TIMES, *samples.QUERIES, *samples.RULES]
    verbs = (
        *(("context",), ("search",), ("impact",), ("blame",), ("trace",), ("show",), ("changes",)),
        *(("context", CHARGE, "--at"), ("remind", uid), ("anchor", uid), ("handoff",)),
    )
    for verb in verbs * ROUNDS:
        # No command line can hold a NUL, and a byte that is not UTF-8 arrives as half a surrogate pair.
        typed = mutations.of_text(chance, chance.choice(TYPED * 3 + tuple(texts)), texts)
        crashes.attempt(typed, shop.command, *verb, typed.replace("\0", "\udcff"))

    crashes.assert_none()


def test_no_edit_crashes_impact(shop, uid, chance):
    crashes, file = Crashes(), shop.root / "shop/payments.py"
    source = file.read_text()
    for _ in range(ROUNDS):
        file.write_bytes((edited := mutations.of_text(chance, source, [source])).encode())
        crashes.attempt(edited, shop.command, "impact", "HEAD~")

    crashes.assert_none()


def test_a_verdict_keeps_a_record_readable_that_holds_a_number_past_any_float(shop):
    uid = shop.propose("To Infinity", CHARGE)
    shop.file(uid).write_text(shop.file(uid).read_text().replace("{", '{"ours": [1e999, -2e999],', 1))

    shop.accept(uid)

    assert (shop.problems(), shop.state(uid)) == ({}, "accepted reviewed")
    assert (shop.stored(uid)["title"], shop.stored(uid)["ours"]) == ("To Infinity", [math.inf, -math.inf])


def test_a_name_too_long_for_the_file_system_is_no_file_to_blame(shop):
    with pytest.raises(SidegraphError, match="is not a file"):
        shop.command("blame", "x" * 300)
