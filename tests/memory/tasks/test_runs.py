import threading
from datetime import timedelta
from itertools import pairwise

import pytest
from celery import Celery
from django.db import connections
from django.utils import timezone

from memory import progress
from memory.actions import runs as ledger
from memory.errors import LockHeld, NotFound, SidegraphError
from memory.models import PendingChange, Repository, Role, TaskRun
from memory.tasks import application, background, heartbeat, refresh_graph, request_refresh, runs, schedule
from memory.tasks.turns import turn
from tests.support.accounts import client_with

Job = TaskRun.Job
LIST = "/admin/memory/taskrun/"


@pytest.fixture
def site(db):
    return Repository.objects.create(slug="site", name="site", root="/srv/clones/site", is_hosted=True)


@pytest.fixture
def declare(monkeypatch):
    """Only the jobs that the test declares exist."""
    application.discover()
    monkeypatch.setattr(runs, "_declared", {})
    monkeypatch.setattr(runs, "app", Celery(set_as_current=False, fixups=[]))
    return lambda kind, work, **options: runs.job(kind, name=f"tests.{kind}", **options)(work)


@pytest.fixture
def threads(monkeypatch, django_capture_on_commit_callbacks):
    """As under `serve`, but each thread that would start is a (delay, function) for the test to call."""
    started = []
    monkeypatch.setattr(background, "is_on", lambda: True)
    monkeypatch.setattr(background, "later", lambda seconds, work: started.append((seconds, work)))
    # A test's transaction is never committed.
    monkeypatch.setattr(runs.transaction, "on_commit", lambda send: send())
    return started


def raising(error):
    def work(repository):
        raise error

    return work


def drain(threads):
    """Gives the waits, which pass at once."""
    waits = []
    while threads:
        seconds, work = threads.pop(0)
        waits.append(seconds)
        TaskRun.objects.update(due_at=timezone.now())
        work()
    return waits


def ledger_rows(*columns):
    return list(TaskRun.objects.order_by("pk").values_list(*columns or ("job", "state")))


def test_every_job_has_a_task_and_beat_names_only_tasks_that_exist():
    application.discover()
    assert set(runs._declared) == set(Job)
    assert {entry["task"] for entry in schedule.for_beat().values()} <= set(application.app.tasks)
    for declared in runs._declared.values():
        assert declared.task.acks_late and declared.task.soft_time_limit < declared.task.time_limit


def test_the_released_ways_to_refresh_give_the_report_and_wait_for_nothing_else(shop):
    slug = shop.repository.pk
    assert request_refresh(slug)["parsed"] > 0
    assert refresh_graph(slug)["parsed"] == refresh_graph.delay(slug).result["parsed"] == 0
    assert ledger_rows() == [("refresh", "done")] * 3 and heartbeat.pulse() is None
    with pytest.raises(NotFound):
        refresh_graph("unknown")


def test_with_no_broker_a_job_runs_in_its_caller_and_only_a_page_is_spared_its_error(site, declare):
    declare(Job.SYNC, raising(LockHeld("Busy.", fix="Wait.")))
    with pytest.raises(LockHeld):
        runs.request(Job.SYNC, site)
    run = runs.request(Job.SYNC, site, quietly=True)
    assert (run.state, run.error, run.attempts) == ("failed", "Busy. Wait.", 1)


def test_what_a_job_asks_for_runs_after_it_and_a_follower_runs_once_for_the_parent(site, declare):
    branch, order = Repository.objects.create(slug="branch", parent=site), []

    def fetch(repository):
        runs.request(Job.SYNC, branch)
        runs.request(Job.SCAN, site)
        order.append("fetch")

    declare(Job.FETCH, fetch)
    declare(Job.SYNC, raising(SidegraphError("No store.")))
    declare(Job.SCAN, lambda repository: order.append("scan"))
    declare(Job.SNAPSHOT, lambda repository: order.append(repository.pk), after=[Job.SYNC, Job.SCAN])
    with pytest.raises(SidegraphError, match="No store"):
        runs.request(Job.FETCH, site)
    assert order == ["fetch", "scan", "site"]


def test_a_job_may_call_the_task_of_another(site, declare):
    declare(Job.SYNC, lambda repository: refresh_graph(repository.pk))
    declare(Job.REFRESH, lambda repository: None)
    assert runs.request(Job.SYNC, site).state == "done"


@pytest.mark.parametrize(
    ("error", "shown"),
    [
        (SidegraphError("/srv/clones/site/a.py is damaged."), "a.py is damaged."),
        (KeyError("/srv/private"), "An unexpected KeyError stopped it. The server's log has the details."),
        (
            SidegraphError("https://me:hunter22@example.com\0 refused"),
            "https://me:[REDACTED]@example.com� refused",
        ),
    ],
)
def test_a_lasting_error_is_not_retried_and_tells_no_secret(site, declare, threads, error, shown):
    declare(Job.SYNC, raising(error))
    runs.request(Job.SYNC, site)
    drain(threads)
    assert ledger_rows("state", "attempts", "error") == [("failed", 1, shown)]


def test_a_passing_error_is_retried_ever_later_and_then_given_up(site, declare, threads):
    declare(Job.FETCH, raising(ConnectionError()), retry_on=(ConnectionError,))
    runs.request(Job.FETCH, site)
    first, *waits = drain(threads)
    assert first == 0 and all(later > 2 * sooner for sooner, later in pairwise(waits))
    assert ledger_rows("state", "attempts") == [("failed", ledger.MOST_ATTEMPTS)]


def test_a_person_hurries_a_retry_and_the_schedule_does_not(site, declare, threads):
    declare(Job.FETCH, raising(LockHeld("Busy.")))
    runs.request(Job.FETCH, site)
    threads.pop()[1]()
    schedule.request_routine("fetch")
    assert not ledger.due(TaskRun.objects.all())
    runs.request(Job.FETCH, site)
    assert ledger.due(TaskRun.objects.all()).count() == 1 and threads[-1][0] == 0


def test_a_burst_is_one_run_and_requests_during_it_are_one_more(site, declare, threads):
    def sync(repository):
        if TaskRun.objects.count() == 1:
            for _ in range(3):
                runs.request(Job.SYNC, repository)

    declare(Job.SYNC, sync)
    assert len({runs.request(Job.SYNC, site).pk for _ in range(10)}) == len(threads) == 1
    drain(threads)
    assert ledger_rows("state", "requests") == [("done", 10), ("done", 3)]


def test_progress_reaches_the_run_while_it_runs(site, declare):
    seen = []

    def sync(repository):
        with progress.step("Reading") as report:
            report(7, 7)
            seen.extend(ledger_rows("state", "step", "done", "total"))

    declare(Job.SYNC, sync)
    runs.request(Job.SYNC, site)
    assert seen == [("running", "Reading", 7, 7)]


def test_the_sweep_leaves_a_live_run_alone_and_gives_up_on_one_that_always_dies(site, declare, threads):
    declare(Job.SYNC, lambda repository: None)
    run = TaskRun.objects.create(repository=site, job="sync", state="running", attempts=1)
    TaskRun.objects.create(repository=site, job="scan", state="running", attempts=ledger.MOST_ATTEMPTS)
    is_held, is_over = threading.Event(), threading.Event()

    def hold():
        with turn(site.pk):
            is_held.set()
            is_over.wait()
        connections.close_all()

    holder = threading.Thread(target=hold, daemon=True)
    holder.start()
    is_held.wait()
    schedule.sweep()
    assert ledger_rows("state") == [("running",)] * 2
    is_over.set()
    holder.join()

    schedule.sweep()
    drain(threads)
    ledger.finish(run, error="The first attempt comes back from the dead.")
    assert ledger_rows("state", "error") == [("done", ""), ("failed", ledger.INTERRUPTED)]


def test_the_schedule_asks_only_for_what_is_needed(site, declare, tmp_path):
    laptop, idle = (
        Repository.objects.create(slug="laptop"),
        Repository.objects.create(slug="idle", is_hosted=True),
    )
    Repository.objects.create(slug="branch", parent=site, is_hosted=True)
    Repository.objects.create(slug="deleted", store=tmp_path / "deleted")
    PendingChange.objects.create(files={}, repository=site, state="failed")
    PendingChange.objects.create(files={}, repository=laptop)
    PendingChange.objects.create(files={}, repository=idle, state="published")
    PendingChange.objects.create(files={}, repository=idle, state="failed", conflict="It changed.")
    for job in (Job.FETCH, Job.PUBLISH, Job.SNAPSHOT):
        declare(job, lambda repository: None)
        schedule.request_routine(job)
    assert set(ledger_rows("job", "repository")) == {
        *(("fetch", slug) for slug in ("site", "idle")),
        ("publish", "site"),
        *(("snapshot", slug) for slug in ("site", "idle", "laptop")),
    }


def test_pruning_keeps_recent_runs_and_the_last_of_each_outcome(site):
    def ended(state, days):
        moment = timezone.now() - timedelta(days)
        return TaskRun.objects.create(repository=site, job="sync", state=state, ended_at=moment).pk

    ended("done", 50), ended("failed", 50)
    kept = [ended("done", 40), ended("failed", 20), ended("failed", 10), ledger.enqueue("sync", site).pk]
    schedule.prune()
    assert [pk for (pk,) in ledger_rows("pk")] == kept


def test_runs_are_listed_by_role_and_only_a_reviewer_runs_one_again(site, declare):
    hidden = Repository.objects.create(slug="hidden", name="hidden", is_hosted=True)
    declare(Job.SYNC, raising(SidegraphError("<b>No store</b>")))
    ours, theirs = (runs.request(Job.SYNC, each, quietly=True) for each in (site, hidden))
    again = {"action": "run_again", "_selected_action": [ours.pk, theirs.pk]}

    reader = client_with(Role.READER, site)
    page = reader.get(LIST).text
    assert page.count("&lt;b&gt;No store") == 1 and "?repository=hidden" not in page
    assert reader.get(f"{LIST}{theirs.pk}/change/").status_code != 200
    reader.post(LIST, again)
    assert TaskRun.objects.count() == 2

    assert "Queued 1 job." in client_with(Role.REVIEWER, site).post(LIST, again, follow=True).text
    assert ledger_rows("repository") == [("site",), ("hidden",), ("site",)]
