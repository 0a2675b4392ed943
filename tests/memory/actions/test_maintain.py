"""Drift, and what people and agents do about it."""

import pytest

from memory.actions import maintain
from memory.recall.refs import Ref
from tests.support.checkout import CENTS, CHARGE, MONEY, PERSON, REFUND, RETRY, Refused, section

EDITS = {
    CHARGE: ("shop/payments.py", "append(receipt)", "insert(0, receipt)"),
    REFUND: ("shop/payments.py", "age > self", "age >= self"),
    RETRY: ("shop/payments.py", "attempts=3", "attempts=5"),
}


def change(shop, *anchors):
    for anchor in anchors:
        shop.replace(*EDITS[anchor])


def drifted(shop):
    return [record["title"] for record in shop.json("list") if "drifted" in record["flags"]]


def test_a_change_marks_only_its_own_symbol_s_records_with_the_commits_since(shop):
    uid = shop.decide("Charge", CHARGE)
    shop.decide("Refund", REFUND)
    shop.commit()
    shop.replace("shop/payments.py", "    def refund(self, order):", "    def refund( self,order ):  # Late.")
    shop.commit()
    assert drifted(shop) == []

    change(shop, CHARGE)
    assert "in uncommitted edits" in shop.mistakes(CHARGE)
    shop.commit()
    shop.replace("shop/payments.py", "insert(0,", "insert(1,")
    shop.commit()

    assert drifted(shop) == ["Charge"]
    assert "[gotcha] [drifted] Charge" in shop.mistakes(CHARGE)
    assert "in 2 commits" in shop.mistakes(CHARGE)
    shown = shop.command("show", uid)
    assert (
        "-        self.ledger.append(receipt)" in shown and "+        self.ledger.insert(1, receipt)" in shown
    )


def test_without_the_capture_commit_the_count_is_unknown(shop, tmp_path):
    uid = shop.decide("Charge", CHARGE)
    shop.commit()
    change(shop, CHARGE)
    shop.commit()

    shallow = shop.clone(tmp_path / "shallow", "--depth=1")

    assert "an unknown number of commits" in shallow.mistakes(CHARGE)
    assert shallow.show(uid)["anchors"][0]["commits_since"] is None


def test_confirming_clears_drift_until_the_next_change(shop):
    uid = shop.decide("Charge", CHARGE)
    change(shop, CHARGE)

    assert shop.command("confirm", uid, "--reason", "Order does not matter.") == f"Confirmed {uid}.\n"

    assert drifted(shop) == []
    shop.replace("shop/payments.py", "insert(0,", "insert(1,")
    assert drifted(shop) == ["Charge"]


def test_the_peer_s_drift_check_needs_the_right_commit_and_files(shop):
    uid = shop.decide("Charge", CHARGE)
    change(shop, CHARGE)
    check = {
        "decision_id": uid,
        "checked_commit": shop.commit(),
        "files": ["shop/payments.py"],
        "rationale": "Ok",
    }

    with pytest.raises(Refused, match="not HEAD"):
        shop.tool("record_drift_check", **check | {"checked_commit": "0" * 40})
    with pytest.raises(Refused, match=r"lacks shop/payments\.py"):
        shop.tool("record_drift_check", **check | {"files": ["shop/cart.py"]})
    assert shop.tool("record_drift_check", **check)["cache_cleared"]
    assert drifted(shop) == []


@pytest.mark.parametrize(
    ("rule", "not_enough", "enough"),
    [
        ("", [], [RETRY]),
        ("ALL", [CHARGE, REFUND], [RETRY]),
        ("charge AND (refund or retry)", [REFUND, RETRY], [CHARGE]),
        (f"{RETRY} OR charge AND refund", [CHARGE], [REFUND]),
        ("charge AND (refund", [], [RETRY]),
        ("charge AND nothing", [], [RETRY]),
    ],
)
def test_a_rule_says_which_anchors_must_change_and_a_broken_one_means_any(shop, rule, not_enough, enough):
    shop.decide("Ruled", CHARGE, REFUND, RETRY, drift_when=rule)

    change(shop, *not_enough)
    assert drifted(shop) == []
    change(shop, *enough)
    assert drifted(shop) == ["Ruled"]


def test_a_fact_about_a_url_is_unknown_until_someone_confirms_it(shop):
    page = {"url": "https://me:pw@example.com/limits", "url_digest": "one"}
    uid = shop.tool("add_fact", statement="10 a second", source="docs", anchors=[CHARGE], **page)["id"]
    assert "about: https://example.com/limits, state unknown" in shop.context(CHARGE)

    shop.tool("confirm_record", record_id=uid, url_digest="two")

    assert shop.show(uid)["referent"] == {
        "url": "https://example.com/limits",
        "digest": "two",
        "state": "confirmed",
    }


def test_retiring_ends_a_record_in_the_ways_that_the_peer_allows(shop):
    decision = shop.decide("Over", CHARGE)
    fact = shop.tool("add_fact", statement="Was so", source="log", anchors=[CHARGE])["id"]

    shop.command("retire", decision, "--reason", "We left that gateway.")
    shop.tool("retire_record", record_id=fact)

    assert shop.stored(decision)["status"] == "deprecated"
    assert shop.stored(fact, "facts")["status"] == "accepted" and shop.stored(fact, "facts")["valid_to"]
    assert not any(uid in shop.context(CHARGE) for uid in (decision, fact))
    assert shop.tool("retire_record", record_id=fact)["status"] == "unchanged"


@pytest.mark.parametrize(
    ("tool", "arguments", "state", "places"),
    [
        ("confirm_record", {}, "accepted reviewed", [CHARGE]),
        ("retire_record", {}, "deprecated reviewed drifted", [CHARGE]),
        ("move_anchor", {"anchor": CHARGE, "to": REFUND}, "accepted reviewed", [REFUND]),
        ("move_anchor", {"anchor": CHARGE, "detach": True}, "accepted reviewed", []),
    ],
)
def test_what_an_agent_asks_of_a_reviewed_record_waits_for_a_person(shop, tool, arguments, state, places):
    uid = shop.reviewed("Reviewed", CHARGE)
    change(shop, CHARGE)

    asked = shop.tool(tool, record_id=uid, **arguments)
    request = asked["event_id"]

    assert asked["status"] == "proposed"
    assert shop.tool(tool, record_id=uid, **arguments)["event_id"] == request
    assert shop.tool("ratify", accept=[request])[request].startswith("error: Only a person")
    assert shop.state(uid) == "accepted reviewed drifted"
    shop.accept(request)
    assert (shop.state(uid), shop.places(uid)) == (state, [f"live {place}" for place in places])
    assert request not in shop.tool("list_proposed")


def test_a_declined_request_changes_nothing(shop):
    uid = shop.reviewed("Reviewed", CHARGE)

    shop.reject(shop.tool("retire_record", record_id=uid)["event_id"])

    assert shop.state(uid) == "accepted reviewed"
    assert shop.tool("list_proposed") == "Nothing is waiting for a verdict."


def test_following_keeps_the_review_and_the_evidence_and_never_dirties_the_checkout(shop):
    uid = shop.reviewed("Rounds", CENTS)
    before = shop.commit()
    commit = shop.commit({"shop/money.py": "", "lib/units.py": MONEY.replace("cents", "pennies")})

    with shop.stays_untouched():
        assert uid in shop.mistakes("pennies")
        assert "moved to: lib/units.py::pennies" in section(shop.context(CENTS), "Related")
        entity = shop.tool("find_entity", name="pennies")["entity_id"]
        (move,) = shop.tool("get_entity_history", entity_id=entity)["moves"]
        assert shop.tool("sync_anchors")["repointed"] == 1

    assert (move["from"], move["to"], move["commit"]) == (CENTS, "lib/units.py::pennies", commit)
    assert f"{CENTS} -> lib/units.py::pennies: {move['why']}" in shop.command("show", uid)
    shop.command("pin")
    assert shop.state(uid) == "accepted reviewed"
    shop.git("checkout", "-qf", before)
    assert shop.places(uid) == [f"live {CENTS}"]


def test_a_deleted_symbol_s_record_is_reachable_from_where_it_was_and_returns_with_it(shop):
    uid = shop.decide("Rounds", CENTS)
    shop.commit()
    shop.commit({"shop/money.py": None})

    assert shop.state(uid) == "accepted unreviewed orphaned"
    for seed in (CENTS, "shop/money.py", "cents", "shop"):
        assert f"was on: {CENTS}" in section(shop.context(seed), "Related")
    with pytest.raises(Refused, match="Re-anchor it, or retire it"):
        shop.tool("confirm_record", record_id=uid)
    shop.commit({"shop/money.py": MONEY})
    assert uid in shop.mistakes(CENTS)


def test_two_equal_candidates_are_reported_and_a_person_chooses(shop):
    uid = shop.reviewed("Rounds", CENTS)
    shop.commit()
    shop.commit({"shop/money.py": None, "a/one.py": MONEY, "b/two.py": MONEY})

    (anchor,) = shop.show(uid)["anchors"]
    assert (anchor["state"], anchor["candidates"]) == ("ambiguous", ["a/one.py::cents", "b/two.py::cents"])
    assert shop.mistakes("a/one.py::cents") == ""

    maintain.move_anchor(shop.repository, uid, Ref.read(CENTS), Ref.read("b/two.py::cents"), by=PERSON)
    assert (shop.state(uid), shop.places(uid)) == ("accepted reviewed", ["live b/two.py::cents"])


def test_anchors_are_added_detached_and_added_again_by_command(shop):
    uid = shop.decide("Both", CHARGE)

    shop.command("anchor", uid, "--add", REFUND)
    shop.command("anchor", uid, "--detach", "charge")
    assert shop.places(uid) == [f"live {REFUND}"]
    assert len(shop.stored(uid, "bindings")) == 2
    shop.command("anchor", uid, "--add", CHARGE)
    assert shop.places(uid) == [f"live {CHARGE}", f"live {REFUND}"]


def test_file_and_directory_anchors_follow(shop):
    on_file, on_folder = shop.decide("File", "deploy/limits.yaml"), shop.decide("Folder", "shop")
    shop.commit()

    shop.git("mv", "deploy", "ops")
    shop.git("mv", "shop", "store")

    assert on_file in shop.mistakes("ops/limits.yaml")
    assert on_folder in shop.mistakes("store/cart.py::Cart.total")
