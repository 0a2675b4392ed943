"""git takes a record that `compact` has packed, and a similar new one, for a rename."""

import pytest

from memory.actions import merging
from tests.support import checking, team
from tests.support.checkout import CENTS, CHARGE, REFUND, RETRY

SHARDED = {".sidegraph/format": "sidegraph-store 2.0.0\nrequires-sidegraph >= 0.17.0\nshards 16\n"}


def replacing(shop, uid, title, *, packs):
    def replace():
        successor = shop.supersede(uid, title)
        if packs:
            shop.command("compact")
        return successor

    return replace


def statuses(shop):
    return {record["id"]: record["status"] for record in shop.json("list")}


@pytest.mark.parametrize("first_packs", [True, False])
def test_the_driver_does_not_give_a_new_record_the_changes_to_a_packed_one(shop, first_packs):
    merging.register_driver(shop.repository)
    uid = shop.decide("Never retry a charge", CHARGE)

    one, other = team.apart(
        shop,
        replacing(shop, uid, "Retry once", packs=first_packs),
        replacing(shop, uid, "Retry twice", packs=not first_packs),
    )

    assert statuses(shop) == {uid: "superseded", one: "accepted", other: "accepted"}
    assert not team.unmerged(shop) and shop.json("verify")["clean"]
    assert shop.show(one)["flags"] == ["contested"]


@pytest.mark.parametrize("order", [1, -1])
def test_the_driver_does_not_give_a_new_record_the_anchors_of_one_in_a_shard(shop, order):
    merging.register_driver(shop.repository)
    shop.write(SHARDED)
    uid = shop.decide("Never retry a charge", CHARGE)

    def pack_and_add():
        shop.command("compact", "--settled-days", "0", "--any-branch")
        shop.decide("Back off", RETRY)

    team.apart(shop, *(pack_and_add, lambda: shop.command("anchor", uid, "--add", CENTS))[::order])

    anchors = {record["title"]: len(record["anchors"]) for record in shop.json("list")}
    assert anchors == {"Never retry a charge": 2, "Back off": 1} and not team.unmerged(shop)


@pytest.mark.parametrize("is_committed", [False, True])
def test_the_fix_separates_two_new_records_that_git_has_mixed(shop, is_committed):
    uid = shop.decide("Never retry a charge", CHARGE)
    one, other = team.apart(
        shop, replacing(shop, uid, "Retry once", packs=True), replacing(shop, uid, "Retry twice", packs=True)
    )
    if is_committed:
        shop.commit()

    checking.assert_fix_clears(shop, "store-files-skipped")

    assert statuses(shop) == {uid: "superseded", one: "accepted", other: "accepted"}


@pytest.mark.parametrize(("first_packs", "is_committed"), [(True, True), (False, False)])
def test_without_the_driver_a_new_record_does_not_end_with_a_packed_one(shop, first_packs, is_committed):
    uid = shop.decide("Never retry a charge", CHARGE)
    one, other = team.apart(
        shop,
        replacing(shop, uid, "Retry once", packs=first_packs),
        replacing(shop, uid, "Retry twice", packs=not first_packs),
    )
    if is_committed:
        shop.commit()

    assert "superseded" not in (statuses(shop).get(one), statuses(shop).get(other))
    assert "mixed the two" in checking.problem(shop, "store-files-skipped").message
    assert team.resolve(shop) == {}
    checking.assert_fix_clears(shop, "store-files-skipped")
    assert statuses(shop) == {uid: "superseded", one: "accepted", other: "accepted"}


@pytest.mark.parametrize("change", ["accept", "anchor"])
def test_a_change_that_git_quietly_gives_to_a_new_record_is_found(shop, change):
    shop.write(SHARDED)
    uid = shop.propose("Never retry a charge", CHARGE)
    shop.accept(shop.propose("Rightly accepted, and on the same code", CENTS))

    def pack_and_add():
        shop.command("compact", "--settled-days", "0", "--any-branch")
        assert checking.outcome(shop, "mixed-by-merge") == "clean"
        return shop.propose("Never retry a refund", REFUND)

    def edit():
        return shop.accept(uid) if change == "accept" else shop.command("anchor", uid, "--add", CENTS)

    new, _ = team.apart(shop, pack_and_add, edit)

    (finding,) = checking.problem(shop, "mixed-by-merge").findings()
    assert finding.record_id == new and uid in finding.detail and not team.unmerged(shop)
    for _ in ("computed", "remembered"):
        assert checking.problem(shop, "mixed-by-merge", checking.Surface.SESSION).fix == "sidegraph doctor"
    checking.assert_fix_clears(shop, "mixed-by-merge")
    assert (len(shop.show(new)["anchors"]), len(shop.show(uid)["anchors"])) == (1, 1 + (change == "anchor"))
