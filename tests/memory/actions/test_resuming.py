"""Reminders and hand-offs."""

from datetime import timedelta

import pytest

from memory.actions import maintain, reminders
from memory.errors import InvalidInput, NotAllowed
from memory.models import Role
from memory.recall import handoffs
from memory.store import times
from tests.support.accounts import client_with
from tests.support.checkout import AGENT, CHARGE, PERSON, Refused
from tests.support.reviewing import Page, lawful


@pytest.fixture
def days_pass(monkeypatch):
    def advance(days):
        later = times.now() + timedelta(days=days)
        monkeypatch.setattr(times, "now", lambda: later)

    return advance


def hand_off(shop, text):
    return shop.tool("leave_note", action="handoff", text=text)


def test_a_record_enters_the_queue_on_its_day_and_leaves_it_when_a_person_has_looked(shop, days_pass):
    uid, client = shop.reviewed("Pin the old API", CHARGE), client_with(Role.REVIEWER)
    with lawful(shop):
        shop.tool("leave_note", action="remind", record_id=uid, date="in 6 weeks", text="It is gone by then.")
    maintain.confirm(shop.repository, uid, by=PERSON)
    assert Page.at(client, queue="due").uid is None

    days_pass(42)

    page = Page.at(client, queue="due")
    assert page.uid == uid and "It is gone by then." in page.text
    assert "Due to be looked at again" in shop.tool("list_proposed")
    assert "reminders-due" in [problem["check"] for problem in shop.json("doctor")["problems"]]
    page = page.give("confirm")
    assert (page.uid, shop.show(uid)["look_again"]) == (None, None)
    assert page.undo().uid == uid
    shop.accept(uid)
    assert shop.show(uid)["look_again"] is None


def test_an_agent_can_bring_a_persons_day_forward_but_not_put_it_off(shop):
    uid = shop.decide("Pin the old API", CHARGE)
    reminders.remind(shop.repository, uid, "March 1, 2090", by=PERSON)
    reminders.remind(shop.repository, uid, "2089/2/1", by=AGENT)

    for later in ("never", "2091-01-01"):
        with pytest.raises(NotAllowed, match="2090-03-01"):
            reminders.remind(shop.repository, uid, later, by=AGENT)
    with pytest.raises(InvalidInput, match="not a day"):
        reminders.remind(shop.repository, uid, "01/02/2090", by=PERSON)
    assert shop.show(uid)["look_again"] == "2089-02-01"
    reminders.remind(shop.repository, uid, "Never", by=PERSON)
    assert shop.show(uid)["look_again"] is None


def test_the_next_session_on_the_branch_starts_with_the_hand_off(shop, session):
    assert "hand-off" not in session.start()
    with lawful(shop):
        hand_off(shop, "Refunds work.\n## Next\nThe retry test.")
    shop.commit({"shop/money.py": "CENTS = 100\n"})

    started = session.start()

    assert "\n> Refunds work. ## Next The retry test.\n" in started
    assert "Since then: 1 commit; 1 file changed from its commit (shop/money.py)." in started
    shop.git("switch", "-c", "other")
    assert "hand-off" not in session.start()
    shop.git("switch", "-")
    hand_off(shop, "Only docs are left.")
    assert "Only docs are left." in session.start()
    shop.command("handoff", "--done")
    assert "hand-off" not in session.start()


def test_a_hand_off_travels_with_its_branch_and_grows_old(shop, tmp_path, days_pass):
    assert hand_off(shop, "Use password=" + "hunter22 for staging.")["redactions"] == 1
    shop.git("add", "-A")
    shop.git("commit", "--amend", "-m", "Amended")

    assert "on a history that was rewritten" in shop.command("handoff")
    clone = shop.clone(tmp_path / "clone", "--no-local")
    assert "this clone lacks the commit" in handoffs.for_session(clone.repository)
    assert "hunter22" not in clone.tool("search_memory", show="handoff")["results"][0]["text"]
    days_pass(31)
    assert handoffs.for_session(clone.repository) == ""


def test_a_hand_off_that_cannot_be_left_or_read_says_why(shop):
    with pytest.raises(Refused, match="limit of 1,000"):
        hand_off(shop, "a" * 1001)
    assert [hand_off(shop, "Next: docs.")["status"] for _ in range(2)] == ["done", "unchanged"]
    (file,) = shop.store.glob("handoffs/*")
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert "Next: docs." in shop.command("handoff")
    file.write_text("{")
    assert "is damaged" in shop.command("handoff")
    shop.git("switch", "--detach")
    with pytest.raises(Refused, match="none is checked out"):
        hand_off(shop, "Next: docs.")
