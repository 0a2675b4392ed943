"""Sixteen processes at once."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.faults.forked import adding, outputs
from tests.support.checkout import CHARGE, draft
from tests.support.host import InstalledSession

CROWD = 16
READS = (("context", CHARGE), ("search", "charge"), ("tool", "get_task_context", {"entities": [CHARGE]}))


def work_of(number, rounds):
    """Each record is written by two processes, one through the command and one through the tool."""
    for turn in range(rounds):
        title = f"Point {number // 2} of round {turn}"
        write = adding(title) if number % 2 else ("tool", "add_decision", draft(title, CHARGE))
        read = READS[(number + turn) % len(READS)]
        yield from (write, read) if number % 4 else (read, write)


@pytest.mark.parametrize("start", ["warm", "no home", "damaged database", "old database"])
def test_writers_and_readers_all_succeed_and_write_each_record_once(forked, pytestconfig, start):
    is_long = pytestconfig.getoption("long", False)
    if start == "no home":
        forked.forget_home()
    elif start == "damaged database":
        forked.database.write_bytes(b"not a database" * 999)
    elif start == "old database":
        forked.do(("migrate_back", "0005"))
    rounds, session = 5 if is_long else 1, InstalledSession(forked)
    jobs = [list(work_of(number, rounds)) for number in range(CROWD)]
    hooks = [session.start, lambda: session.read("shop/payments.py")] * (4 if is_long else start == "warm")

    with ThreadPoolExecutor(CROWD) as pool:
        calls = [pool.submit(hook) for hook in hooks]
        results = forked.at_once(jobs)
        said = [call.result() for call in calls]

    assert not any("store-unreadable" in text or "locked" in text for text in said)
    acknowledged = set()
    for steps, result in zip(jobs, results, strict=True):
        for step, printed in zip(steps, outputs(result.steps), strict=True):
            if step not in READS:
                acknowledged.add(json.loads(printed)["id"])
            else:
                assert "Charge once" in printed or "Point" in printed
    listed, *_ = forked.do(("list", "--json"), ("verify",), ("check_database",))
    assert {record["id"] for record in json.loads(listed) if record["title"] != "Charge once"} == acknowledged
    assert len(acknowledged) == CROWD // 2 * rounds
    assert len(list(forked.home.glob("*.damaged-*[0-9]"))) == (start == "damaged database")


def test_first_starts_of_the_installed_command(forked, pytestconfig):
    if not pytestconfig.getoption("long", False):
        pytest.skip("Only in a long run: the forked first starts above do the same for a tenth of the time.")
    forked.forget_home()

    with ThreadPoolExecutor(CROWD) as pool:
        uids = list(pool.map(lambda number: forked.add(f"Point {number // 2}", CHARGE), range(CROWD)))

    assert uids[::2] == uids[1::2] and len(set(uids)) == CROWD // 2 == len(forked.json("list")) - 1
