"""Verdicts on proposals that are still on a developer's branch."""

import pytest

from memory.actions import review
from memory.models import PendingChange, Record
from memory.models.access import AuditEntry
from memory.recall.outbox import in_flight
from tests.support.checkout import CHARGE, REFUND
from tests.support.publishing import REVIEWER, VERDICTS, now, rule


def is_sound(checkout, against):
    verified = checkout.json("verify", "--against", against)
    return verified["violations"] == [] and checkout.json("doctor")["findings"] == []


@pytest.mark.parametrize("how", ["merge", "squash", "rebase"])
def test_a_verdict_goes_ahead_as_an_event_and_the_files_are_completed_after_the_merge(team, how):
    old = team.developer.reviewed("Send any key", CHARGE)
    start = team.hosted.push()
    team.developer.git("switch", "-qc", "feature")
    good = team.developer.propose("Send the order's id", CHARGE, supersedes=old)
    bad = team.developer.propose("Log the card", CHARGE)
    feature = team.hosted.push("feature")
    change = team.accept(good, team.hosted.child("feature"))
    team.reject(bad, team.hosted.child("feature"))
    assert team.repository.key(old) not in in_flight([team.repository])
    team.publish()

    assert team.tip("feature") == feature
    assert {path.split("/")[1] for path in team.bare.git("diff", "--name-only", start, "main").split()} == {
        "events"
    }
    assert (now(change).state, now(change).awaits_merge) == ("published", True)
    assert Record.objects.get(repository=team.hosted.child("feature"), uid=good).status == "accepted"
    team.pull()
    assert team.developer.state(old) == "accepted reviewed"
    assert is_sound(team.developer, start)

    team.merge("feature", how)
    team.move("feature", None)
    assert [team.developer.state(uid).split()[0] for uid in (old, good, bad)] == [
        "superseded",
        "accepted",
        "rejected",
    ]
    assert team.is_due()
    team.publish()
    assert [team.stored(uid)["status"] for uid in (old, good, bad)] == ["superseded", "accepted", "rejected"]
    assert (team.stored(good)["ratified_by"], team.verdicts(good)) == ("Reviewer", ["accept"])
    assert (in_flight([team.repository]), team.is_due()) == ({}, False)
    team.pull()
    assert team.developer.state(good) == "accepted reviewed"
    assert is_sound(team.developer, start)


def test_a_verdict_does_nothing_once_the_branch_has_reworded_its_proposal(team):
    accepted, rejected, late = uids = team.proposals(
        "Send the key", "Log the card", "Keep it", branch="feature"
    )
    child = team.hosted.child("feature")
    team.accept(accepted, child)
    team.reject(rejected, child)
    team.publish()
    change = team.accept(late, team.hosted.child("feature"))
    for uid in uids:
        team.developer.edit(uid, choice="Something else.")
    team.push("feature")
    team.publish()
    assert f"On its branch, {late} was edited" in now(change).conflict

    team.merge("feature")
    merged = team.tip()
    team.publish()
    assert team.tip() == merged
    assert [team.developer.state(uid) for uid in uids] == ["proposed unreviewed"] * 3


def test_an_edited_acceptance_is_held_until_the_merge_and_outlives_its_branch(team):
    (uid,) = team.proposals("Send the key", branch="feature")
    start, feature = team.tip(), team.tip("feature")
    change = rule(team.hosted.child("feature"), uid, "revise", texts={"choice": "Send the order's id."})
    team.move("feature", None)
    team.publish()
    assert (team.tip(), now(change).state) == (start, "pending")
    assert not PendingChange.objects.due().exists()

    team.move("again", feature)
    team.merge("again", "squash")
    assert team.is_due()
    team.publish()
    team.pull()
    assert team.developer.state(change.new_ids[0]) == "accepted reviewed"
    assert team.developer.show(uid)["status"] == "superseded"
    assert is_sound(team.developer, start)


def test_an_anchor_is_fixed_and_then_accepted_on_a_branch_and_both_survive_a_force_push(team):
    (uid,) = team.proposals("Refund in time", branch="feature")
    start = team.tip()
    rule(team.hosted.child("feature"), uid, "anchor", anchor=CHARGE, place=REFUND)
    team.publish()
    team.accept(uid, team.hosted.child("feature"))
    team.publish()
    assert review.accept(team.hosted.child("feature"), uid, by=REVIEWER).is_repeat
    team.move("main", start)
    team.publish()
    team.merge("feature")
    team.publish()

    team.pull()
    assert (team.developer.state(uid), team.developer.places(uid)) == (
        "accepted reviewed",
        [f"live {REFUND}"],
    )
    assert (len(team.stored(uid, folder="bindings")), team.stored(uid)["status"]) == (2, "accepted")
    assert is_sound(team.developer, start)


def test_where_the_default_branch_is_protected_the_two_branches_may_merge_in_either_order(team):
    team.protect()
    (uid,) = team.proposals("Send the key", branch="feature")
    team.accept(uid, team.hosted.child("feature"))
    team.publish()
    team.merge("feature", "squash")
    for _ in ("the verdict", "its file"):
        team.publish()
        team.merge(VERDICTS, "squash")

    assert (team.stored(uid)["status"], team.verdicts(uid)) == ("accepted", ["accept"])
    assert not team.is_due()
    assert not PendingChange.objects.unlanded().exists()
    assert AuditEntry.objects.get(subject__startswith="Complete the files").via == "merge"
