"""`verify --against`: the gate for pull requests."""

import json
import os
import re
import shutil

import pytest

from integrity.verify import command
from memory.actions import maintain
from memory.errors import InvalidInput
from tests.support.checkout import CENTS, CHARGE, MONEY, PERSON, REFUND, Checkout
from tests.support.health import run, violations
from tests.support.team import Team, apart, resolve

LATER = "2099-01-01T00:00:00Z"


@pytest.fixture
def uid(shop):
    uid = shop.reviewed("Send a key", CHARGE)
    shop.commit()
    return uid


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"choice": "Send none."}, "illegal-field-change"),
        ({"choice": "Do: [REDACTED]."}, "illegal-field-change"),
        ({"ratified_by": "The boss"}, "illegal-field-change"),
        ({"unknown": 1}, "illegal-field-change"),
        ({"status": "proposed"}, "illegal-status-jump"),
        ({"status": "rejected"}, "illegal-status-jump"),
    ],
)
def test_a_rewritten_record_fails(shop, uid, fields, code):
    shop.edit(uid, **fields)

    assert violations(shop, "HEAD") == [code] and violations(shop) == []


@pytest.mark.parametrize(("end", "code"), [(None, "valid-to-unset"), (LATER, "valid-to-changed")])
def test_an_end_date_is_set_once(shop, uid, end, code):
    maintain.retire(shop.repository, uid, by=PERSON)
    shop.commit()
    shop.edit(uid, valid_to=end)

    assert violations(shop, "HEAD") == [code]


@pytest.mark.parametrize("folder", ["decisions", "events", "entities"])
def test_a_deletion_fails_even_once_it_is_committed(shop, uid, folder):
    file = min(shop.store.glob(f"{folder}/*.json"))
    file.unlink()
    shop.commit()

    found = run(shop, "verify", "--against", "HEAD~", "--json").json["violations"]

    assert [each["path"] for each in found if each["code"] == "illegal-deletion"] == [
        f".sidegraph/{folder}/{file.name}"
    ]


def test_a_rewritten_event_fails(shop, uid):
    shop.edit(shop.events(uid)[-1]["id"], "events", by={"name": "Someone else", "person": True})

    assert violations(shop, "HEAD") == ["illegal-field-change"]


def test_all_that_our_actions_do_passes_in_one_go(shop):
    first, second, third = (shop.propose(title, CHARGE, REFUND) for title in ("One", "Two", "Three"))
    fact = shop.tool("add_fact", statement="Seen", source="log", anchors=[CENTS])["id"]
    base = shop.commit()

    shop.accept(first)
    maintain.retire(shop.repository, first, by=PERSON)
    shop.reject(second)
    shop.accept(third)
    shop.accept(shop.supersede(third, "Four"))
    shop.commit({"shop/money.py": "", "shop/units.py": MONEY})
    shop.command("pin")
    shop.command("anchor", fact, "--move", CENTS, CHARGE)
    shop.command("retire", fact)
    shop.commit()
    shop.command("compact")

    assert list(shop.store.glob("archive/*")) and violations(shop, base) == []


def test_a_file_that_is_only_spelled_differently_passes(shop, uid):
    for file in shop.store.glob("*/*.json"):
        value = json.loads(file.read_bytes())
        if isinstance(value, dict):
            value = {name.title(): item for name, item in reversed(value.items()) if item is not None}
        # Only in a time: an id can end in Z too.
        respelled = re.sub(r'(:[\d.]+)Z"', r'\1+00:00"', json.dumps(value, indent=4))
        text = respelled if file.stem == uid else json.dumps(value)
        file.write_text("\ufeff" + text, newline="\r\n")

    assert violations(shop, "HEAD") == []


def test_a_record_that_was_changed_while_being_archived_fails(shop, uid):
    maintain.retire(shop.repository, uid, by=PERSON)
    shop.commit()
    shop.command("compact")
    (segment,) = shop.store.glob("archive/*")
    segment.write_text(segment.read_text().replace("Send a key", "Send none"))

    assert violations(shop, "HEAD") == ["illegal-field-change"]


@pytest.mark.parametrize(
    ("pattern", "change", "codes"),
    [
        ("archive/*", lambda text: "", ["illegal-deletion"]),
        ("archive/*", lambda text: text.replace("cookie", "header"), ["illegal-field-change"]),
        ("archive/*", lambda text: text.replace("\n", "\r\n"), []),
        (
            "shards/01.shard",
            lambda text: text.replace("shop/money", "shop/cart"),
            ["shard-body-without-source"],
        ),
    ],
)
def test_packed_records_are_guarded_too(tmp_path, pattern, change, codes):
    checkout = Checkout.from_fixture("peer-store-0.18", tmp_path)
    (pack,) = checkout.store.glob(pattern)
    pack.write_bytes(change(pack.read_text()).encode())

    found = violations(checkout, "HEAD")

    assert set(codes) <= set(found) and bool(found) == bool(codes)


def test_leaving_the_shards_behind_is_a_downgrade(tmp_path):
    checkout = Checkout.from_fixture("peer-store-0.18", tmp_path)
    shutil.rmtree(checkout.store / "shards")
    checkout.write({".sidegraph/format": "sidegraph-store 0.6.0\n"})

    assert {"format-downgrade", "illegal-deletion"} <= set(violations(checkout, "HEAD"))


def test_a_damaged_file_may_be_repaired_and_rubbish_removed_but_a_record_must_stay(shop, uid):
    whole = shop.file(uid).read_bytes()
    shop.file(uid).write_text("{")
    shop.commit({".sidegraph/decisions/scratch.json": ""})

    shop.write({".sidegraph/decisions/scratch.json": None})
    shop.file(uid).write_bytes(whole)
    assert violations(shop, "HEAD") == []
    shop.file(uid).unlink()
    assert violations(shop, "HEAD") == ["illegal-deletion"]


def test_opposite_verdicts_fail_as_conflict_markers_and_pass_once_they_are_only_contested(shop):
    uid = shop.propose("Send a key", CHARGE)
    apart(shop, lambda: shop.accept(uid), lambda: shop.reject(uid))
    assert violations(shop) == ["parse-error"]

    resolve(shop)
    shop.commit()

    assert "contested" in shop.state(uid)
    assert violations(shop, "HEAD^1") == violations(shop, "HEAD^2") == []


@pytest.mark.parametrize("seed", range(int(os.environ.get("MERGE_SEEDS", "1"))))
def test_whatever_a_team_merges_passes_against_every_side(shop, seed):
    team = Team(shop, seed, driver=False)
    team.work(30)
    tips = [team.tip(clone)[1] for clone in team.clones]
    team.finish()

    for tip in (team.base, *tips):
        assert run(team.clones[0], "verify", "--against", tip).out == "The store is clean.\n"


def test_what_only_a_ref_that_moved_on_has_is_no_deletion(shop, uid):
    shop.git("branch", "feature")
    shop.accept(shop.supersede(uid, "Newer"))
    shop.commit()
    shop.git("checkout", "-q", "feature")
    assert violations(shop, "main") == []

    shop.file(uid).unlink()
    assert violations(shop, "main") == ["illegal-deletion"]


def test_with_no_store_at_the_ref_every_record_is_new(installed, capsys):
    installed.write({".sidegraph/format": "sidegraph-store 0.6.0\n"})

    assert command.main(["--repo", str(installed.root), "--against", "HEAD"]) == 0
    assert "has no store" in capsys.readouterr().err


@pytest.mark.parametrize("revision", ["nowhere", "", "--all", "HEAD:shop"])
def test_a_ref_that_is_no_commit_is_an_error(shop, revision):
    with pytest.raises(InvalidInput, match="names no commit"):
        run(shop, "verify", f"--against={revision}")


def test_a_shallow_clone_says_why_it_cannot_compare(shop, uid, tmp_path):
    clone = shop.clone(tmp_path / "shallow", "--depth", "1")
    with pytest.raises(InvalidInput, match=r"shallow.*--unshallow"):
        run(clone, "verify", "--against", "HEAD~")

    shop.decide("Newer", REFUND)
    shop.commit()
    clone.git("fetch", "-q", "--depth", "1")
    ran = run(clone, "verify", "--against", "origin/main")
    assert ran.status == 2 and "too shallow" in ran.err


def test_a_linked_store_is_compared_in_the_repository_that_holds_its_files(shop, uid, tmp_path):
    project = Checkout.create(tmp_path / "linking")
    project.store.symlink_to(shop.store)
    project.commit()
    shop.file(uid).unlink()

    assert violations(project, "HEAD") == ["illegal-deletion"]
