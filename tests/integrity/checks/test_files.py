"""The checks on the store's files: damaged, hidden by a stray store, or holding a secret."""

import json

import pytest

from memory.actions import upkeep
from tests.support import checking
from tests.support.checkout import CHARGE, RETRY, Checkout

SECRET = "ghp_" + "A1b2" * 9


def test_the_first_damaged_file_is_named_with_its_cause_until_it_is_restored(shop):
    uids = sorted([shop.decide("Never retry a charge", CHARGE), shop.decide("Back off", RETRY)])
    shop.commit()
    shop.edit(uids[0], id=uids[1])
    shop.file(uids[1]).write_text("{")

    found = checking.problem(shop, "store-files-skipped")

    assert "2 damaged files" in found.message and f"{uids[0]}.json: its `id` is" in found.message
    assert len(list(found.findings())) == 2
    checking.assert_fix_clears(shop, "store-files-skipped")
    assert shop.git("status", "--porcelain") == ""


@pytest.mark.parametrize("is_committed", [False, True])
def test_the_fix_restores_a_truncated_file_and_keeps_what_was_left_of_it(shop, is_committed):
    uid = shop.decide("Never retry a charge", CHARGE)
    shop.commit()
    whole = shop.file(uid).read_text()
    shop.file(uid).write_text(whole[:50])
    if is_committed:
        shop.commit()

    checking.assert_fix_clears(shop, "store-files-skipped")

    assert shop.file(uid).read_text() == whole
    assert [file.read_text() for file in shop.file(uid).parent.glob("*.tmp")] == [whole[:50]]


def test_the_fix_renames_a_misnamed_file(shop):
    uid = shop.decide("Never retry a charge", CHARGE)
    shop.commit()
    shop.file(uid).rename(shop.file("copy"))

    checking.assert_fix_clears(shop, "store-files-skipped")

    assert shop.file(uid).exists()


def test_the_fix_does_not_undo_a_committed_value_that_this_release_does_not_know(shop):
    uid = shop.decide("Never retry a charge", CHARGE)
    shop.commit()
    shop.edit(uid, status="withdrawn")
    shop.commit()

    assert checking.problem(shop, "store-files-skipped").fix == "sidegraph verify"


def test_a_pack_is_restored_only_if_that_loses_no_line(shop):
    ended = [shop.stored(shop.decide(title, CHARGE)) for title in ("Never retry", "Back off")]
    for record in ended:
        shop.file(record["id"]).unlink()
    old, new = (json.dumps(each | {"record_type": "decision", "status": "deprecated"}) for each in ended)
    shop.write({".sidegraph/archive/old.jsonl": f"{old}\n"})
    shop.commit()

    shop.write({".sidegraph/archive/old.jsonl": f"{old[:50]}\n{new}\n"})
    assert checking.problem(shop, "store-files-skipped").fix == "sidegraph verify"
    shop.write({".sidegraph/archive/old.jsonl": old[:50]})
    checking.assert_fix_clears(shop, "store-files-skipped")


def test_sides_that_cannot_be_merged_are_not_said_to_be_read_and_neither_is_chosen(shop):
    uid = shop.decide("Never retry a charge", CHARGE, kind="gotcha")
    shop.commit()
    for branch, kind in (("one", "adr"), ("other", "lesson")):
        shop.git("switch", "-c", branch, "main")
        shop.edit(uid, kind=kind)
        shop.commit()
    checking.carry_out(shop, "git merge one || :")

    found = checking.problem(shop, "store-files-skipped")

    assert "leaves out 1" in found.message and "Both sides are read" not in found.message
    assert found.fix == "sidegraph verify"


def test_a_config_that_cannot_be_read_is_reported(shop):
    shop.configure("[review\n")

    found = checking.problem(shop, "store-files-skipped")

    assert "config.toml" in found.message and found.fix == "sidegraph verify"


def test_conflict_markers_are_reported_until_doctor_resolves_them(shop):
    uid = shop.decide("Never retry a charge", CHARGE)
    text = shop.file(uid).read_text()
    shop.file(uid).write_text(f"<<<<<<< HEAD\n{text}=======\n{text}>>>>>>> other\n")

    found = checking.problem(shop, "store-files-skipped")

    assert "conflict markers" in found.message and uid in found.message and "leaves out" not in found.message
    checking.assert_fix_clears(shop, "store-files-skipped")


@pytest.fixture
def subfolder(shop):
    upkeep.initialise(shop.root, store="shop/.sidegraph")
    return Checkout(shop.root / "shop")


def test_an_empty_store_that_hides_the_one_with_records_is_removed(shop, subfolder):
    uid = shop.decide("Never retry a charge", CHARGE)

    assert checking.outcome(shop, "stray-store") == "clean"
    checking.assert_fix_clears(subfolder, "stray-store")
    assert [record["id"] for record in subfolder.json("list")] == [uid]


def test_a_store_in_a_subfolder_is_no_stray_if_it_has_records_or_hides_none(shop, subfolder):
    assert checking.outcome(subfolder, "stray-store") == "clean"
    shop.decide("Never retry a charge", CHARGE)
    subfolder.propose("Round down", "money.py::cents")

    assert checking.outcome(subfolder, "stray-store") == "clean"
    assert (
        checking.problem(subfolder, "pending-ratification").fix == f"sidegraph ratify --repo {subfolder.root}"
    )


def test_outside_git_no_store_is_called_a_stray(db, tmp_path):
    assert checking.outcome(checking.without_git(tmp_path), "stray-store") == "not-run"


def leak_in_record(shop, uid):
    shop.edit(uid, context=f"Use {SECRET} here.")


def leak_in_event(shop, uid):
    shop.edit(shop.events(uid)[0]["id"], "events", reason=f"Use {SECRET} here.")


def leak_in_entity(shop, uid):
    shop.edit(shop.stored(uid, "bindings")[0]["entity_id"], "entities", note=f"Use {SECRET} here.")


def leak_in_pack(shop, uid):
    line = shop.stored(uid) | {"record_type": "decision", "status": "deprecated", "context": SECRET}
    shop.write({".sidegraph/archive/old.jsonl": f"{json.dumps(line)}\n"})
    shop.file(uid).unlink()


def leak_in_bindings(shop, uid):
    shop.file(uid, "bindings").write_text(json.dumps([shop.stored(uid, "bindings")[0] | {"note": SECRET}]))


@pytest.mark.parametrize(
    "leak", [leak_in_record, leak_in_event, leak_in_entity, leak_in_pack, leak_in_bindings]
)
def test_a_secret_is_reported_and_never_printed_until_it_is_redacted(shop, leak):
    uid = shop.decide("Never retry a charge", CHARGE, context=f"It was blanked on the way in: {SECRET}")
    assert checking.outcome(shop, "secret-in-store") == "clean"
    leak(shop, uid)

    found = checking.problem(shop, "secret-in-store")

    (finding,) = found.findings()
    assert (finding.record_id, found.fix) == (uid, f"sidegraph redact {uid}")
    kept = "".join(file.read_text() for file in (shop.root / ".git/sidegraph").rglob("*.json"))
    assert SECRET not in f"{found} {finding} {kept}"
    checking.assert_fix_clears(shop, "secret-in-store")


def test_a_secret_in_an_initiative_is_redacted_by_its_id(shop):
    shop.write({".sidegraph/initiatives/A.json": json.dumps({"id": "A", "name": "Q3", "tags": [SECRET]})})

    checking.assert_fix_clears(shop, "secret-in-store")

    assert shop.stored("A", "initiatives")["tags"] == ["[REDACTED]"] and shop.json("verify")["clean"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("bindings/A.json", json.dumps([{"entity_id": "E", "tier": 0, "note": SECRET}])),
        ("decisions/A.json", f'{{"context": "{SECRET}'),
        ("archive/old.jsonl", f'{{"context": "{SECRET}\n'),
    ],
)
def test_a_secret_that_redact_cannot_reach_is_left_to_a_person(shop, path, text):
    shop.write({f".sidegraph/{path}": text})

    (finding,) = checking.problem(shop, "secret-in-store").findings()

    assert finding.path == f".sidegraph/{path}" and "by hand" in finding.detail


def test_a_secret_whose_letters_are_escaped_is_found(shop):
    uid = shop.decide("Never retry a charge", CHARGE)
    shop.replace(f".sidegraph/decisions/{uid}.json", "Do: ", "p\\u0061ssword: hunter2 ")

    assert uid in checking.problem(shop, "secret-in-store").fix
