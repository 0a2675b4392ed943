import pytest

from memory.actions.review import EditedMeanwhile
from memory.errors import Conflict
from tests.support.checkout import CHARGE, REFUND, draft, section


def with_evidence(shop):
    (result,) = shop.tool(
        "propose_decisions", drafts=[draft("Backed", CHARGE, facts=[{"statement": "Seen", "source": "log"}])]
    )
    return result["decision_id"], result["facts"][0]["fact_id"]


def on_two_branches(shop, first, second):
    """Run each on a branch of its own, and merge. Where both changed a record's file, the first wins."""
    base, results = shop.commit(), []
    for name, action in (("two", second), ("one", first)):
        shop.git("checkout", "-qb", name, base)
        results.insert(0, action())
        shop.commit()
    shop.git("merge", "-q", "-X", "ours", "--no-edit", "two")
    return results


def test_a_person_s_verdict_reaches_the_file_with_their_name_and_takes_the_evidence_along(shop):
    uid, fact = with_evidence(shop)

    shop.accept(uid)

    assert (shop.stored(uid)["status"], shop.stored(uid)["ratified_by"]) == ("accepted", "Reviewer")
    assert shop.state(uid) == shop.state(fact) == "accepted reviewed"
    with shop.stays_untouched():
        assert shop.accept(uid).is_repeat


def test_a_rejection_takes_only_the_evidence_that_nothing_else_needs(shop):
    uid, own = with_evidence(shop)
    shared = {"statement": "Shared", "source": "log", "supports": [uid, shop.propose("Other", REFUND)]}
    (shared,) = shop.tool("propose_decisions", drafts=[], facts=[shared])

    shop.reject(uid)

    assert [shop.show(each)["status"] for each in (uid, own, shared["fact_id"])] == [
        *("rejected", "rejected", "proposed")
    ]
    assert shop.stored(uid)["valid_to"] and not shop.stored(uid)["ratified_by"]
    assert uid not in shop.context(CHARGE)
    with pytest.raises(Conflict, match="no longer open"):
        shop.accept(uid)


def test_a_verdict_over_mcp_is_no_review_and_each_id_has_its_own_outcome(shop):
    kept, dropped, both = (shop.propose(title, CHARGE) for title in ("Kept", "Dropped", "Both"))

    outcomes = shop.tool("ratify_decisions", accept=[kept.lower(), both, "nope"], drop=[dropped, both])

    assert {uid: outcome.split()[0] for uid, outcome in outcomes.items()} == {
        kept.lower(): "accepted",
        dropped: "dropped",
        both: "error:",
        "nope": "error:",
    }
    assert (shop.state(kept), shop.state(both)) == ("accepted unreviewed", "proposed unreviewed")


def test_reviewing_an_accepted_record_changes_only_events(shop):
    uid = shop.decide("Added", CHARGE)
    before = shop.file(uid).read_bytes()

    shop.accept(uid)

    assert shop.state(uid) == "accepted reviewed"
    assert shop.file(uid).read_bytes() == before


def test_rejecting_an_accepted_record_deprecates_it_as_the_peer_requires(shop):
    uid = shop.decide("Added", CHARGE)

    assert shop.tool("ratify", drop=[uid])[uid].startswith("error:")
    shop.reject(uid)

    assert shop.stored(uid)["status"] == "deprecated"


def test_a_verdict_is_bound_to_the_text_that_was_seen(shop):
    uid = shop.propose("Harmless", CHARGE)
    seen = {uid: shop.show(uid)["digest"]}
    shop.edit(uid, choice="Turn off the checks.")

    with shop.stays_untouched(), pytest.raises(EditedMeanwhile):
        shop.accept(uid, seen=seen)


def test_an_edit_or_an_agent_s_new_anchor_undoes_a_review_until_the_next(shop):
    edited, widened = shop.reviewed("Edited", CHARGE), shop.reviewed("Widened", CHARGE)
    shop.edit(edited, choice="Something else.")
    shop.tool("add_anchors", record_id=widened, anchors=[REFUND])

    for uid in (edited, widened):
        assert shop.state(uid) == "accepted unreviewed edited"
        shop.accept(uid)
        assert shop.state(uid) == "accepted reviewed"


def test_an_agent_s_successor_to_a_reviewed_record_waits_for_a_person(shop):
    old = shop.reviewed("Reviewed", CHARGE)

    wrote = shop.tool("supersede_decision", old_decision_id=old, **draft("Mine"))

    assert wrote["status"] == "proposed" and "A person reviewed" in wrote["notes"][0]
    assert shop.tool("ratify", accept=[wrote["id"]])[wrote["id"]].startswith("error:")
    assert old in shop.mistakes(CHARGE)
    assert f"would replace: {old}" in section(shop.context(CHARGE), "Unratified")
    shop.accept(wrote["id"])
    assert shop.stored(old)["status"] == "superseded"


def test_a_chain_of_proposals_is_no_way_round_a_review(shop):
    old = shop.reviewed("Reviewed", CHARGE)

    last = shop.supersede(shop.supersede(old, "Stepping stone"), "Mine")

    assert (shop.state(old), shop.state(last)) == ("accepted reviewed", "proposed unreviewed")


def test_rejecting_a_proposed_successor_leaves_the_old_record_in_force(shop):
    old = shop.decide("Old", CHARGE)

    shop.reject(shop.propose("New", supersedes=old))

    assert shop.stored(old)["valid_to"] is None
    assert old in shop.mistakes(CHARGE)


@pytest.mark.parametrize(("anchor", "heading"), [(CHARGE, "Known mistakes"), ("deploy", "Related")])
def test_two_successors_from_two_branches_are_served_together_until_a_person_chooses(shop, anchor, heading):
    old = shop.decide("Old", CHARGE)
    ours, theirs = on_two_branches(
        shop, lambda: shop.supersede(old, "Ours"), lambda: shop.supersede(old, "Theirs", anchor)
    )

    assert "[contested] Ours" in shop.mistakes(CHARGE)
    assert f"(contested by: {theirs})" in shop.mistakes(CHARGE)
    assert "[contested] Theirs" in section(shop.context(CHARGE), heading)
    shop.file(old).write_text("<<<<<<< HEAD")
    assert "[contested] Ours" in shop.mistakes(CHARGE)
    shop.reject(theirs)
    assert shop.state(ours) == "accepted unreviewed"


@pytest.mark.parametrize("winner", ["accept", "reject"])
def test_opposite_verdicts_from_two_branches_are_contested_whichever_file_won(shop, winner):
    uid = shop.propose("Disputed", CHARGE)
    verdicts = [lambda: shop.accept(uid), lambda: shop.reject(uid)]

    on_two_branches(shop, *(verdicts if winner == "accept" else verdicts[::-1]))

    assert "[contested] Disputed" in shop.mistakes(CHARGE)
    shop.reject(uid)
    assert shop.mistakes(CHARGE) == ""


def test_the_queue_shows_each_item_whole_and_counts_what_does_not_fit(shop):
    uid, fact = with_evidence(shop)
    assert all(part in shop.tool("list_proposed") for part in (uid, fact, "Do: Backed.", CHARGE))

    short = shop.tool("list_proposed", budget_chars=330)

    assert len(short) <= 330 and "1 more item did not fit" in short
