"""Files that a sparse checkout leaves out are not gone."""

import pytest

from memory.errors import StoreUnavailable
from tests.support import checking, health
from tests.support.checkout import CENTS, CHARGE


def test_nobody_is_told_to_retire_a_record_whose_code_is_left_out(shop):
    shop.decide("Never retry a charge", CHARGE)
    shop.decide("Workers are few", "deploy/limits.yaml", CENTS)
    shop.commit()
    shop.git("sparse-checkout", "set", "deploy", ".sidegraph")

    assert {checking.outcome(shop, check) for check in ("orphaned-records", "code-drift")} == {"not-run"}
    said = health.run(shop, "doctor").out
    assert "sparse checkout" in said and "retire" not in said and "detach" not in said


def test_code_that_is_gone_from_a_sparse_checkout_is_still_reported(shop):
    shop.decide("Never retry a charge", CHARGE)
    shop.commit({"shop/payments.py": None})
    shop.git("sparse-checkout", "set", "shop", ".sidegraph")

    assert checking.outcome(shop, "orphaned-records") == "found"


def test_a_store_that_is_left_out_is_not_made_again(shop):
    shop.git("sparse-checkout", "set", "shop")

    for attempt in (shop.init, lambda: shop.repository):
        with pytest.raises(StoreUnavailable, match=r"sparse-checkout add \.sidegraph"):
            attempt()
    assert shop.status() == [] and not shop.store.exists()
    shop.git("sparse-checkout", "add", ".sidegraph")
    assert shop.opens()
