"""A session that works in a checkout other than the one in which it started."""

import pytest

from tests.support.checkout import CHARGE
from tests.support.host import Session

FILE = "shop/payments.py"


@pytest.fixture
def uid(shop):
    uid = shop.decide("Key", CHARGE)
    shop.commit()
    return uid


@pytest.mark.parametrize("place", ["../feature", ".claude/worktrees/feature"])
def test_a_worktree_s_records_arrive_are_forgotten_and_are_named_at_the_stop(shop, session, uid, place):
    shop.git("worktree", "add", "-q", place)
    file = f"{place}/{FILE}"
    session.start()

    assert uid in session.read(file) and session.read(file) == ""
    session.start("compact")
    assert uid in session.really_edit(file, "return receipt", "return receipt.id")
    assert uid in session.stop() and session.stop() == ""


def test_a_session_in_the_folder_above_the_repository_forgets_too(shop, session, uid):
    above = Session(shop, cwd=str(shop.root.parent))
    assert uid in above.read(FILE)

    above.start("compact")

    assert uid in above.read(FILE)
