import pytest

from tests.support.checkout import CHARGE, REFUND
from tests.support.host import Session

FILE = "shop/payments.py"


@pytest.fixture
def rule(shop):
    shop.configure("[guard]\nenabled = true\n")
    return shop.reviewed("Always send a key", CHARGE, kind="constraint")


def refusal(output):
    said = output.get("hookSpecificOutput", {})
    assert said.get("permissionDecision", "deny") == "deny" and "decision" not in output
    return said.get("permissionDecisionReason", "")


def test_an_edit_under_an_unseen_reviewed_constraint_is_refused_once(session, rule):
    reason = refusal(session.try_edit(FILE, "return receipt"))

    assert "Do: Always send a key." in reason and rule in reason
    assert session.try_edit(FILE, "return receipt") == {}


def test_it_is_off_unless_the_config_turns_it_on(shop, session, rule):
    shop.configure("")

    assert rule in session.edit(FILE, "return receipt")


def test_a_constraint_that_was_given_refuses_nothing_until_it_is_forgotten(session, rule):
    session.read(FILE)
    assert not refusal(session.try_edit(FILE, "return receipt"))

    session.start("compact")
    assert refusal(session.try_edit(FILE, "return receipt"))


def test_a_title_is_not_the_record(session, rule):
    assert rule in session.edit(FILE, "continue")

    assert refusal(session.try_edit(FILE, "return receipt"))


def test_one_too_long_to_be_given_whole_is_still_refused_only_once(shop, session, rule):
    shop.reviewed("Long", REFUND, kind="constraint", choice="Word " * 1000)

    assert [bool(refusal(session.try_edit(FILE, "raise TooLate"))) for _ in range(2)] == [True, False]


def test_nothing_else_is_refused(shop, session, rule):
    shop.decide("An agent's rule", REFUND, kind="constraint")
    shop.propose("A proposed rule", REFUND, kind="constraint")
    shop.reviewed("Only a trap", REFUND)
    edit = {"file_path": FILE, "old_string": "return receipt", "new_string": "pass"}

    assert not refusal(session.try_edit(FILE, "raise TooLate"))
    assert not refusal(Session(shop).call("Read", file_path=FILE))
    assert not refusal(Session(shop).try_edit(FILE, "text that is not in the file"))
    assert not refusal(Session(shop).call("Edit", "vscode", **edit))
    assert not refusal(Session(shop).send("post-tool-use", tool_name="Edit", tool_input=edit))
    # With no session to remember it by, a refusal would never end.
    assert not refusal(Session(shop, session_id="").call("Edit", **edit))


def test_a_write_or_a_patch_is_an_edit_too(shop, session, rule):
    patch = "*** Begin Patch\n*** Update File: shop/payments.py\n-        return receipt\n*** End Patch"
    deletion = "*** Begin Patch\n*** Delete File: shop/payments.py\n*** End Patch"

    assert refusal(Session(shop).call("Write", file_path=FILE, content="pass\n"))
    assert refusal(Session(shop).call("Write", file_path=FILE, content=""))
    assert refusal(Session(shop).call("apply_patch", "codex", command=patch))
    assert refusal(Session(shop).call("apply_patch", "codex", command=deletion))
