"""What branches disagree on is contested, waits in the queue, and is settled by one verdict."""

import pytest

from memory.actions import maintain, review
from memory.recall.refs import Ref
from tests.support.checkout import CENTS, CHARGE, PERSON, REFUND, RETRY, draft
from tests.support.team import apart, resolve

NOTHING = "Nothing is waiting for a verdict."


def rivals(shop):
    old = shop.decide("Old", CHARGE)
    return apart(shop, lambda: shop.supersede(old, "Ours"), lambda: shop.supersede(old, "Theirs"))


def by_agent(shop, verdict, uid):
    return shop.tool("ratify", **{verdict: [uid]})[uid]


def move(shop, uid, old, new):
    return lambda: maintain.move_anchor(shop.repository, uid, Ref.read(old), Ref.read(new), by=PERSON)


def test_two_successors_wait_in_the_queue_until_a_person_accepts_one(shop):
    ours, theirs = rivals(shop)
    queue = shop.command("ratify", "--all")
    assert queue.startswith("Contested:") and f"--accept {ours}` keeps it and ends {theirs}" in queue

    outcomes = review.ratify(shop.repository, by=PERSON, accepted=[ours])

    assert outcomes == {ours: f"accepted, in place of {theirs}"}
    assert (shop.state(ours), shop.state(theirs)) == ("accepted reviewed", "deprecated unreviewed")
    assert shop.tool("list_proposed") == NOTHING


def test_no_rival_is_ended_unseen_or_by_accepting_both(shop):
    ours, theirs = rivals(shop)

    with shop.stays_untouched():
        outcomes = review.ratify(shop.repository, by=PERSON, accepted=[ours, theirs])
        assert all("are rivals" in outcome for outcome in outcomes.values())
        with pytest.raises(review.EditedMeanwhile, match=theirs):
            shop.accept(ours, seen={ours: shop.show(ours)["digest"]})


def test_an_agent_can_drop_a_rival_that_no_person_reviewed_but_its_accepting_ends_none(shop):
    ours, theirs = rivals(shop)

    assert "contested until" in by_agent(shop, "accept", ours)
    assert by_agent(shop, "drop", theirs) == "dropped"
    assert shop.state(ours) == "accepted unreviewed"


def test_opposite_choices_between_rivals_are_contested_again(shop):
    ours, theirs = rivals(shop)
    resolve(shop)

    apart(shop, lambda: shop.accept(ours), lambda: shop.accept(theirs))

    assert all(uid in shop.mistakes(CHARGE) for uid in (ours, theirs))
    shop.accept(theirs)
    assert (shop.state(ours), shop.state(theirs)) == ("deprecated unreviewed", "accepted reviewed")


@pytest.mark.parametrize("add", ["propose", "decide"])
def test_a_record_whose_file_was_ended_is_accepted_in_place_and_can_end_again(shop, add):
    uid = getattr(shop, add)("Disputed", CHARGE)
    apart(shop, lambda: shop.reject(uid), lambda: shop.accept(uid), options=["-X", "ours"])
    ended = shop.stored(uid)
    assert ended["valid_to"] and "[contested] Disputed" in shop.mistakes(CHARGE)

    shop.accept(uid)

    assert shop.state(uid) == "accepted reviewed" and uid in shop.mistakes(CHARGE)
    maintain.retire(shop.repository, uid, by=PERSON)
    assert uid not in shop.mistakes(CHARGE) and shop.stored(uid) == ended


@pytest.mark.parametrize(("verdict", "status"), [("accept", "accepted"), ("reject", "deprecated")])
def test_evidence_is_settled_with_its_decision(shop, verdict, status):
    backed = draft("Backed", CHARGE, facts=[{"statement": "Seen", "source": "log"}])
    (result,) = shop.tool("propose_decisions", drafts=[backed])
    uid, fact = result["decision_id"], result["facts"][0]["fact_id"]
    apart(shop, lambda: shop.accept(uid), lambda: shop.reject(uid))

    getattr(shop, verdict)(uid)

    assert shop.show(fact)["status"] == status and shop.tool("list_proposed") == NOTHING


@pytest.mark.parametrize("person_s", ["accept", "reject"])
def test_an_agent_cannot_settle_a_contest_in_which_a_person_has_spoken(shop, person_s):
    uid = shop.propose("Disputed", CHARGE)
    agent_s = "drop" if person_s == "accept" else "accept"
    apart(shop, lambda: getattr(shop, person_s)(uid), lambda: by_agent(shop, agent_s, uid))

    with shop.stays_untouched():
        assert all(by_agent(shop, verdict, uid).startswith("error:") for verdict in ("accept", "drop"))
    assert shop.tool("retire_record", record_id=uid)["status"] == "proposed"
    assert shop.show(shop.supersede(uid, "Mine"))["status"] == "proposed"
    assert "contested" in shop.state(uid)


def test_an_agent_can_settle_what_only_agents_disagreed_on(shop):
    uid = shop.propose("Disputed", CHARGE)
    apart(shop, lambda: by_agent(shop, "accept", uid), lambda: by_agent(shop, "drop", uid))

    assert by_agent(shop, "accept", uid) == "accepted"
    assert shop.state(uid) == "accepted unreviewed"


def test_an_agent_s_retiring_on_another_branch_does_not_undo_a_review(shop):
    uid = shop.decide("Vouched for", CHARGE)

    apart(shop, lambda: shop.accept(uid), lambda: shop.tool("retire_record", record_id=uid))

    assert shop.state(uid) == "accepted reviewed contested"
    shop.accept(uid)
    assert shop.state(uid) == "accepted reviewed"


@pytest.mark.parametrize("keeps_both", [False, True])
def test_one_anchor_moved_to_two_places_is_contested_until_one_or_both_are_kept(shop, keeps_both):
    uid = shop.decide("Moved", CHARGE)
    apart(shop, move(shop, uid, CHARGE, REFUND), move(shop, uid, CHARGE, RETRY))
    assert all("[contested] Moved" in shop.mistakes(place) for place in (REFUND, RETRY))
    assert f"anchor {uid} --detach" in shop.tool("list_proposed")

    if keeps_both:
        shop.accept(uid)
    else:
        shop.command("anchor", uid, "--detach", RETRY)

    assert "contested" not in shop.state(uid) and len(shop.places(uid)) == 1 + keeps_both


def test_moves_that_agree_or_follow_each_other_are_no_contest(shop):
    uid = shop.decide("Moved", CHARGE)
    apart(shop, move(shop, uid, CHARGE, REFUND), move(shop, uid, CHARGE, REFUND))
    shop.command("anchor", uid, "--add", CHARGE)
    move(shop, uid, CHARGE, CENTS)()

    assert shop.state(uid) == "accepted unreviewed"


def test_two_accepted_domains_with_one_slug_are_contested_until_one_is_chosen(shop):
    def add(title):
        uid = shop.tool("add_domain", slug="billing", title=title, summary="S")["domain_id"]
        shop.accept(uid)
        return uid

    ours, theirs = apart(shop, lambda: add("Ours"), lambda: add("Theirs"))
    assert f"keeps it and ends {theirs}" in shop.tool("list_proposed")
    assert by_agent(shop, "drop", theirs).startswith("error:")

    shop.accept(ours)

    assert shop.stored(theirs, "domains")["status"] == "dropped"
    assert shop.tool("list_proposed") == NOTHING
