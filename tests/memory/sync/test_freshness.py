"""The very next answer is current, whatever changed the files."""

import shutil

import pytest

from memory.sync import listing
from tests.support import mirror
from tests.support.checkout import CENTS, CHARGE, MONEY, section


@pytest.fixture(params=["every file watched", "too many files to watch"], autouse=True)
def size(request, monkeypatch):
    if request.param != "every file watched":
        monkeypatch.setattr(listing, "WATCHED_IN_FULL", 0)


def test_a_pull_brings_a_teammate_s_records(shop, tmp_path):
    mine = shop.decide("Mine", CHARGE)
    shop.commit()
    teammate = shop.clone(tmp_path / "teammate")
    assert mine in teammate.mistakes(CHARGE)
    theirs = teammate.supersede(mine, "Theirs")
    teammate.commit()
    assert mine in shop.mistakes(CHARGE)

    shop.git("pull", "-q", str(teammate.root), "main")

    with shop.stays_untouched():
        mistakes = shop.mistakes(CHARGE)
    assert theirs in mistakes and mine not in mistakes


def test_a_branch_switch_gives_that_branch_s_memory(shop):
    shop.git("switch", "-qc", "feature")
    uid = shop.decide("On the branch", CHARGE)
    shop.commit()

    shop.git("switch", "-q", "main")
    assert shop.mistakes(CHARGE) == ""
    shop.git("switch", "-q", "feature")
    assert uid in shop.mistakes(CHARGE)


def test_each_edit_in_place_shows_at_once_even_at_the_same_size(shop):
    uid = shop.decide("Version 0", CHARGE)
    for number in range(1, 6):
        shop.edit(uid, title=f"Version {number}")
        assert f"Version {number}:" in shop.mistakes(CHARGE)


def test_an_edit_in_place_can_end_a_record_and_bring_it_back(shop):
    uid = shop.decide("Now and then", CHARGE)

    shop.edit(uid, status="deprecated")
    assert shop.mistakes(CHARGE) == ""
    shop.edit(uid, status="accepted")
    assert uid in shop.mistakes(CHARGE)


def test_an_edit_of_evidence_or_bindings_shows_at_once(shop):
    uid = shop.decide("Supported", CHARGE)
    fact = shop.tool("add_fact", statement="Seen twice", source="the log", supports=[uid])["id"]
    assert "Seen twice" in shop.mistakes(CHARGE)

    shop.edit(fact, "facts", statement="Seen often")
    assert "Seen often" in shop.mistakes(CHARGE)
    shop.file(uid, "bindings").write_text("[]")
    assert shop.mistakes(CHARGE) == ""


def test_removed_files_leave_the_mirror(shop):
    shop.decide("Gone", CHARGE)

    shutil.rmtree(shop.store / "decisions")

    assert shop.mistakes(CHARGE) == ""
    assert shop.json("list") == []


def test_an_unsaved_change_to_the_code_shows_at_once(shop):
    shop.decide("Rounds", CENTS)
    assert "[drifted]" not in shop.mistakes(CENTS)

    shop.replace("shop/money.py", "100", "101")
    assert "[drifted]" in shop.mistakes(CENTS)
    shop.replace("shop/money.py", "101", "100")
    assert "[drifted]" not in shop.mistakes(CENTS)


def test_code_moved_to_an_untracked_file_has_its_record_at_once(shop):
    uid = shop.decide("Rounds", CENTS)
    assert uid in shop.mistakes(CENTS)

    shop.write({"shop/money.py": "", "lib/units.py": MONEY})

    assert uid in shop.mistakes("lib/units.py::cents")


def test_a_worktree_answers_for_its_own_files_and_keeps_its_own_writes(shop, tmp_path):
    uid = shop.decide("Rounds", CENTS)
    shop.commit()
    shop.git("worktree", "add", "-q", str(tmp_path / "linked"))
    linked = type(shop)(tmp_path / "linked")
    linked.replace("shop/money.py", "cents", "pennies")

    own = linked.decide("Only here", CHARGE)

    assert uid in linked.mistakes("shop/money.py::pennies")
    assert shop.places(uid) == [f"live {CENTS}"]
    assert own not in shop.context(CHARGE)
    assert shop.status() == []
    mirror.assert_equals_rebuilt(linked.repository)


def test_the_map_says_whether_it_was_checked_against_the_working_tree(shop):
    shop.context(CENTS)
    for _ in range(20):  # Until the files are old enough for their stamps to be trusted.
        structure = section(shop.context(CENTS), "Structural map")

    assert f"Freshness: {'current' if listing.WATCHED_IN_FULL else 'unknown'}" in structure
