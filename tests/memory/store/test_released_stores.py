"""What a release wrote opens whole in every later one. These fixtures are never written again."""

from tests.support.checkout import CHARGE, REFUND, RETRY, Checkout


def test_a_store_of_release_0_1(db, tmp_path):
    # Its commits are not here, so the stored fingerprints alone must find the move and the drift.
    old = Checkout.from_fixture("our-store-0.1", tmp_path)

    with old.stays_untouched():
        found = {each["title"]: (old.state(each["id"]), *old.places(each["id"])) for each in old.json("list")}
        assert "[retire]" in old.tool("list_proposed")
        assert old.problems() == {}

    assert found == {
        "Reviewed": ("accepted reviewed", f"live {CHARGE}"),
        "Evidence": ("accepted reviewed", f"live {CHARGE}"),
        "Rejected": ("rejected unreviewed drifted", f"live {REFUND}"),
        "Superseded": ("superseded unreviewed", f"live {RETRY}"),
        "Successor": ("accepted unreviewed", f"live {RETRY}"),
        "Confirmed": ("accepted unreviewed", "live deploy/limits.yaml::limits.yaml", f"live {REFUND}"),
        "Retired": ("deprecated unreviewed", "live .::/"),
        "Drifted": ("accepted unreviewed drifted", "live shop/cart.py::Cart.total"),
        "Moved": ("accepted unreviewed", "moved shop/money.py::pennies"),
    }
