"""The number of queries does not grow with the store."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memory import system
from memory.models import Anchor
from tests.support import made_up_store
from tests.support.checkout import CHARGE

WRITES = ("INSERT", "UPDATE", "DELETE")


@pytest.fixture(params=[60, 600])
def filled(request, shop, monkeypatch):
    # Files this new would be read a second time, in case they changed again within a tick of the clock.
    monkeypatch.setattr(system, "settled", lambda stamp, seen_at: stamp)
    shop.command("refresh")
    shop.records = made_up_store.fill(shop.root, request.param)
    return shop


def queries(work):
    with CaptureQueriesContext(connection) as captured:
        work()
    return [query["sql"] for query in captured]


def test_a_cold_sync(filled):
    assert len(queries(lambda: filled.command("sync"))) == 51


def test_a_sync_after_one_changed_file(filled):
    filled.command("sync")
    filled.edit(next(iter(filled.records)), title="Changed")

    assert len(queries(lambda: filled.command("sync"))) == 52


def test_a_warm_answer_which_writes_nothing(filled):
    filled.context(CHARGE)

    made = queries(lambda: filled.context(CHARGE))

    assert len(made) == 19
    assert not [sql for sql in made if any(word in sql for word in WRITES)]


def steps_of_sqlite(work):
    """A count of the database's own work, in hundreds, which shows a query that walks a whole table."""
    steps = []
    connection.connection.set_progress_handler(lambda: steps.append(1), 100)
    try:
        work()
    finally:
        connection.connection.set_progress_handler(None, 0)
    return len(steps)


@pytest.mark.skipif(connection.vendor != "sqlite", reason="It counts SQLite's steps.")
def test_records_on_other_code_add_no_work_to_a_write_or_an_answer(shop, monkeypatch):
    monkeypatch.setattr(system, "settled", lambda stamp, seen_at: stamp)
    made_up_store.fill(shop.root, 600)
    shop.commit({"tools/release.py": "def tag():\n    return 1\n"})
    shop.command("refresh")
    whole_table = steps_of_sqlite(lambda: list(Anchor.objects.values_list("written")))

    def write_and_ask():
        uid = shop.decide("Tag last", "tools/release.py::tag")
        assert uid in shop.context("tools/release.py::tag")
        assert uid in shop.context("tools")

    assert steps_of_sqlite(write_and_ask) < whole_table


def test_a_list_in_the_admin(filled, admin_client):
    admin_client.get("/admin/memory/decision/")

    assert len(queries(lambda: admin_client.get("/admin/memory/decision/"))) == 11
