import os
import shutil
import threading
from contextlib import contextmanager

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memory import system
from memory.actions import upkeep
from memory.errors import NotFound
from memory.models import Anchor, Record, Role
from memory.recall import records
from memory.recall.context import task_context
from memory.recall.refs import Ref
from memory.sync import freshness
from tests.support import made_up_store
from tests.support.accounts import token_client, user_with
from tests.support.checkout import CENTS, CHARGE


@contextmanager
def held_by_a_sync(folder):
    is_held, is_over = threading.Event(), threading.Event()

    def hold():
        with system.locked(folder):
            is_held.set()
            is_over.wait()

    holder = threading.Thread(target=hold)
    holder.start()
    is_held.wait()
    try:
        yield
    finally:
        is_over.set()
        holder.join()


def read_over_http(client, slug):
    base = f"/api/v1/repositories/{slug}"
    answer = client.post(f"{base}/tools/get_task_context/", {"entities": [CHARGE]}, "application/json")
    listed = client.get(f"{base}/records/")
    assert (answer.status_code, listed.status_code) == (200, 200)
    return answer.content.decode(), listed.json()


def test_a_read_neither_looks_at_the_store_nor_waits_for_a_sync(hosted, monkeypatch):
    hosted.developer.decide("Send a key", CHARGE)
    hosted.push()
    repository, client = hosted.repository, token_client(user_with(Role.READER))
    before = read_over_http(client, hosted.slug)
    assert "Send a key" in before[0]

    # The next sync is half way through its checkout.
    shutil.rmtree(repository.store_path / "decisions")
    (repository.root_path / "shop/payments.py").write_text("def other(): pass\n")
    monkeypatch.setattr(system, "LOCK_PATIENCE_SECONDS", 0)
    looked_at, stat = [], os.stat
    with held_by_a_sync(repository.store_path), monkeypatch.context() as patched:
        patched.setattr(os, "stat", lambda path, **options: looked_at.append(path) or stat(path, **options))
        assert read_over_http(client, hosted.slug) == before
    assert not [path for path in looked_at if ".sidegraph" in str(path)]

    upkeep.refresh(repository)
    upkeep.sync(repository, force=True)
    upkeep.sync_anchors(repository, force=True)
    assert read_over_http(client, hosted.slug) == before
    assert not Anchor.objects.filter(repository=repository, stale=True).exists()


def test_a_reader_learns_that_a_sync_ended_under_it(hosted):
    hosted.developer.propose("Round half up", CENTS)
    hosted.push("topic")
    repository, child = hosted.repository, hosted.child("topic")
    assert not freshness.catch_up(repository)
    hosted.push("main")
    assert freshness.catch_up(repository)
    assert "Round half up" in task_context(repository, [Ref.read(CENTS)])
    with pytest.raises(NotFound):
        records.list_records(child)


def test_an_answer_that_straddles_a_sync_is_made_again(hosted):
    repository, counts = hosted.repository, []

    def read():
        counts.append(records.list_records(repository).count())
        if len(counts) == 1:
            hosted.developer.decide("Send a key", CHARGE)
            hosted.push()
        return counts[-1], records.rows(repository).count()

    assert freshness.steadily(repository, read) == (1, 1)


def test_a_read_makes_no_more_queries_for_more_records(hosted):
    client, counts = token_client(user_with(Role.READER)), []
    hosted.developer.decide("Send a key", CHARGE)
    for size in (100, 300):
        made_up_store.fill(hosted.developer.root, size, seed=size)
        hosted.push()
        read_over_http(client, hosted.slug)
        with CaptureQueriesContext(connection) as queries:
            read_over_http(client, hosted.slug)
        counts.append(len(queries))
    assert counts[1] <= counts[0]
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT reltuples FROM pg_class WHERE relname = %s", [Record._meta.db_table])
            assert cursor.fetchone() == (Record.objects.count(),)
