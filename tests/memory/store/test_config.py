import pytest

from tests.support.checkout import CHARGE, section

REQUIRED = "[review]\nrequired = true\n"


@pytest.mark.parametrize(
    "saved", [REQUIRED, REQUIRED.replace("\n", "\r\n").encode("utf-16"), "[Review]\nRequired = true"]
)
def test_required_review_turns_every_agent_s_write_into_a_proposal(shop, monkeypatch, saved):
    shop.configure(saved)
    monkeypatch.setenv("SIDEGRAPH_AUTO_ACCEPT", "on")
    added, proposed = shop.decide("Added", CHARGE), shop.propose("Proposed", CHARGE)

    assert shop.tool("ratify", accept=[added])[added].startswith("error: This store requires")
    assert {shop.state(added), shop.state(proposed)} == {"proposed unreviewed"}
    assert shop.problems() == {}


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        ("[review\n", "line 1"),
        ("[review]\nrequird = true", "no setting `requird`"),
        ('[review]\nrequired = "yes"', "true or false"),
        ("[budgets]\nmemory = -1", "whole number"),
        ("[graph]\nignore = [1]", "not text"),
    ],
)
def test_a_broken_config_is_named_and_errs_towards_review(shop, saved, cause):
    shop.configure(saved)

    assert cause in shop.problems()[".sidegraph/config.toml"]
    assert shop.state(shop.decide("Added", CHARGE)) == "proposed unreviewed"


@pytest.mark.parametrize(
    ("switch", "value", "accepted"),
    [
        ("RATIFY_POLICY", "manual", []),
        ("RATIFY_POLICY", "auto-low-risk", ["gotcha"]),
        ("RATIFY_POLICY", "auto-all", ["gotcha", "adr"]),
        ("AUTO_ACCEPT", "ON", ["gotcha", "adr"]),
    ],
)
def test_the_peer_s_switches_accept_proposals_but_never_as_reviewed(
    shop, monkeypatch, switch, value, accepted
):
    monkeypatch.setenv(f"SIDEGRAPH_{switch}", value)
    for kind in ("gotcha", "adr"):
        shop.propose(f"A {kind}", CHARGE, kind=kind)

    found = shop.json("list", "--status", "accepted")
    assert [(each["kind"], each["trust"]) for each in found] == [(kind, "unreviewed") for kind in accepted]


def test_old_proposals_leave_the_answers_but_not_the_queue(shop, monkeypatch):
    old, new = shop.propose("Old", CHARGE), shop.propose("New", CHARGE)
    shop.edit(old, valid_from="2001-01-01")

    proposals = section(shop.context(CHARGE), "Unratified")
    assert new in proposals and old not in proposals
    assert old in shop.tool("list_proposed")
    monkeypatch.setenv("SIDEGRAPH_PROPOSAL_WINDOW_DAYS", "0")
    assert old in shop.context(CHARGE)
    monkeypatch.setenv("SIDEGRAPH_UNRATIFIED", "off")
    assert "Unratified" not in shop.context(CHARGE)


def test_ignored_paths_leave_the_graph(shop):
    shop.write({"vendor/lib/pay.py": "def retry(): pass\n"})
    assert "could mean several" in shop.context("retry")

    shop.configure('[graph]\nignore = ["vendor/"]')

    assert "read as shop/payments.py::retry" in shop.context("retry")
