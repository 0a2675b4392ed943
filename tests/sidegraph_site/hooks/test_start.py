"""The start of a session and of a subagent."""

import json

import pytest

from tests.support import made_up_store
from tests.support.checkout import CENTS, CHARGE, REFUND
from tests.support.host import Session

FILE = "shop/payments.py"


@pytest.fixture
def rule(shop):
    shop.git("config", "sidegraph.graphRefresh", "false")
    domain = shop.tool(
        "add_domain", slug="billing", title="Billing", summary="Money.", path_prefixes=["shop"]
    )
    shop.accept(domain["domain_id"])
    shop.propose("Maybe", CENTS)
    uid = shop.decide("No network in tests", ".", kind="constraint")
    shop.commit()
    return uid


def test_the_map_has_the_domains_the_constraints_the_queue_and_how_to_ask(session, rule):
    said = session.start()

    for part in ("get_task_context", "- billing (shop): Billing. Money.", "Do: No network in tests.", rule):
        assert part in said
    assert "pending-ratification" in said and "Maybe" not in said and "compacted" not in said


def test_it_gives_the_records_on_what_the_branch_changed(shop, session):
    charge, refund, cents = (
        shop.decide(f"On {anchor}", anchor, kind="adr") for anchor in (CHARGE, REFUND, CENTS)
    )
    shop.commit()
    assert charge not in session.start()
    shop.git("switch", "-qc", "feature")
    shop.replace(FILE, "return receipt", "return receipt.id")
    shop.commit()
    shop.git("switch", "-q", "main")
    shop.commit({"shop/money.py": "def cents(amount):\n    return amount\n"})
    shop.git("switch", "-q", "feature")

    said = session.start()

    assert f"Do: On {CHARGE}." in said and cents not in said
    assert refund in said and f"Do: On {REFUND}." not in said


def test_uncommitted_changes_count_and_what_was_given_is_not_given_again(shop, session):
    uid = shop.decide("Key", CHARGE)
    shop.commit()
    shop.replace(FILE, "return receipt", "return receipt.id")

    assert "Do: Key." in session.start()
    assert uid not in session.read(FILE)


@pytest.mark.parametrize("source", ["resume", "compact", "clear"])
def test_after_a_resume_or_a_compaction_what_was_given_is_forgotten(shop, session, source):
    uid = shop.decide("Key", CHARGE)
    shop.commit()
    helper = session.subagent("a")
    session.read(FILE), helper.read(FILE)

    said = session.start(source)

    assert uid in session.read(FILE) and helper.read(FILE) == ""
    assert ("a choice and what it beat" in said) == (source == "compact")


def test_a_subagent_gets_the_same_map_without_the_api(shop, session, rule, api_calls):
    session.start()
    api_calls.clear()

    output = session.subagent("a").send("subagent-start")["hookSpecificOutput"]

    assert output["hookEventName"] == "SubagentStart" and api_calls == []
    assert all(part in output["additionalContext"] for part in (rule, "billing", "1 proposal"))
    assert shop.decide("No sleep", ".", kind="constraint") in json.dumps(session.send("subagent-start"))


def test_a_thousand_long_records_stay_within_the_host_s_cap_and_are_counted(shop, session):
    made_up_store.fill(shop.root, 1000)
    for file in sorted(shop.store.glob("decisions/*"))[:400]:
        shop.edit(file.stem, scope="global", choice="Long. " * 500)
    shop.commit()
    shop.replace(FILE, "order.id", "order.key")

    said = session.start()

    assert len(said) < 10_000 and said.count("more not shown") == 2


def test_the_person_is_told_once_and_the_model_every_time(shop, session):
    first, second = session.send("session-start"), Session(shop).send("session-start")

    assert "refresh-hook-missing" in first["systemMessage"] and "systemMessage" not in second
    assert first["hookSpecificOutput"] == second["hookSpecificOutput"]
    assert "refresh-hook-missing" in second["hookSpecificOutput"]["additionalContext"]


def test_a_store_that_cannot_be_opened_says_why_and_keeps_no_tool_waiting(shop, session, api_calls):
    uid = shop.decide("Key", CHARGE)
    marker = (shop.store / "format").read_text()
    shop.write({".sidegraph/format": "sidegraph-store 9.0.0\n"})

    output = session.send("session-start")

    assert "store-unreadable" in output["systemMessage"] and "Upgrade" in output["systemMessage"]
    assert "store-unreadable" in output["hookSpecificOutput"]["additionalContext"]
    assert (
        session.read(FILE) == "" and session.send("subagent-start") == {} and api_calls == ["session-start"]
    )
    shop.write({".sidegraph/format": marker})
    assert uid in session.read(FILE)
