import shutil
import sqlite3
from pathlib import Path

import pytest

from integrity import notices
from integrity.checks import results_without_store
from memory.errors import LockHeld, StoreUnavailable
from tests.support import checking
from tests.support.checkout import CHARGE

ID = "store-unreadable"


def refusal(checkout):
    with pytest.raises(StoreUnavailable) as refused:
        checking.results(checkout)
    return results_without_store(checkout.root, checkout.store, refused.value)


def test_a_damaged_marker_is_restored_from_git_and_no_other_check_claims_to_be_clean(shop):
    shop.write({".sidegraph/format": "nonsense\n"})

    first, *others = refusal(shop)

    assert (first.check, first.problem.severity) == (ID, "broken")
    assert "does not name a store format" in first.line and str(shop.store) in first.line
    assert {each.outcome for each in others} == {"not-run"}
    checking.carry_out(shop, first.problem.fix)
    assert checking.outcome(shop, ID) == "clean"


def test_a_marker_that_was_committed_damaged_is_restored_from_an_earlier_commit(shop):
    shop.write({".sidegraph/format": "nonsense\n"})
    shop.commit()

    checking.carry_out(shop, refusal(shop)[0].problem.fix)

    assert checking.outcome(shop, ID) == "clean"


def test_a_damaged_marker_that_git_never_held_is_written_anew_unless_there_are_shards(db, tmp_path):
    checkout = checking.without_git(tmp_path)
    checkout.write({".sidegraph/format": ""})
    (checkout.store / "shards").mkdir()
    assert refusal(checkout)[0].problem.fix.startswith("sidegraph verify")
    (checkout.store / "shards").rmdir()

    for step in refusal(checkout)[0].problem.fix.split(" && "):
        checking.carry_out(checkout, step)

    assert checkout.json("doctor")["clean"]


def test_a_store_of_a_newer_release_asks_for_an_upgrade(shop):
    shop.write({".sidegraph/format": "sidegraph-store 9.0.0\n"})

    assert "upgrade" in refusal(shop)[0].problem.fix


def test_a_file_in_the_place_of_the_store_is_kept_aside(shop):
    shutil.rmtree(shop.store)
    shop.store.write_text("notes")

    move, create = refusal(shop)[0].problem.fix.split(" && ")
    checking.carry_out(shop, move)
    checking.carry_out(shop, create)

    assert checking.outcome(shop, ID) == "clean"
    assert (shop.root / ".sidegraph.aside").read_text() == "notes"


@pytest.mark.parametrize("block", [Path.touch, lambda folder: folder.symlink_to("gone")])
def test_something_else_in_the_place_of_a_folder_is_reported_until_its_records_are_back(shop, block):
    uid = shop.decide("Never retry a charge", CHARGE)
    shop.commit()
    shutil.rmtree(shop.store / "decisions")
    block(shop.store / "decisions")

    assert f"[{ID}]" in checking.start_session(shop).notice
    checking.assert_fix_clears(shop, ID)
    assert [record["id"] for record in shop.json("list")] == [uid]


def test_a_link_that_leads_nowhere_is_broken(shop, tmp_path):
    shutil.rmtree(shop.store)
    shop.store.symlink_to(tmp_path / "gone")

    assert "Repair the link" in refusal(shop)[0].line


@pytest.mark.parametrize("error", [LockHeld("Held."), sqlite3.OperationalError("database is locked")])
def test_a_held_lock_is_not_a_broken_store(shop, error):
    assert notices.for_unreadable(shop.root, shop.store, error) == ([], "")


def test_a_project_with_no_store_is_not_broken(shop):
    shutil.rmtree(shop.store)

    assert refusal(shop)[0].outcome == "not-run"


def test_any_other_error_is_named_without_its_secrets(shop):
    error = ValueError("postgresql://app:hunter22@db/mirror refused")

    (line,) = notices.for_unreadable(shop.root, shop.store, error).lines

    assert "ValueError" in line and "`sidegraph verify`" in line and "hunter22" not in line
