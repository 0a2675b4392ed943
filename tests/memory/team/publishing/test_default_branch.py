"""Publishing straight to the default branch."""

from datetime import timedelta

import pytest
from django.utils import timezone

from integrity.checks import Inspection, Severity, Surface
from integrity.checks.pending_changes import pending_changes
from memory.actions import maintain, outbox, redact
from memory.actions.capture import capture
from memory.actions.domains import propose_domain
from memory.actions.drafts import DomainDraft, FactDraft
from memory.git.remotes import Refused, RemoteError
from memory.models import PendingChange, TaskRun
from memory.recall.outbox import in_flight
from memory.store.events import Actor
from memory.tasks import runs
from memory.team.publishing import landing
from tests.support.publishing import REVIEWER, SECOND_REVIEWER, events_in, now, queued, set_hook


def test_each_verdict_is_one_commit_by_its_reviewer_and_a_clone_then_serves_it(
    team, settings, django_capture_on_commit_callbacks
):
    settings.SIDEGRAPH_SITE_URL = "https://memory.example.com"
    good, bad = team.proposals("Send the key", "Log the card")
    before = team.tip()
    rejection = team.reject(bad, by=SECOND_REVIEWER)
    with django_capture_on_commit_callbacks(execute=True):
        acceptance = team.accept(good)

    assert team.bare.git("log", "--format=%H %an <%ae>, %cn <%ce>: %s", f"{before}..main").splitlines() == [
        f"{now(acceptance).commit} Reviewer <reviewer@example.com>, "
        f"Sidegraph <sidegraph@memory.example.com>: Accept {good}",
        f"{now(rejection).commit} Second Reviewer <second@example.com>, "
        f"Sidegraph <sidegraph@memory.example.com>: Reject {bad}",
    ]
    assert TaskRun.objects.get(job="publish").state == "done"
    assert (now(acceptance).state, now(acceptance).published_to) == ("published", "main")
    assert in_flight([team.repository]) == {}
    team.pull()
    assert team.developer.state(good) == "accepted reviewed"
    assert team.developer.json("verify", "--against", before)["violations"] == []


def test_text_stays_text_in_a_commit(team):
    attack = "Fixes #12 GH-3 https://example.com/a/b/issues/4 @all [skip ci] ***NO_CI*** \x1b[2J\u202e"
    (uid,) = team.proposals(attack)
    by = Actor(f"<root@example.com>\n{attack}", "admin", is_person=True, email="a b>\nx@example.com")
    team.reject(
        uid, by=by, reason=f"{attack}\n\nCo-authored-by: Other <other@example.com>\nskip-checks: true"
    )
    team.publish()

    message = team.bare.git("log", "-1", "--format=%B")
    assert message.count("Fixes") == 3
    assert not [
        text for text in ("#", "GH-", "://", "@", "[", "*", "\x1b", "\u202e", "skip-") if text in message
    ]
    assert team.bare.git("log", "-1", "--format=%(trailers)%ae") == "noreply@localhost"
    team.bare.git("fsck", "--strict")


def test_a_push_that_loses_a_race_is_applied_again_on_top(team):
    (uid,) = team.proposals("Send the key")
    team.developer.write({"shop/tax.py": "RATE = 20\n"})
    rival = team.push("incoming")
    move_main = f"unset GIT_QUARANTINE_PATH; git update-ref refs/heads/main {rival}"
    set_hook(team.bare, "pre-receive", f'rm "$0"; {move_main}')
    team.accept(uid)
    team.publish()

    assert (team.tip("main~"), team.verdicts(uid)) == (rival, ["accept"])
    assert team.repository.commit == team.tip()


def test_a_record_that_moved_on_is_a_conflict_which_holds_back_nothing_else(team):
    edited, judged, calm = uids = team.proposals("Send the key", "Log the card", "Keep the receipt")
    changes = [team.accept(uid) for uid in uids]
    choice = team.developer.stored(edited)["choice"]
    team.developer.edit(edited, choice="Never send it.")
    team.developer.reject(judged)
    team.push()
    team.publish()

    assert [team.verdicts(uid) for uid in uids] == [[], ["reject"], ["accept"]]
    assert f"{edited} was edited after it was shown" in now(changes[0]).conflict
    assert f"{judged} has become rejected" in now(changes[1]).conflict
    assert in_flight([team.repository]) == {}
    problem = pending_changes(Inspection(team.repository, Surface.DOCTOR))
    assert (problem.severity, "2 changes could not be published" in problem.message) == (
        Severity.DEGRADED,
        True,
    )

    team.pull()
    team.developer.edit(edited, choice=choice)
    team.push()
    assert not team.is_due()
    outbox.retry(team.repository, changes[0].pk)
    team.publish()
    assert (team.verdicts(edited), team.verdicts(calm)) == (["accept"], ["accept"])


def test_what_was_pushed_just_before_a_crash_is_recognised_even_once_it_is_compacted(team):
    (uid,) = team.proposals("Send the key")
    team.reject(uid)
    queued(propose_domain, team.repository, DomainDraft(slug="billing", title="Billing", summary="Money."))
    as_before = list(PendingChange.objects.all())
    team.publish()
    commits = list(PendingChange.objects.values_list("commit", flat=True))
    team.pull()
    successor = DomainDraft(slug="billing", title="Bills", summary="Money.", supersedes="billing")
    team.developer.accept(propose_domain(team.developer.repository, successor, by=SECOND_REVIEWER).id)
    team.developer.commit()
    team.developer.command("compact", "--older-than", "0")
    assert not team.developer.file(uid).exists()
    tip = team.push()
    for change in as_before:
        change.save()
    team.publish()

    assert team.tip() == tip
    assert [change.state for change in PendingChange.objects.all()] == ["published"] * 2
    assert now(as_before[0]).commit == commits[0]


def test_a_force_push_gets_its_verdicts_back_in_order_and_a_revert_does_not(team):
    kept, reverted = team.proposals("Send the key", "Log the card")
    before = team.tip()
    team.accept(kept)
    mistake = team.accept(reverted)
    team.publish()
    queued(maintain.retire, team.repository, kept)
    team.publish()
    team.pull()
    team.developer.git("revert", "--no-edit", now(mistake).commit)
    team.push()
    assert not team.is_due()
    assert now(mistake).is_reverted

    team.move("main", before)
    runs.request(TaskRun.Job.FETCH, team.repository)
    assert (team.verdicts(kept), team.verdicts(reverted)) == (["accept"], [])
    assert team.stored(kept)["status"] == "deprecated"

    PendingChange.objects.update(landed_at=timezone.now() - landing.KEPT_FOR - timedelta(hours=1))
    assert not team.is_due()
    assert not PendingChange.objects.exists()


def test_a_change_whose_record_was_dropped_too_waits_until_that_is_back(team):
    empty = team.tip()
    (uid,) = team.proposals("Send the key")
    proposed = team.tip()
    change = queued(
        capture, team.repository, FactDraft(statement="It billed twice", source="logs", supports=[uid])
    )
    team.move("main", empty)
    team.publish()
    assert (now(change).state, team.tip()) == ("failed", empty)
    assert f"It needs {uid}" in now(change).error

    team.move("main", proposed)
    assert team.is_due()
    team.publish()
    assert events_in(team.bare, "main", change.new_ids[0], "captured")


def test_a_secret_that_was_redacted_is_not_published_again_once_history_is_rewritten(team):
    clean = team.tip()
    change = queued(
        capture, team.repository, FactDraft(statement="The door opens to marzipan", source="a note")
    )
    team.publish()
    team.pull()
    redact.redact(team.developer.repository, change.new_ids[0], by=REVIEWER, secrets=["marzipan"])
    team.push()
    assert not team.is_due()
    assert not PendingChange.objects.exists()

    team.move("main", clean)
    assert not team.is_due()


def test_a_remote_that_is_away_loses_nothing_and_its_renamed_default_branch_is_followed(team):
    (uid,) = team.proposals("Send the key")
    change = team.accept(uid)
    away = team.bare.root.rename(team.bare.root.with_name("away"))
    with pytest.raises(RemoteError):
        team.publish()
    assert (now(change).state, "Check the URL" in now(change).error) == ("failed", True)
    assert list(PendingChange.objects.due()) == [change]

    away.rename(team.bare.root)
    team.bare.git("branch", "-m", "main", "trunk")
    team.publish()
    assert team.bare.git("branch", "--format=%(refname:short)") == "trunk"
    assert (team.verdicts(uid, "trunk"), now(change).published_to, now(change).error) == (
        ["accept"],
        "trunk",
        "",
    )


def test_a_commit_that_the_remote_refuses_says_why_and_holds_back_no_other(team):
    first, second = team.proposals("Send the key", "Log the card")
    refused = team.accept(first, by=SECOND_REVIEWER)
    team.accept(second)
    unknown_author = "git log --format=%ae $old..$new | grep -q second@"
    set_hook(
        team.bare,
        "pre-receive",
        f"read old new ref; ! {unknown_author} || {{ echo Unknown author; exit 1; }}",
    )
    with pytest.raises(Refused):
        team.publish()

    assert (team.verdicts(first), team.verdicts(second)) == ([], ["accept"])
    assert "Unknown author" in now(refused).error
    assert "pull request" in now(refused).error
    assert now(refused).can_be_withdrawn

    set_hook(team.bare, "pre-receive", None)
    team.publish()
    assert team.verdicts(first) == ["accept"]
