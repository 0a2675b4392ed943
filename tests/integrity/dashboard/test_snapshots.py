import subprocess
import sys
from datetime import timedelta

import pytest
from django.db import DatabaseError

from integrity.checks import CannotTell, Problem, Severity, all_checks, check, registry
from integrity.dashboard import figures, history, snapshots, thinning
from integrity.models.snapshots import Snapshot, Standing
from integrity.tasks import take_snapshot
from memory.errors import LockHeld
from memory.models import Role, TaskRun
from memory.store import times
from memory.sync import inbound
from memory.tasks import runs
from tests.support import checking, health
from tests.support.accounts import client_with
from tests.support.checkout import CENTS, CHARGE, REFUND
from tests.support.reviewing import Page


def state_of(snapshot, name):
    return next(state for state in snapshot.states if state.id == name)


@pytest.fixture
def verdicts(monkeypatch):
    """The only check is `odd`, which says what is next in this list."""
    all_checks()
    monkeypatch.setattr(registry, "_checks", {})
    script = []

    @check("odd")
    def odd(inspection):
        if isinstance(said := script.pop(0), Exception):
            raise said
        return said

    return script


def test_a_sync_stores_figures_and_claims_nothing_about_the_checks(shop):
    shop.decide("Never retry a charge", CHARGE)
    shop.propose("Refund in cents", REFUND)
    shop.edit(shop.decide("Round half up", CENTS), title="Round half to even")

    with shop.stays_untouched():
        shop.command("sync")

    snapshot = history.latest_of(shop.repository)
    assert (snapshot.source, snapshot.records, snapshot.waiting, snapshot.files_behind) == ("sync", 3, 1, 1)
    assert (snapshot.standing, snapshot.degraded, snapshot.stranded) == (Standing.UNCHECKED, None, None)


def test_a_dry_run_stores_none(shop):
    shop.command("sync", "--dry-run")

    assert not Snapshot.objects.exists()


def test_doctor_stores_each_check_and_a_later_sync_leaves_them_their_time(healthy):
    uid = healthy.reviewed("Never retry a charge", CHARGE)
    healthy.edit(uid, choice="Always retry.")
    with healthy.stays_untouched():
        health.run(healthy, "doctor")
    checked = history.latest_of(healthy.repository)

    with checking.later(hours=3):
        healthy.command("sync")

    (problem,) = checked.problems
    assert (problem.id, problem.severity, checked.standing) == ("edited-since-review", "degraded", "degraded")
    assert problem.fix == f"sidegraph ratify --accept {uid}"
    assert problem.affected == [{"record": uid, "text": "Never retry a charge"}]
    synced = history.latest_of(healthy.repository)
    assert (synced.checks, synced.checked_at) == (checked.checks, checked.checked_at)
    assert synced.taken_at - synced.checked_at >= timedelta(hours=3)


@pytest.mark.parametrize("verb", ["sync", "doctor"])
def test_a_snapshot_that_cannot_be_stored_does_not_fail_the_command(healthy, monkeypatch, verb):
    def refuse(*arguments):
        raise DatabaseError("disk is full")

    monkeypatch.setattr(thinning, "thin", refuse)

    ran = health.run(healthy, verb, "--json")

    assert ran.status == 0 and ran.json
    assert "no snapshot" in ran.err and "disk is full" in ran.err
    assert not Snapshot.objects.exists()


def test_a_sync_imports_neither_the_checks_nor_what_draws_and_queues(installed):
    installed.run("init")
    program = "from sidegraph_site.clients.launcher import main; import sys; main(); print(*sys.modules)"

    done = subprocess.run(
        [sys.executable, "-c", program, "sync"], cwd=installed.root, env=installed.env, capture_output=True
    )

    modules = set(done.stdout.decode().split())
    assert "integrity.dashboard.snapshots" in modules
    assert not modules & {"integrity.checks", "pygal", "celery", "django.contrib.admin.views.main"}


def test_a_problem_keeps_its_since_through_worsening_and_a_missed_run_but_not_a_cure(shop, verdicts):
    mild, bad = Problem(Severity.ADVISORY, "Odd."), Problem(Severity.BROKEN, "Very odd.")
    verdicts += [mild, bad, CannotTell("No evidence."), CannotTell("No evidence."), mild, None, mild]

    taken = [snapshots.take(shop.repository) for _ in range(7)]

    first, worse, missed, missed_again, back, cured, anew = (state_of(each, "odd") for each in taken)
    assert first.since == worse.since == missed.known_since == back.since
    assert first.since < missed.since == missed_again.since < cured.since < anew.since
    assert (missed.message, missed.known) == ("No evidence.", "found")
    assert [each.standing for each in taken[1:6]] == [
        *("broken", "partly-checked", "partly-checked", "advisory", "healthy")
    ]


def test_affected_records_are_bounded_and_the_rest_counted(shop, verdicts):
    records = [(f"R{number}", "Long\0 \ud800" * 500) for number in range(75)]
    verdicts.append(Problem(Severity.ADVISORY, "Odd\0.", records=lambda: records))

    snapshots.take(shop.repository)

    state = state_of(history.latest_of(shop.repository), "odd")
    assert (len(state.affected), state.more, len(state.affected[0]["text"])) == (20, 55, 300)


def test_an_edited_proposal_counts_with_its_own_wait_and_a_reviewer_s_wording_with_none(shop):
    proposal, in_force = shop.propose("Waited", CHARGE), shop.decide("Never waited", REFUND)
    shop.edit(proposal, valid_from=times.write(checking.ago(hours=6)))
    client = client_with(Role.REVIEWER)
    for uid in (proposal, in_force):
        Page.at(client, item=shop.repository.key(uid)).give("revise", title="Reworded")

    found = figures.of_mirror(shop.repository)

    assert (found["verdicts"], round(found["verdict_seconds"] / 3600)) == (1, 6)


def test_the_figures_are_those_of_the_files(healthy):
    slow, quick, dropped = (healthy.propose(title, CHARGE) for title in ("Slow", "Quick", "Dropped"))
    for uid, hours in ((slow, 50), (quick, 1), (dropped, 4)):
        healthy.edit(uid, valid_from=times.write(checking.ago(hours=hours)))
    healthy.accept(slow), healthy.accept(quick), healthy.reject(dropped)
    healthy.edit(healthy.propose("Waits", REFUND), valid_from=times.write(checking.ago(days=9)))
    healthy.decide("Whole cents", CENTS)
    healthy.commit()
    healthy.git("switch", "-qc", "work")
    healthy.propose("On a branch", REFUND)
    healthy.commit()
    healthy.git("switch", "-q", "main")
    healthy.replace("shop/payments.py", "self.window", "self.limit")
    head = healthy.commit({"shop/money.py": None})

    snapshot = snapshots.take(healthy.repository)

    assert (snapshot.verdicts, round(snapshot.verdict_seconds / 3600)) == (3, 4)
    assert (snapshot.waiting, (times.now() - snapshot.waiting_since).days) == (1, 9)
    assert (snapshot.anchors_live, snapshot.anchors_drifted, snapshot.anchors_orphaned) == (2, 1, 1)
    assert [(each["branch"], each["records"], each["proposed"]) for each in snapshot.branches] == [
        ("work", 1, 1)
    ]
    assert (snapshot.stranded, snapshot.commit, snapshot.source_files) == (1, head, 3)


@pytest.mark.parametrize("source", ["doctor", "task"])
def test_a_store_that_does_not_open_is_broken_and_its_figures_unknown(healthy, source):
    repository = healthy.repository
    before = snapshots.take(repository)
    (healthy.store / "format").write_text("nonsense")

    health.run(healthy, "doctor") if source == "doctor" else take_snapshot(repository.pk)

    snapshot = history.latest_of(repository)
    assert (snapshot.source, snapshot.standing) == (source, Standing.BROKEN)
    assert (snapshot.records, snapshot.waiting, snapshot.synced_at) == (None, None, before.synced_at)
    assert {state.outcome for state in snapshot.states[1:]} == {"not-run"}


def test_a_store_that_another_process_holds_is_not_reported_as_anything(shop, monkeypatch):
    def held(*arguments, **options):
        raise LockHeld("Another writer is at work.")

    repository = shop.repository
    with monkeypatch.context() as patch, pytest.raises(LockHeld):
        patch.setattr(inbound, "pull", held)
        snapshots.take(repository)

    assert not Snapshot.objects.exists()


def test_a_scan_is_a_run_of_its_own_and_a_snapshot_follows_it(healthy):
    runs.request(TaskRun.Job.SCAN, healthy.repository)

    assert list(TaskRun.objects.values_list("job", "state")) == [("snapshot", "done"), ("scan", "done")]
    assert history.latest_of(healthy.repository).standing == Standing.HEALTHY


def test_old_snapshots_are_thinned_and_only_the_latest_keeps_the_texts(healthy):
    repository, now = healthy.repository, times.now()
    ages = [timedelta(seconds=10 * 1.005**step) for step in range(3300)]  # Up to four years.
    Snapshot.objects.bulk_create(
        Snapshot(repository=repository, taken_at=now - age, is_latest=False) for age in ages
    )
    snapshots.take(repository)

    with checking.later(minutes=2):
        latest = snapshots.take(repository)

    kept = list(Snapshot.objects.all())
    assert 250 < len(kept) < 300
    assert timedelta(days=700) < now - kept[0].taken_at < timedelta(days=730)
    assert [each for each in kept if each.checks] == [latest]
