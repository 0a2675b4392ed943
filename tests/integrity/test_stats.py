"""`stats`, and the usage counts behind it."""

import json
import shutil
import time
from pathlib import Path

import pytest

from memory import system
from memory.actions.usage import LINGER_SECONDS, fold
from memory.recall.usage import Counts
from memory.store import usage
from tests.support.checkout import CENTS, CHARGE, REFUND
from tests.support.health import run

DAY = 24 * 3600
PAYMENTS, CART = "shop/payments.py", "shop/cart.py"


def note(shop, route="read", **entry):
    usage.note(str(shop.root), str(shop.store), route, **entry)


def log_of(shop):
    log = Path(usage.log_file(str(shop.root), str(shop.store)))
    log.parent.mkdir(parents=True, exist_ok=True)
    return log


def line(record, days_ago=0):
    return json.dumps({"at": int(time.time()) - days_ago * DAY, "route": "read", "records": [record]}) + "\n"


def delivered(shop, days=90):
    fold(shop.repository)
    return dict(Counts(shop.repository, days).deliveries_by_record())


def test_it_opens_with_the_health_line_and_writes_nothing(shop):
    uid = shop.decide("Send a key", CHARGE)
    with shop.stays_untouched():
        assert run(shop, "stats").out.splitlines()[0].split() == ["HEALTH", "ok"]

    shop.file(uid).write_text("{")
    assert run(shop, "stats").out.splitlines()[0].split() == ["HEALTH", "degraded:", "store-files-skipped"]
    assert set(shop.json("stats")["health"][0]) == {"check", "severity", "summary", "fix"}


def test_it_counts_records_verdicts_and_anchors(shop):
    shop.reviewed("Send a key", CHARGE)
    shop.reject(shop.propose("Wrong", REFUND))
    shop.propose("Perhaps", "shop/gone.py")
    shop.tool("add_fact", statement="Seen", source="log", anchors=[CENTS])

    report = shop.json("stats")

    counts = {"decisions": 1, "facts": 1, "proposed": 1, "historical": 1, "surfaceable": 3}
    assert (counts | {"accepted_in_window": 1, "rejected_in_window": 1}).items() <= report["memory"].items()
    assert report["anchors"] == {"live": 3, "moved": 0, "degraded": 0, "orphaned": 1}


def test_it_counts_deliveries_by_route_and_record_and_files_without_memory(shop):
    uid, _ = shop.decide("Send a key", CHARGE), shop.decide("Unseen", "deploy/limits.yaml")
    note(shop, "read", session="one", records=[uid], files=[PAYMENTS])
    note(shop, "edit", session="two", files=[CART], bare=[CART])
    shop.context(CHARGE)

    report = shop.json("stats")

    assert report["delivery_evidence"]["by_route"] == {"read": 1, "tool": 1}
    assert report["delivery_evidence"]["most_delivered"][0] == {"id": uid, "count": 2}
    asked = {"placement_kinds": {"gotcha": 1}, "unknown_session_occurrences": 1, "outcomes": None}
    assert asked.items() <= report["delivery_evidence"]["mcp"].items()
    sessions = {"sessions_total": 2, "sessions_with_memory": 1, "sessions_with_retrieval": None}
    assert sessions.items() <= report["activation"].items()
    assert report["reach"]["busiest_without_memory"] == [{"path": CART, "count": 1}]
    assert "1 of 2 sessions got memory" in run(shop, "stats").out


@pytest.mark.parametrize("switch", ["on", "off"])
def test_use_that_was_not_counted_is_unknown_and_not_zero(shop, monkeypatch, switch):
    shop.decide("Send a key", CHARGE)
    monkeypatch.setenv("SIDEGRAPH_TELEMETRY", switch)

    report = shop.json("stats")

    assert report["activation"]["sessions_total"] is report["memory"]["no_recorded_showing"] is None
    assert report["reach"]["files_touched"] is None and report["telemetry_enabled"] == (switch == "on")
    assert "USE      unknown" in run(shop, "stats").out


def test_a_store_that_does_not_open_has_a_health_line_and_no_figures(shop):
    shop.write({".sidegraph/format": "rubbish"})
    ran = run(shop, "stats", "--json")
    assert (ran.status, ran.json["memory"], ran.json["health"][0]["check"]) == (2, None, "store-unreadable")

    shutil.rmtree(shop.store)
    assert run(shop, "stats").out.split()[:2] == ["HEALTH", "unknown"]


def test_a_window_of_no_days_is_refused(shop):
    ran = run(shop, "stats", "--window", "0")

    assert (ran.status, ran.out) == (2, "") and "from 1" in ran.err


def test_the_window_hides_older_counts_and_the_retention_drops_them(shop):
    log_of(shop).write_text(line("today") + line("last-week", 7) + line("last-year", 365))

    assert delivered(shop, 7) == {"today": 1}
    assert delivered(shop, 999) == {"today": 1, "last-week": 1}
    assert shop.json("stats")["retained_days"] == 8


def test_a_line_counts_once_however_often_the_log_is_folded(shop):
    for expected in (1, 2):
        note(shop, records=["a", "a"])
        assert delivered(shop) == delivered(shop) == {"a": expected}


def test_a_writer_that_had_the_log_open_during_a_fold_loses_nothing(shop, monkeypatch):
    with log_of(shop).open("a") as log:
        print(line("a"), line("b")[:20], sep="", end="", file=log, flush=True)
        assert delivered(shop) == {"a": 1}
        log.write(line("b")[20:])

    monkeypatch.setattr(time, "time", lambda now=time.time(): now + LINGER_SECONDS + 1)  # noqa: B008
    assert delivered(shop) == delivered(shop) == {"a": 1, "b": 1}
    assert not list(log_of(shop).parent.glob("usage*"))


def test_a_torn_or_foreign_line_costs_only_itself(shop):
    rubbish = [
        "\0\xff",
        "[]",
        '{"at": 1e999, "route": "x"}',
        '{"at": 1, "route": "x", "files": 3}',
        "[" * 9999,
    ]
    log_of(shop).write_text("\n".join(rubbish) + "\n" + line("torn")[:25] + line("whole"))

    assert delivered(shop) == {"whole": 1}


def test_a_fold_does_not_wait_for_another(shop, monkeypatch):
    note(shop, records=["a"])
    with system.locked(log_of(shop).parent), monkeypatch.context() as patch:
        patch.setattr(system, "_held", type(system._held)())  # As another process sees the lock.
        assert delivered(shop) == {}

    assert delivered(shop) == {"a": 1}


def test_an_empty_log_costs_no_query(shop, django_assert_num_queries):
    repository = shop.repository

    with django_assert_num_queries(0):
        fold(repository)
