import time

import pytest

from memory.actions import provenance
from memory.git.state import observe
from tests.support.checkout import CHARGE, MONEY

CHANGES = {
    "an edit": lambda shop: shop.write({"shop/money.py": f"{MONEY}\nRATE = 2\n"}),
    "a new file": lambda shop: shop.write({"shop/tax/rates.py": "RATE = 2\n"}),
    "a deletion": lambda shop: (shop.root / "shop/cart.py").unlink(),
    "a commit": lambda shop: shop.commit({"NOTES": "Later.\n"}),
    "a branch": lambda shop: shop.git("symbolic-ref", "HEAD", "refs/heads/other"),
    "a remote": lambda shop: shop.git("remote", "add", "origin", "https://example.com/team/shop.git"),
}


def state_at_next_write(shop):
    with provenance.observing_meanwhile(shop.repository):
        return provenance.observed(shop.repository)


@pytest.fixture
def settled(shop):
    shop.git("branch", "other")
    time.sleep(0.05)  # A stamp from the clock's present tick is not trusted.
    shop.context(CHARGE)
    return state_at_next_write(shop)


def test_writes_with_no_change_between_them_ask_git_once(shop, settled, monkeypatch):
    shop.decide("Send the key", CHARGE)
    time.sleep(0.05)
    shop.context(CHARGE)
    state_at_next_write(shop)
    monkeypatch.setenv("PATH", "")
    assert state_at_next_write(shop) == settled


@pytest.mark.parametrize("change", CHANGES)
def test_a_write_sees_what_changed_since_the_last(shop, settled, change):
    CHANGES[change](shop)
    now = observe(shop.root, ".sidegraph")
    assert now != settled
    assert state_at_next_write(shop) == now
    time.sleep(0.05)
    shop.context(CHARGE)
    assert state_at_next_write(shop) == now
