"""What the outbox of a hosted repository takes, before anything is pushed."""

from datetime import timedelta

import pytest

from integrity.checks import Inspection, Surface
from integrity.checks.pending_changes import pending_changes
from memory.actions import compact, maintain, outbox, redact, review, upkeep
from memory.actions.domains import propose_domain
from memory.actions.drafts import DomainDraft
from memory.errors import Conflict, NotAllowed
from memory.models import Decision, PendingChange, Role
from memory.recall.outbox import changes_of, in_flight
from memory.recall.refs import Ref
from memory.store.events import Actor
from memory.team.publishing import pushing
from tests.support.accounts import token_client, user_with
from tests.support.checkout import CHARGE, REFUND, RETRY, draft
from tests.support.publishing import REVIEWER, SECOND_REVIEWER, now, queued


def test_a_verdict_waits_in_the_outbox_and_is_kept_once_against_a_second_click_or_reviewer(team):
    uid, other = team.proposals("Send the key", "Log the receipt")
    change = team.accept(uid)

    assert Decision.objects.get(repository=team.repository, uid=uid).status == "proposed"
    assert in_flight([team.repository]) == {team.repository.key(uid): change}
    assert (changes_of(team.repository, uid), changes_of(team.repository, other)) == ([change], [])
    assert pending_changes(Inspection(team.repository, Surface.DOCTOR)) is None
    assert team.accept(uid) == change
    for action, by in (
        (review.reject, REVIEWER),
        (review.reject, SECOND_REVIEWER),
        (review.accept, SECOND_REVIEWER),
    ):
        with pytest.raises(
            Conflict, match=f"Reviewer got there first, with change {change.pk}: Accept {uid}"
        ):
            action(team.repository, uid, by=by)
    assert list(PendingChange.objects.all()) == [change]
    PendingChange.objects.update(created_at=change.created_at - timedelta(hours=1))
    assert "a worker" in pending_changes(Inspection(team.repository, Surface.DOCTOR)).message

    outbox.withdraw(team.repository, change.pk)
    team.reject(uid, by=SECOND_REVIEWER)
    team.publish()
    assert team.verdicts(uid) == ["reject"]


def test_two_changes_with_one_summary_are_not_taken_for_one(team):
    (uid,) = team.proposals("Send the key")
    charge, refund, retry = map(Ref.read, (CHARGE, REFUND, RETRY))
    queued(maintain.move_anchor, team.repository, uid, charge, refund)
    billing = DomainDraft(slug="billing", title="Billing", summary="Money.")
    domain = queued(propose_domain, team.repository, billing)

    assert queued(propose_domain, team.repository, billing) == domain
    with pytest.raises(Conflict, match="got there first"):
        maintain.move_anchor(team.repository, uid, charge, retry, by=REVIEWER)
    with pytest.raises(Conflict, match="got there first"):
        propose_domain(
            team.repository, DomainDraft(slug="billing", title="Bills", summary="Other."), by=REVIEWER
        )


def test_an_agent_gets_its_new_ids_marked_as_pending_and_its_retry_gets_the_same(team):
    client = token_client(user_with(Role.CONTRIBUTOR))

    def call(tool, **arguments):
        route = f"/api/v1/repositories/{team.repository.pk}/tools/{tool}/"
        return client.post(route, arguments, content_type="application/json")

    evidence = {"statement": "A retry billed twice", "source": "the ledger"}
    drafts = [draft("Send the key", CHARGE, facts=[evidence]), draft("Log the receipt", CHARGE)]
    first, second = answer = call("propose_decisions", drafts=drafts).json()
    uid, (fact,) = first["decision_id"], first["facts"]
    added = call("add_decision", **draft("Refund in time", REFUND)).json()

    assert [each["status"] for each in (first, second, fact)] == ["pending"] * 3
    assert added["pending"]["change"] == PendingChange.objects.last().pk
    assert call("propose_decisions", drafts=drafts).json() == answer
    assert PendingChange.objects.count() == 4
    assert call("supersede_decision", old_decision_id=uid, **draft("Send no key")).status_code == 409

    team.publish()
    team.pull()
    assert team.developer.stored(fact["fact_id"], "facts")["supports"] == [uid]
    assert team.developer.state(added["id"]) == "proposed unreviewed"
    assert team.developer.places(uid) == team.developer.places(second["decision_id"]) == [f"live {CHARGE}"]
    assert team.developer.json("verify")["violations"] == []


def test_a_change_withdrawn_while_its_commit_is_made_is_not_pushed_and_one_being_pushed_stays(
    team, monkeypatch
):
    first, second = team.proposals("Send the key", "Log the receipt")
    withdrawn, kept = team.accept(first), team.accept(second)
    claim, refusals = pushing._claim, []

    def claim_after_a_click(repository, made):
        if withdrawn in made:
            outbox.withdraw(repository, withdrawn.pk)
        if is_claimed := claim(repository, made):
            with pytest.raises(Conflict, match="being pushed") as refusal:
                outbox.withdraw(repository, kept.pk)
            refusals.append(refusal)
        return is_claimed

    monkeypatch.setattr(pushing, "_claim", claim_after_a_click)
    team.publish()

    assert (team.verdicts(first), team.verdicts(second), len(refusals)) == ([], ["accept"], 1)
    with pytest.raises(Conflict, match=f"is published, in {now(kept).commit[:10]}"):
        outbox.withdraw(team.repository, kept.pk)


def test_a_scripts_save_is_published_and_what_rewrites_files_is_refused(team):
    (uid,) = team.proposals("Send the key")
    with pytest.raises(NotAllowed, match="`sidegraph redact` in your own clone"):
        redact.redact(team.repository, uid, by=Actor("Operator", "terminal"), secrets=["Send the key"])
    with pytest.raises(NotAllowed, match="`sidegraph compact` in your own clone"):
        compact.compact(team.repository)

    Decision.objects.filter(repository=team.repository).update(status="rejected")
    upkeep.sync(team.repository)
    upkeep.sync(team.repository)
    team.publish()
    assert team.verdicts(uid) == ["reject"]
