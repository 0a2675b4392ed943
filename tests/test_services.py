"""Each setting works alone: a broker with its worker, or PostgreSQL."""

import sqlite3
from contextlib import closing

from tests.support import services
from tests.support.checkout import CHARGE
from tests.support.installed import SCRIPTS


def parsed_files(checkout):
    with closing(sqlite3.connect(checkout.home / "mirror.sqlite3")) as database:
        return database.execute("SELECT count(*) FROM memory_sourcefile WHERE parse_key != ''").fetchone()[0]


def test_with_a_broker_a_worker_refreshes_the_graph(installed):
    # Enough files for parsing in parallel, which a worker's own child process must manage too.
    installed.write({f"many/part_{number}.py": f"def step_{number}(): pass\n" * 200 for number in range(200)})
    with services.redis() as url:
        installed.env["SIDEGRAPH_BROKER_URL"] = url
        assert "A worker will refresh" in installed.run("init")
        assert parsed_files(installed) == 0

        worker = [SCRIPTS / "celery", "-A", "sidegraph_site.celery", "worker", "--concurrency=1"]
        with services.running(worker, env=installed.env, cwd=installed.home):
            services.wait_until(lambda: parsed_files(installed) == 204, "the worker")

    refused = installed.attempt("refresh")
    assert refused.returncode == 1 and "The broker cannot be reached" in refused.stderr
    assert installed.add("Works without it", CHARGE) in installed.run("context", CHARGE)


def test_on_postgresql(installed):
    with services.postgres() as url:
        installed.forget_home()
        installed.env["SIDEGRAPH_DATABASE_URL"] = url
        installed.run("init")
        assert installed.add("Kept", CHARGE) in installed.run("context", CHARGE)
        assert not (installed.home / "mirror.sqlite3").exists()

    refused = installed.attempt("list")
    assert refused.returncode == 1 and "SIDEGRAPH_DATABASE_URL" in refused.stderr
