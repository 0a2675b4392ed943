"""The tool hook answers without the API for as long as that is right, and no longer."""

import os
from datetime import timedelta
from pathlib import Path

import pytest
from django.db import connection

from memory.store import discovery, times
from tests.support.checkout import CENTS, CHARGE, MONEY, PAYMENTS, REFUND, RETRY
from tests.support.host import Session

FILE = "shop/payments.py"
RETRY_CODE = PAYMENTS[PAYMENTS.index("def retry") :]


@pytest.fixture
def uids(shop, session, api_calls):
    uids = {anchor: shop.decide(f"About {anchor}", anchor) for anchor in (CHARGE, REFUND, RETRY, CENTS)}
    shop.commit()
    session.start()
    api_calls.clear()
    return uids


def advises(said, anchor):
    return f"Do: About {anchor}." in said


def test_after_a_session_start_reads_edits_and_commits_need_no_api(shop, session, uids, api_calls):
    assert session.read("shop/cart.py") == ""
    assert advises(session.really_edit(FILE, "return receipt", "log()\n\n\n        return receipt"), CHARGE)
    session.really_edit("shop/cart.py", "self.net", "self.gross")
    shop.commit()

    assert session.read("shop/cart.py") == "" and session.edit(FILE, "log()") == ""
    said = session.read(FILE, offset=15, limit=1)
    assert advises(said, REFUND) and not advises(said, RETRY)
    assert api_calls == []


def test_a_record_from_another_process_or_a_pull_comes_at_the_very_next_call(shop, session, uids, tmp_path):
    teammate = shop.clone(tmp_path / "teammate")
    session.read(FILE)

    assert shop.decide("Here", CHARGE) in session.edit(FILE, "return receipt")
    pulled = teammate.decide("There", "shop/cart.py::Cart.total")
    teammate.commit()
    assert session.read("shop/cart.py") == ""
    shop.git("pull", "-q", str(teammate.root), "main")
    assert pulled in session.read("shop/cart.py")


def test_an_ended_record_is_never_given_again(shop, uids):
    shop.command("retire", uids[CHARGE])
    assert uids[CHARGE] not in Session(shop).read(FILE)

    shop.edit(uids[REFUND], status="deprecated")
    assert uids[REFUND] not in Session(shop).read(FILE)


def test_a_record_that_is_rewritten_in_place_is_news(shop, session, uids):
    shop.edit(uids[CENTS], choice="Round half to even.")

    assert "Round half to even." in session.read("shop/money.py")


def test_time_alone_ends_a_record(shop, uids, monkeypatch):
    end = times.now() + timedelta(hours=1)
    shop.edit(uids[CENTS], valid_to=times.write(end))
    assert uids[CENTS] in Session(shop).read("shop/money.py")

    monkeypatch.setattr(times, "now", lambda: end)
    monkeypatch.setattr("time.time_ns", lambda: int(end.timestamp() + 1) * 10**9)
    assert Session(shop).read("shop/money.py") == ""


def test_someone_else_s_edit_shows_as_drift(shop, session, uids):
    shop.replace("shop/money.py", "* 100", "* 1000")

    assert "[gotcha] [drifted] About" in session.read("shop/money.py")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("return receipt\n", "return receipt\n\n        added()\n"),
        ("    def charge", "    @added()\n    def charge"),
    ],
)
def test_a_function_that_has_grown_at_either_end_is_still_itself(shop, session, uids, old, new):
    shop.replace(FILE, old, new)

    assert advises(session.edit(FILE, "added()"), CHARGE)


@pytest.mark.parametrize("order", ["cut first", "paste first"])
def test_a_record_follows_a_function_that_is_moved_by_hand(shop, session, uids, order):
    cut = {FILE: PAYMENTS.replace(RETRY_CODE, "")}
    paste = {"shop/cart.py": (shop.root / "shop/cart.py").read_text() + "\n\n" + RETRY_CODE}

    shop.write(cut if order == "cut first" else paste)
    assert session.read("shop/cart.py") == ""
    shop.write(cut | paste)

    assert advises(session.edit("shop/cart.py", "continue"), RETRY)
    assert uids[RETRY] not in Session(shop).read(FILE)


@pytest.mark.parametrize(("old", "new"), [("shop/money.py", "shop/cash.py"), ("shop", "store")])
def test_a_record_follows_a_file_or_a_folder_that_is_renamed(shop, session, uids, old, new):
    (shop.root / old).rename(shop.root / new)

    assert uids[CENTS] in session.read("shop/money.py".replace(old, new))


def test_an_anchor_takes_hold_when_its_code_appears(shop, session):
    uid = shop.decide("Not yet", "shop/money.py::euros")
    assert session.read("shop/money.py") == ""

    shop.write({"shop/money.py": f"{MONEY}\n\ndef euros(cents):\n    return cents / 100\n"})

    assert uid in session.read("shop/money.py")


@pytest.mark.parametrize("content", [b"", b"\xff\x00 not json", b"[]", b'{"cards": 1, "given": 2}'])
def test_damage_to_the_hook_s_own_files_is_repaired(shop, session, uids, content):
    private = Path(discovery.private_folder(str(shop.root), str(shop.store)))
    for pattern in ("shelf/cards/*", "shelf/*.json"):
        for file in private.glob(pattern):
            file.write_bytes(content)

        assert uids[CENTS] in Session(shop).read("shop/money.py")


def test_a_repeated_start_needs_no_api_until_something_changes(shop, session, uids, api_calls):
    changes = (
        lambda: shop.edit(uids[CENTS], title="Edited in place"),
        lambda: shop.replace(FILE, "attempts=3", "attempts=4"),
        lambda: shop.git("branch", "other"),
        lambda: shop.git("config", "sidegraph.graphRefresh", "false"),
        lambda: os.utime(shop.store / "config.toml"),
    )
    first = session.start()
    api_calls.clear()
    assert Session(shop).start() == first
    # No file shows a change to PostgreSQL's outbox, so there the API is asked each time.
    assert api_calls == ([] if connection.vendor == "sqlite" else ["session-start"])

    for change in changes:
        change()
        session.start()
        assert api_calls.pop() == "session-start"


def test_hooks_leave_the_checkout_alone(shop, session, uids):
    with shop.stays_untouched():
        session.start(), session.prompt(f"Fix {FILE}"), session.edit(FILE, "continue"), session.stop()
    assert shop.status() == []
