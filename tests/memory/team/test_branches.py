import shutil
from datetime import timedelta

import pytest
from django.utils import timezone

from integrity.branch_scan import BranchScan
from memory.actions import review
from memory.git import clones
from memory.models import Anchor, Entity, Event, Record, Repository
from memory.recall.branches import own
from memory.sync.writing import ChangePending
from memory.tasks.publishing import publish
from memory.team import branch_tree, hosting
from tests.support import mirror
from tests.support.checkout import CENTS, CHARGE, MONEY, PAYMENTS, PERSON, REFUND, draft
from tests.support.hosted import titles


def shown(hosted):
    """Each record that the site lists, with its branch, and whether that branch is gone."""
    rows = own(Record.objects.filter(repository__is_hosted=True))
    found = rows.values_list("title", "repository__branch", "repository__gone_at")
    return sorted(f"{title} @{branch}{' (gone)' if gone else ''}" for title, branch, gone in found)


def propose_on(hosted, branch, title, *anchors, start="main", **fields):
    hosted.developer.git("checkout", "-q", "-B", branch, start)
    uid = hosted.developer.propose(title, *(anchors or [CHARGE]), **fields)
    hosted.push(branch, "--force")
    return uid


def delete(hosted, branch):
    hosted.bare.git("update-ref", "-d", f"refs/heads/{branch}")
    hosted.update()


def test_a_branch_holds_what_it_adds_and_borrows_what_that_needs(hosted):
    developer = hosted.developer
    old = developer.decide("Retry a charge", CHARGE)
    developer.decide("Round half up", CENTS)
    hosted.push()
    evidence = [{"statement": "A retry billed twice", "source": "incident"}]
    developer.write({"shop/payments.py": PAYMENTS + "\n\ndef void(order):\n    return order.void()\n"})
    new = propose_on(
        hosted, "fix/<b>", "Never retry", "shop/payments.py::void", "deploy/", supersedes=old, facts=evidence
    )

    child = hosted.child("fix/<b>")
    assert shown(hosted) == [
        *("A retry billed twice @fix/<b>", "Never retry @fix/<b>", "Retry a charge @", "Round half up @")
    ]
    assert Record.objects.get(key=child.key(old)).status == "accepted"
    assert not Record.objects.filter(repository=child, title="Round half up").exists()
    assert Record.objects.get(key=child.key(new)).digest == developer.show(new)["digest"]
    assert set(Anchor.objects.filter(repository=child).values_list("state", "drifted")) == {("live", False)}
    for model in (Event, Entity):
        uids = list(own(model.objects.filter(repository__is_hosted=True)).values_list("uid", flat=True))
        assert len(uids) == len(set(uids))
    code = {file.name for file in child.root_path.rglob("*") if file.suffix in (".py", ".yaml")}
    assert code == {"payments.py", "limits.yaml"}
    mirror.assert_equals_rebuilt(child)


def test_anchors_follow_the_branchs_own_code(hosted):
    uid = propose_on(hosted, "money", "Round half up", CENTS, REFUND)
    hosted.developer.write({"shop/money.py": None, "shop/amounts.py": MONEY})
    hosted.developer.replace("shop/payments.py", "order.age > self.window", "order.is_settled")
    hosted.push("money")
    anchors = Anchor.objects.filter(record=hosted.child("money").key(uid))
    assert sorted(anchors.values_list("path", "state", "drifted")) == [
        ("shop/amounts.py", "moved", False),
        ("shop/payments.py", "live", True),
    ]


def test_a_record_on_several_branches_shows_once_and_goes_when_it_is_merged(hosted):
    developer = hosted.developer
    propose_on(hosted, "lower", "First")
    propose_on(hosted, "upper", "Second", CENTS, start="lower")
    hosted.push("sidegraph/verdicts")
    assert shown(hosted) == ["First @lower", "Second @upper"]
    stranded = BranchScan(*hosted.repository.project, seconds=60).run().stranded
    assert [(each.branch, each.proposed) for each in stranded] == [("upper", 2)]

    delete(hosted, "lower")
    assert shown(hosted) == ["First @upper", "Second @upper"]
    folder = hosted.child("upper").root_path
    developer.git("checkout", "-q", "main")
    developer.git("merge", "-q", "--squash", "upper")
    hosted.push()
    assert shown(hosted) == ["First @", "Second @"]
    assert not hosted.repository.branches.exists()
    assert not folder.exists()
    assert not clones.refs(hosted.repository.root_path, clones.KEPT)


def test_a_merged_record_is_never_listed_twice_even_before_the_branches_are_read(hosted, monkeypatch):
    propose_on(hosted, "topic", "First")
    monkeypatch.setattr("memory.team.branches.mirror", lambda *_: 0)
    hosted.push("main")
    assert shown(hosted) == ["First @"]


def test_a_verdict_on_the_default_branch_reaches_the_branchs_record(hosted):
    uid = propose_on(hosted, "topic", "First")
    with pytest.raises(ChangePending):
        review.accept(hosted.child("topic"), uid, by=PERSON)
    publish(hosted.slug)
    record = Record.objects.get(key=hosted.child("topic").key(uid))
    assert (record.status, record.trust) == ("accepted", "reviewed")


def test_an_agents_request_on_a_branch_is_shown_and_its_record_is_not_repeated(hosted):
    uid = hosted.developer.reviewed("Send a key", CHARGE)
    hosted.push()
    hosted.developer.tool("retire_record", record_id=uid, reason="The gateway is gone.")
    hosted.push("topic")
    waiting = own(Event.objects.filter(repository__is_hosted=True, awaiting=True))
    assert [event.repository.branch for event in waiting] == ["topic"]
    assert shown(hosted) == ["Send a key @"]


def test_a_deleted_branch_is_kept_for_a_time_even_if_the_clone_is_lost(hosted):
    propose_on(hosted, "topic", "First")
    tip = hosted.child("topic").commit
    delete(hosted, "topic")
    assert shown(hosted) == ["First @topic (gone)"]
    assert list(clones.refs(hosted.repository.root_path, clones.KEPT).values()) == [tip]
    hosted.push("topic")
    assert shown(hosted) == ["First @topic"]

    delete(hosted, "topic")
    shutil.rmtree(hosted.repository.root)
    hosted.update()
    assert shown(hosted) == ["First @topic (gone)"]
    Repository.objects.filter(parent=hosted.slug).update(gone_at=timezone.now() - timedelta(days=30))
    hosted.update()
    assert not hosted.repository.branches.exists()


def test_a_lost_branch_stays_while_a_verdict_on_it_is_unpublished(hosted, settings):
    uid = propose_on(hosted, "topic", "First")
    hook = hosted.bare.root / "hooks/pre-receive"
    hook.write_text("#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    with pytest.raises(ChangePending):
        review.accept(hosted.child("topic"), uid, by=PERSON)
    settings.SIDEGRAPH_BRANCHES_KEPT_DAYS = 0
    delete(hosted, "topic")
    assert hosting.forget_branches(hosted.remote) == 0
    assert shown(hosted) == ["First @topic (gone)"]


def test_a_force_push_keeps_only_what_it_would_lose(hosted):
    developer = hosted.developer
    propose_on(hosted, "topic", "First")
    developer.git("commit", "-q", "--amend", "-m", "Reworded")
    hosted.push("topic", "--force")
    assert shown(hosted) == ["First @topic"]
    assert hosted.repository.branches.count() == 1

    propose_on(hosted, "topic", "Second", CENTS)
    developer.git("checkout", "-q", "main")
    developer.decide("Third", REFUND)
    hosted.push()
    developer.git("reset", "-q", "--hard", "HEAD~")
    hosted.push("main", "--force")
    assert shown(hosted) == ["First @topic (gone)", "Second @topic", "Third @main (gone)"]
    assert hosting.forget_branches(hosted.remote) == 2
    assert shown(hosted) == ["Second @topic"]


def test_a_record_that_was_reverted_or_withdrawn_does_not_come_back(hosted):
    developer = hosted.developer
    developer.propose("Reverted", CHARGE)
    hosted.push()
    developer.commit()
    developer.git("push", "-q", "origin", "HEAD:refs/heads/old")
    developer.git("reset", "-q", "--hard", "HEAD~")
    developer.git("revert", "--no-edit", "HEAD")
    hosted.push()
    propose_on(hosted, "topic", "Withdrawn", CENTS)
    developer.git("revert", "--no-edit", "HEAD")
    hosted.push("topic")
    assert shown(hosted) == []


def test_branches_beyond_the_limit_are_counted(hosted, settings):
    settings.SIDEGRAPH_MOST_BRANCHES = 1
    propose_on(hosted, "one", "First")
    propose_on(hosted, "two", "Second")
    assert (len(shown(hosted)), hosted.remote.branches_left_out) == (1, 1)


def test_a_branch_cannot_break_the_sync_leave_its_folder_or_set_the_policy(hosted, tmp_path):
    developer = hosted.developer
    developer.configure("[review]\nrequired = true\n")
    hosted.push()
    developer.git("checkout", "-q", "-b", "odd")
    developer.configure("")
    developer.tool("propose_decisions", drafts=[draft("First", "shop/cart.py")])
    (tmp_path / "private.py").write_text("private")
    (developer.root / "shop/cart.py").unlink()
    (developer.root / "shop/cart.py").symlink_to(tmp_path / "private.py")
    developer.write({".sidegraph/decisions/broken.json": b"\xff{", ".sidegraph/archive/x.jsonl": "{\n"})
    developer.write({".sidegraph/events/not an id.json": "{}", ".sidegraph/facts/deep/er.json": "{}"})
    (developer.store / "facts/part.json").mkdir()
    developer.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},.sidegraph/facts/part.json")
    hosted.push("odd\udcff")

    child = hosted.child("odd\ufffd")
    assert titles(child) == ["First"]
    assert child.policy["review_required"]
    assert not (child.root_path / "shop/cart.py").exists()
    assert not any(
        map(branch_tree._is_safe, ("../x", "a/.GIT/config", ".git", ".sidegraph/config.toml", "a//b"))
    )
