"""Jobs on a real team site, while its parts fail."""

import runpy
import socket
import ssl
import subprocess
import sys
from contextlib import contextmanager

import pytest
from celery import Celery

from memory.tasks import broker, heartbeat, refresh_graph
from sidegraph_site.team import servers
from tests.support.installed import PROJECT
from tests.support.services import wait_until
from tests.support.site import team_site

RARELY = dict.fromkeys(("SIDEGRAPH_FETCH_SECONDS", "SIDEGRAPH_SNAPSHOT_SECONDS"), "86400")
QUICKLY = dict.fromkeys(("SIDEGRAPH_SWEEP_SECONDS", "SIDEGRAPH_RETRY_SECONDS"), "0.3")


class Jobs:
    def __init__(self, site):
        self.site = site
        for slug in ("slow", "quick", "branch"):
            (site.folder / slug).mkdir()
        site.python(f"""
            from memory.models import Repository
            for slug, parent in ("slow", None), ("quick", None), ("branch", "slow"):
                Repository.objects.create(slug=slug, root="{site.folder}/" + slug, parent_id=parent)
        """)

    def worker(self, home):
        """Another home stands for another machine: the two share only PostgreSQL and Redis."""
        home.mkdir(exist_ok=True)
        worker = servers.worker(
            self.site.env | {"SIDEGRAPH_HOME": str(home), "PYTHONPATH": str(PROJECT)}, concurrency=2
        )
        worker.command += ["--include=tests.memory.tasks.scripted"]
        return worker

    def request(self, *slugs):
        """Gives what /healthz would be told."""
        return self.site.python(f"""
            from memory.models import Repository
            from memory.tasks import heartbeat, runs
            for slug in {slugs}:
                runs.request("refresh", Repository.objects.get(pk=slug))
            return heartbeat.pulse()
        """)

    def runs(self, slug, columns="state, attempts"):
        return self.site.sql(
            f"SELECT {columns} FROM memory_taskrun WHERE repository_id = %s ORDER BY id", slug
        )

    def await_last(self, slug, *row):
        wait_until(lambda: self.runs(slug)[-1:] == [row], f"{slug} to be {row}")

    def starts(self, slug):
        file = self.site.folder / slug / "starts"
        return len(file.read_text()) if file.exists() else 0

    @contextmanager
    def holding(self, slug):
        (self.site.folder / slug / "hold").touch()
        yield
        (self.site.folder / slug / "hold").unlink()


@pytest.fixture
def jobs(tmp_path):
    with team_site(tmp_path, SIDEGRAPH_HEARTBEAT_SECONDS="0.5", **RARELY, **QUICKLY) as site:
        jobs = Jobs(site)
        site.worker = jobs.worker(site.home)
        yield jobs


def test_jobs_take_turns_across_machines_collapse_retry_and_are_limited_in_time(jobs):
    site, other = jobs.site, jobs.worker(jobs.site.folder / "elsewhere")
    assert jobs.request() == [True, 0]
    site.worker.start()
    try:
        with jobs.holding("slow"):
            jobs.request("slow")
            wait_until(lambda: jobs.runs("slow", "step, done, total") == [("Waiting", 3, 3)], "progress")
            (site.folder / "quick/stumble").touch()
            assert jobs.request(*["slow"] * 20, "branch", "quick") == [True, 1]
            jobs.await_last("quick", "done", 2)

            with jobs.holding("quick"):
                jobs.request("quick")
                jobs.await_last("quick", "running", 1)
                # Every slot of the first worker is busy, so only the other can be woken.
                other.start()
                wait_until(lambda: jobs.request("slow", "branch") == [True, 2], "both heartbeats")
                (site.folder / "third").mkdir()
                site.python(f"""
                    from memory.models import Repository
                    from memory.tasks import refresh_graph
                    Repository.objects.create(slug="third", root="{site.folder}/third")
                    refresh_graph.delay("third")
                """)
                jobs.await_last("third", "done", 1)
                assert (jobs.starts("slow"), jobs.starts("branch")) == (1, 0)
        jobs.await_last("branch", "done", 1)
        jobs.await_last("slow", "done", 1)
        assert jobs.starts("slow") == 2 and jobs.runs("slow", "requests")[1] > (20,)

        with jobs.holding("quick"):
            site.python("""
                from tests.memory.tasks.scripted import runs
                from memory.models import Repository
                runs.request("scan", Repository.objects.get(pk="quick"))
            """)
            jobs.await_last("quick", "failed", 1)
        assert jobs.runs("quick", "error")[-1] == ("It was stopped at its limit of 1 second.",)
    finally:
        other.kill()


def test_no_job_is_lost_with_a_worker_the_broker_or_the_database(jobs):
    site = jobs.site
    site.worker.start()
    site.beat.start()

    with jobs.holding("slow"):
        jobs.request("slow")
        jobs.await_last("slow", "running", 1)
        site.worker.kill()
        jobs.request("quick")
        site.redis.kill()
        assert jobs.request("branch") == [False, None]
        site.redis.start()
        site.worker.start()
        jobs.await_last("quick", "done", 1)
        jobs.await_last("slow", "running", 2)

        site.redis.kill()
        site.postgres.kill()
        site.postgres.start()
        site.redis.start()
        jobs.request("quick")
        jobs.await_last("quick", "done", 1)
        assert jobs.starts("slow") == 2  # PostgreSQL has forgotten the turn, but this machine has not.

    jobs.await_last("branch", "done", 1)
    wait_until(lambda: [state for state, _ in jobs.runs("slow")] == ["done"], "the interrupted run")

    with jobs.holding("quick"):
        jobs.request("quick")
        jobs.await_last("quick", "running", 1)
        site.redis.kill()
    jobs.await_last("quick", "done", 1)
    site.redis.start()
    jobs.request("branch")
    jobs.await_last("branch", "done", 1)
    site.worker.check()
    site.worker.stop()
    assert jobs.request() == [True, 0]


def test_a_broker_that_never_answers_is_waited_for_only_once(settings, monkeypatch):
    settings.CELERY_TASK_ALWAYS_EAGER = False
    monkeypatch.setattr(broker, "_shunned_until", 0.0)
    monkeypatch.setattr(broker, "PATIENCE_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings.CELERY_BROKER_URL = f"redis://127.0.0.1:{silent.getsockname()[1]}/0"
        assert heartbeat.pulse() == (False, None)
        assert not broker.send(refresh_graph, "shop")
        monkeypatch.setattr(broker, "connect", pytest.fail)
        assert not broker.send(refresh_graph, "shop")


def test_a_worker_names_a_bad_setting_in_one_line(installed):
    worker = [sys.executable, "-m", "celery", "-A", "sidegraph_site.celery", "worker"]
    environment = installed.env | {"SIDEGRAPH_FETCH_SECONDS": "nan"}
    ended = subprocess.run(worker, env=environment, capture_output=True, text=True)
    assert ended.returncode == 1 and ended.stderr.startswith(
        "sidegraph: SIDEGRAPH_FETCH_SECONDS is not a period."
    )


@pytest.mark.parametrize(("options", "verifies"), [("", False), ("?ssl_cert_reqs=required", True)])
def test_a_rediss_url_means_tls_under_our_own_transport(monkeypatch, options, verifies):
    monkeypatch.setenv("SIDEGRAPH_BROKER_URL", f"rediss://127.0.0.1:1/0{options}")
    app = Celery(set_as_current=False, fixups=[])
    app.config_from_object(runpy.run_path(PROJECT / "sidegraph_site/settings/tasks.py"), namespace="CELERY")
    assert (app.connection_for_write().ssl["ssl_cert_reqs"] == ssl.CERT_REQUIRED) == verifies
