"""A verdict that is taken back leaves things as they stood, within the peer's rules."""

import pytest

from memory.actions import maintain, reversing, review
from memory.errors import NotAllowed
from tests.support.checkout import AGENT, CENTS, CHARGE, REFUND, RETRY, draft
from tests.support.reviewing import Page, lawful
from tests.support.team import apart

VERDICTS = [("accept", {}), ("reject", {"reason": "Mistaken"}), ("revise", {"title": "Reworded"})]


def undo_page(desk, uid):
    return Page.at(desk.client, "/admin/review/undo/", item=desk.shop.repository.key(uid))


def test_a_proposal_waits_again_and_what_it_would_replace_is_in_force_with_its_evidence(shop, desk):
    old = shop.propose("Old", CHARGE)
    desk.fact("Old evidence", old)
    shop.accept(old)
    desk.fact("New evidence", shop.supersede(old, "New"))
    before, page = desk.standing(), desk.open()

    for verdict, typed in VERDICTS:
        with lawful(shop):
            page = page.give(verdict, **typed).undo()
        assert desk.standing() == before and "1 of 1" in page.text and "Would supersede Old" in page.text
        assert "took back a verdict on the original" in page.text

    with lawful(shop):
        page.give("accept")
    decisions = [row for row in desk.standing() if "evidence" not in row[0]]
    assert decisions == [("New", "accepted", "reviewed", "New evidence")]


def test_an_unreviewed_record_is_in_force_and_unreviewed_again(shop, desk):
    shop.decide("Unread", CHARGE)
    page = desk.open(queue="unreviewed")

    for verdict, typed in VERDICTS:
        page = page.give(verdict, **typed)
        with lawful(shop):
            page = page.undo()
        assert desk.standing() == [("Unread", "accepted", "unreviewed")]


def test_a_drifted_record_is_reviewed_and_drifted_again(shop, desk):
    shop.reviewed("Whole cents", CENTS)
    shop.commit()
    shop.replace("shop/money.py", "* 100", "* 1000")
    page = desk.open(queue="drifted")

    for verdict, typed in [("confirm", {}), ("retire", {}), VERDICTS[2]]:
        with lawful(shop):
            page = page.give(verdict, **typed).undo()
        assert desk.standing() == [("Whole cents", "accepted", "reviewed", "drifted")]


def test_rivals_are_contested_again_each_with_its_own_evidence(shop, desk):
    old = shop.decide("Old", CHARGE)
    branches = (lambda: shop.supersede(old, "Ours"), lambda: shop.supersede(old, "Theirs"))
    _, theirs = apart(shop, *branches, options=["-X", "ours"])
    shop.tool("add_fact", statement="For theirs", source="log", supports=[theirs])
    before, page = desk.standing(), desk.open(queue="contested")

    for verdict, typed in VERDICTS:
        with lawful(shop):
            page = page.give(verdict, **typed).undo()
        assert desk.standing() == before


def test_a_domain_waits_again(shop, desk):
    desk.domain()
    page = desk.open(queue="domains")

    for verdict, typed in VERDICTS:
        with lawful(shop):
            page = page.give(verdict, **typed).undo()
        (domain,) = shop.tool("list_domains", status=["proposed", "accepted"])["domains"]
        assert (domain["id"], domain["title"], domain["status"]) == (page.uid, "Money", "proposed")


def test_a_declined_request_waits_again(shop, desk):
    request = maintain.retire(shop.repository, shop.reviewed("Kept", CHARGE), by=AGENT).event_id

    page = desk.open().give("reject", reason="No").undo()

    assert page.uid == request and "accept" in page.verdicts


def test_after_a_rejection_is_taken_back_no_agent_is_told_that_it_stands(shop, desk):
    old = shop.reviewed("Old", RETRY)
    rejected = shop.supersede(old, "Asked")
    restored = desk.open().give("reject", reason="Mistaken").undo().uid

    answers = shop.tool("propose_decisions", drafts=[draft("Asked", RETRY), draft("Asked", RETRY, REFUND)])

    assert answers[0]["duplicate_of"] == restored == shop.supersede(old, "Asked")
    assert "Mistaken" not in str(answers) and rejected not in str(answers)
    assert (shop.stored(rejected)["status"], shop.stored(restored)["supersedes"]) == ("rejected", rejected)


def test_a_later_verdict_names_the_reversed_one_so_that_no_release_sees_a_contest(shop, desk):
    uid = shop.decide("Unread", CHARGE)

    desk.open(queue="unreviewed").give("accept").undo().give("reject", reason="Wrong")

    _, accepted, reversal, rejected = shop.events(uid)
    assert reversal["after"] == rejected["after"] == [accepted["id"]] and reversal["type"] == "reversed"


def test_undo_twice_writes_once_and_the_old_form_gives_no_verdict(shop, desk):
    shop.propose("Asked", CHARGE)
    shown = desk.open()
    page = shown.give("accept")
    restored = page.undo().uid

    with shop.stays_untouched():
        assert page.undo().uid == restored
        assert "Nothing was written" in shown.give("accept").text


def test_a_verdict_that_another_has_overtaken_is_not_taken_back(shop, desk, colleague):
    uid = shop.propose("Asked", CHARGE)
    page = desk.open().give("accept")
    colleague.open(uid).give("retire")

    with shop.stays_untouched():
        assert "has moved on" in page.undo().text


def test_a_retired_fact_and_a_verdict_without_an_event_are_taken_back_from_their_own_page(shop, desk):
    fact = shop.tool("add_fact", statement="Observed", source="log", anchors=[CHARGE])["id"]
    maintain.retire(shop.repository, fact, by=AGENT)
    by_peer = shop.propose("Asked", CHARGE)
    shop.edit(by_peer, status="rejected", valid_to=shop.stored(by_peer)["valid_from"])
    assert "is in force again, unreviewed" in undo_page(desk, fact).text

    with lawful(shop):
        for uid in (fact, by_peer):
            undo_page(desk, uid).confirm(reason="Too hasty")

    assert desk.standing() == [("Asked", "proposed", "unreviewed"), ("Observed", "accepted", "unreviewed")]
    assert "Nothing to take back" in undo_page(desk, by_peer).text
    assert shop.events(fact)[-1]["reason"] == "Too hasty"


def test_taking_back_the_acceptance_of_a_restored_copy_brings_back_nothing_older(shop, desk):
    shop.supersede(shop.reviewed("Old", CHARGE), "New")
    restored = shop.show(desk.open().give("accept").undo().uid)["supersedes"]

    undo_page(desk, restored).confirm()

    assert desk.standing() == [("New", "proposed", "unreviewed"), ("Old", "proposed", "unreviewed")]


def test_only_a_person_takes_a_verdict_back(shop):
    uid = shop.propose("Asked", CHARGE)
    verdict = review.accept(shop.repository, uid, by=AGENT)

    with shop.stays_untouched(), pytest.raises(NotAllowed):
        reversing.reverse(shop.repository, uid, verdict.event_id, by=AGENT)
