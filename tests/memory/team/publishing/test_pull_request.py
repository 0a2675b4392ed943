"""Publishing to `sidegraph/verdicts`, where the default branch is protected."""

import pytest

from integrity.checks import Inspection, Severity, Surface
from integrity.checks.pending_changes import pending_changes
from memory.actions import outbox
from memory.models import PendingChange
from memory.recall.outbox import in_flight
from tests.support.publishing import VERDICTS, now


@pytest.fixture
def uids(team):
    """Three proposals. The first is accepted, in the pull request."""
    team.protect()
    uids = team.proposals("Send the key", "Log the card", "Keep the receipt")
    team.accept(uids[0])
    team.publish()
    return uids


@pytest.mark.parametrize("how", ["merge", "squash", "rebase"])
def test_after_a_merge_only_new_verdicts_are_in_the_pull_request(team, uids, how):
    change = PendingChange.objects.get()
    assert (change.state, change.published_to, team.verdicts(uids[0])) == ("published", VERDICTS, [])
    assert list(in_flight([team.repository]).values()) == [change]
    assert pending_changes(Inspection(team.repository, Surface.DOCTOR)).severity is Severity.ADVISORY

    team.merge(VERDICTS, how)
    main = team.tip()
    team.accept(uids[1])
    team.publish()
    assert (team.tip(), team.in_pull_request()) == (main, [uids[1]])
    assert now(change).published_to == "main"
    team.bare.git("merge-base", "--is-ancestor", now(change).commit, "main")

    team.merge(VERDICTS, how)
    assert not team.is_due()
    assert [team.verdicts(uid) for uid in uids] == [["accept"], ["accept"], []]
    assert in_flight([team.repository]) == {}


def test_it_outlives_its_deletion_and_a_default_branch_that_moves_on_or_is_rewritten(team, uids):
    team.move(VERDICTS, None)
    assert team.is_due()
    team.publish()
    assert team.in_pull_request() == uids[:1]

    before = team.tip()
    team.developer.write({"shop/tax.py": "RATE = 20\n"})
    team.push()
    assert not team.is_due()
    team.accept(uids[1])
    team.publish()
    assert team.in_pull_request() == uids[:2]

    dropped = team.tip()
    # The force-push is put right. The branch has undone that commit, and must not undo it in a merge.
    for commit in (before, dropped):
        team.move("main", commit)
        team.publish()
        assert team.in_pull_request() == uids[:2]
    assert not team.is_due()


def test_a_verdict_that_is_withdrawn_or_overtaken_leaves_it_and_a_persons_commit_stays(team, uids):
    team.accept(uids[1])
    withdrawn = team.accept(uids[2])
    team.publish()
    editor = team.hosted.clone("editor")
    editor.git("switch", "-q", VERDICTS)
    editor.commit({"CHANGES": "Verdicts.\n"})
    editor.git("push", "-q")
    outbox.withdraw(team.repository, withdrawn.pk)
    team.developer.edit(uids[0], choice="Never send it.")
    team.push()
    team.publish()

    overtaken, _ = PendingChange.objects.all()
    assert "was edited" in overtaken.conflict
    team.merge(VERDICTS)
    assert [team.verdicts(uid) for uid in uids] == [[], ["accept"], []]
    assert [team.stored(uid)["status"] for uid in uids] == ["proposed", "accepted", "proposed"]
    assert (team.developer.root / "CHANGES").exists()


def test_a_squash_that_was_reverted_before_the_next_fetch_does_not_come_back(team, uids):
    team.merge(VERDICTS, "squash")
    team.developer.git("revert", "--no-edit", "HEAD")
    team.push()
    team.accept(uids[1])
    team.publish()

    assert team.in_pull_request() == [uids[1]]
    assert PendingChange.objects.first().is_reverted
