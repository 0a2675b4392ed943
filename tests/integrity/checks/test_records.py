"""The checks on the state of records: waiting, drifted, orphaned, contested, edited and pending."""

import re

import pytest

from integrity.checks import Surface
from memory.models import Anchor, Decision
from memory.sync import tables
from tests.support import checking
from tests.support.checking import later
from tests.support.checkout import CENTS, CHARGE, REFUND, RETRY


def command_in(finding, verb):
    return re.search(rf"`(sidegraph {verb}[^`]*)`", finding.detail)[1]


def drift(shop):
    uid = shop.decide("Never retry a charge", CHARGE)
    shop.commit()
    shop.replace("shop/payments.py", "key=order.id, amount", "amount")
    return uid


def test_proposals_and_requests_are_counted_until_they_are_answered(shop):
    shop.tool("retire_record", record_id=shop.reviewed("Reviewed", RETRY))
    shop.propose("Never retry a charge", CHARGE)
    shop.tool("add_domain", slug="pay", title="Payments", summary="Money.", path_prefixes=["shop"])

    found = checking.problem(shop, "pending-ratification")

    assert "1 decision, 1 domain, 1 request" in found.message and found.fix == "sidegraph ratify"
    assert not found.earns_notice and list(found.findings()) == []
    with later(days=31):
        assert len(list(checking.problem(shop, "pending-ratification").findings())) == 3
    checking.carry_out(shop, f"{found.fix} --all")
    assert checking.outcome(shop, "pending-ratification") == "clean"


@pytest.mark.parametrize(("days", "is_overdue"), [(29, False), (30, True)])
def test_a_proposal_earns_a_notice_and_a_finding_after_30_days(shop, days, is_overdue):
    uid = shop.propose("Never retry a charge", CHARGE)

    with later(days=days):
        found = checking.problem(shop, "pending-ratification")
        findings = [(each.code, each.path, each.record_id) for each in found.findings()]
        sooner = list(checking.problem(shop, "pending-ratification", stale_days=7).findings())

    assert found.earns_notice == is_overdue and f"{days} days" in found.message and len(sooner) == 1
    assert findings == [("stale-proposal", f".sidegraph/decisions/{uid}.json", uid)] * is_overdue


@pytest.mark.parametrize(("check", "switch"), [("pending-ratification", "RATIFY"), ("code-drift", "DRIFT")])
def test_a_switch_silences_its_check_at_session_start_only(shop, monkeypatch, check, switch):
    shop.propose("Refunds are late", REFUND)
    drift(shop)
    monkeypatch.setenv(f"SIDEGRAPH_{switch}_NUDGE", " OFF")

    assert (checking.outcome(shop, check, Surface.SESSION), checking.outcome(shop, check)) == (
        "not-run",
        "found",
    )


def test_drift_is_reported_without_a_notice_until_the_record_is_confirmed(shop):
    shop.decide("Refunds are late", REFUND)
    uid = drift(shop)

    found = checking.problem(shop, "code-drift")

    (finding,) = found.findings()
    assert (finding.code, finding.record_id, finding.record_type) == ("code-drift", uid, "decision")
    assert CHARGE in finding.detail and not found.earns_notice
    checking.assert_fix_clears(shop, "code-drift")


def test_session_start_sees_each_change_and_offers_no_verdict_to_paste(shop):
    assert checking.outcome(shop, "code-drift", Surface.SESSION) == "clean"
    drift(shop)
    assert checking.problem(shop, "code-drift", Surface.SESSION).fix == "sidegraph doctor"
    shop.git("checkout", "shop/payments.py")
    assert checking.outcome(shop, "code-drift", Surface.SESSION) == "clean"


def test_drift_is_unknown_where_a_shallow_clone_lacks_the_commit_of_a_peers_record(shop, tmp_path):
    uid = shop.decide("Never retry a charge", CHARGE)
    for event in shop.store.glob("events/*.json"):
        event.unlink()
    shop.commit()
    assert checking.outcome(shop, "code-drift") == "clean" and shop.stored(uid)["provenance"]["commit"]

    assert (
        "lacks that commit" in checking.result(shop.clone(tmp_path / "ci", "--depth=1"), "code-drift").reason
    )


@pytest.mark.parametrize(
    ("count", "days", "severity"), [(2, 0, "advisory"), (3, 13, "degraded"), (3, 15, "advisory")]
)
def test_three_orphans_of_the_last_14_days_are_degraded(shop, count, days, severity):
    shop.decide("One anchor is left", CENTS, CHARGE)
    for number in range(count):
        shop.decide(f"Round down {number}", CENTS)
    shop.commit({"shop/money.py": None})

    with later(days=days):
        found = checking.problem(shop, "orphaned-records", Surface.SESSION)

    assert (found.severity, found.earns_notice) == (severity, severity == "degraded")
    assert [each.code for each in found.findings()] == ["orphaned-record"] * count


@pytest.mark.parametrize("write", ["decide", "propose"])
def test_ending_an_orphan_clears_it(shop, write):
    getattr(shop, write)("Round down", CENTS)
    shop.commit({"shop/money.py": None})

    checking.assert_fix_clears(shop, "orphaned-records")


def test_anchoring_an_orphan_again_clears_it(shop):
    shop.decide("Round down", CENTS)
    shop.commit({"shop/money.py": None})
    (finding,) = checking.problem(shop, "orphaned-records").findings()

    checking.carry_out(shop, command_in(finding, "anchor").replace("PATH::Name", RETRY))

    assert checking.outcome(shop, "orphaned-records") == "clean"


def test_anchors_that_have_not_been_followed_are_neither_clean_nor_lost(shop):
    shop.decide("Round down", CENTS)
    tables.unguarded(Anchor, shop.repository).update(stale=True)

    found = checking.results(shop, synced=True)

    assert found["orphaned-records"].outcome == found["code-drift"].outcome == "not-run"


def test_rival_successors_are_contested_until_one_is_dropped(shop):
    old = shop.decide("Retry twice", RETRY)
    shop.commit()
    shop.git("switch", "-qc", "other")
    theirs = shop.supersede(old, "Retry five times", RETRY)
    shop.commit()
    shop.git("switch", "-q", "main")
    ours = shop.supersede(old, "Never retry", RETRY)
    shop.commit()
    assert checking.outcome(shop, "contested-records") == "clean"
    shop.git("merge", "-q", "-X", "ours", "--no-edit", "other")

    found = checking.problem(shop, "contested-records")

    assert {each.record_id for each in found.findings()} == {ours, theirs} and found.earns_notice
    checking.assert_fix_clears(shop, "contested-records")


def test_an_edit_after_review_is_reported_until_a_person_accepts_it(shop):
    uid = shop.reviewed("Never retry a charge", CHARGE)
    shop.edit(shop.decide("Not reviewed", RETRY), choice="Other words.")
    assert checking.outcome(shop, "edited-since-review") == "clean"
    shop.edit(uid, choice="Always retry.")

    assert [each.record_id for each in checking.problem(shop, "edited-since-review").findings()] == [uid]
    checking.assert_fix_clears(shop, "edited-since-review")


def test_a_pending_change_is_reported_until_it_is_written(shop):
    record = Decision.objects.get(uid=shop.decide("Never retry a charge", CHARGE))
    record.choice = "Send a key."
    record.save()

    assert "1 pending change" in checking.problem(shop, "pending-changes").message
    checking.assert_fix_clears(shop, "pending-changes")


def test_a_pending_change_in_conflict_says_why_and_can_be_discarded(shop):
    record = Decision.objects.get(uid=shop.decide("Never retry a charge", CHARGE))
    record.choice = "Send a key."
    record.save()
    shop.edit(record.uid, choice="Edited meanwhile.")
    shop.command("sync")

    assert "has changed since" in checking.problem(shop, "pending-changes").message
    checking.assert_fix_clears(shop, "pending-changes")
