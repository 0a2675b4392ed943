"""Each setting works alone: a broker with its worker, or PostgreSQL."""

import sqlite3
import subprocess
import sys
from contextlib import closing

from tests.support import services
from tests.support.checkout import CHARGE
from tests.support.installed import PROJECT, SCRIPTS

# What is most likely to differ between databases: bulk SQL, ordering, searching, and odd text.
ON_BOTH_DATABASES = (
    "tests/memory/sync/test_sync.py",
    "tests/memory/sync/test_random_histories.py::test_the_mirror_equals_one_rebuilt_from_the_files[0]",
    "tests/memory/sync/test_random_histories.py::test_the_mirror_equals_one_rebuilt_from_the_files[1]",
    "tests/memory/recall/test_lookups.py",
    "tests/memory/store/test_peer_stores.py",
    "tests/memory/store/test_files.py::test_text_that_no_database_holds_is_served_with_a_mark_in_its_place",
    "tests/memory/admin/test_pages.py::test_every_list_and_page_opens_and_shows_record_text_as_text",
    "tests/memory/api/test_http.py::test_the_schema_is_valid_and_every_tool_answers_and_repeats_as_it_says",
    "tests/sidegraph_site/hooks/test_start.py::test_the_map_has_the_domains_the_constraints_the_queue_and_how_to_ask",
    "tests/sidegraph_site/hooks/test_shelf.py::test_an_ended_record_is_never_given_again",
    "tests/integrity/checks/test_files.py::test_a_secret_whose_letters_are_escaped_is_found",
)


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
        tests = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *ON_BOTH_DATABASES]
        subprocess.run(tests, cwd=PROJECT, env=installed.env | {"TEST_DATABASE_URL": url}, check=True)

        installed.env["SIDEGRAPH_DATABASE_URL"] = url
        installed.run("init")
        assert installed.add("Kept", CHARGE) in installed.run("context", CHARGE)
        assert not (installed.home / "mirror.sqlite3").exists()

    refused = installed.attempt("list")
    assert refused.returncode == 1 and "SIDEGRAPH_DATABASE_URL" in refused.stderr
