import json
import subprocess
import time

import pytest

from integrity import tasks
from integrity.checks import Surface
from tests.support import checking, services
from tests.support.checking import later
from tests.support.checkout import CHARGE, Checkout
from tests.support.installed import SCRIPTS

ID = "branch-only-records"


def record(uid, status="accepted", folder="decisions", **fields):
    return {f".sidegraph/{folder}/{uid}.json": json.dumps({"id": uid, "status": status, **fields})}


def branch(checkout, name, files, *, start="main", hours_old=0):
    """Commit files on a branch without checking it out."""
    lines = [f"commit refs/heads/{name}", f"committer T <t@t> {int(time.time()) - hours_old * 3600} +0000"]
    lines += ["data 0", f"from {checkout.git('rev-parse', start)}"]
    for path, text in files.items():
        lines += [f"M 100644 inline {path}", f"data {len(text)}", text]
    stream = "\n".join((*lines, "")).encode()
    subprocess.run(["git", "fast-import", "--quiet"], cwd=checkout.root, input=stream, check=True)


def message(checkout, **options):
    return checking.problem(checkout, ID, **options).message


def test_records_on_a_branch_are_reported_until_it_is_merged(shop):
    shop.git("switch", "-qc", "feature/$(x)'s")
    shop.propose("Never retry a charge", CHARGE)
    shop.commit()
    assert checking.outcome(shop, ID) == "clean"
    shop.git("switch", "-q", "main")

    with shop.stays_untouched():
        found = checking.problem(shop, ID)

    assert "main lacks 1 open record (1 awaiting ratification)" in found.message
    assert "feature/$(x)'s (1)" in found.message and list(found.findings()) == []
    checking.assert_fix_clears(shop, ID)


@pytest.mark.parametrize(("days", "is_overdue"), [(6, False), (8, True)])
def test_a_branch_earns_a_notice_once_its_tip_is_a_week_old(shop, days, is_overdue):
    branch(shop, "work", record("A"))
    branch(shop, "old-and-without-records", {"a.txt": "a"}, hours_old=999)

    with later(days=days):
        assert checking.problem(shop, ID).earns_notice == is_overdue


def test_open_decisions_facts_and_domains_count_and_nothing_else(shop):
    counted = record("A") | record("B", "Proposed", "facts") | record("C", None, "domains")
    ended = record("D", "rejected") | record("E", "superseded") | record("F", "dropped", "domains")
    retired = record("G", folder="facts", valid_to="2024-01-01T00:00:00Z")
    others = record("H", folder="entities") | record("sub/I") | {".sidegraph/decisions/J.json": "{"}
    branch(shop, "work", counted | ended | retired | others)

    assert "3 open records (2 awaiting ratification)" in message(shop)


def test_the_three_branches_with_most_records_are_named(shop):
    for count in range(1, 5):
        branch(shop, f"has-{count}", {k: v for n in range(count) for k, v in record(f"{count}-{n}").items()})

    assert "10 open records" in message(shop) and "has-4 (4), has-3 (3), has-2 (2), and 1 more" in message(
        shop
    )


def test_a_record_counts_once_for_the_newest_branch_and_in_its_state_there(shop):
    branch(shop, "first", record("A", "proposed") | record("B", "proposed"), hours_old=3)
    branch(shop, "beside", record("C"), start="first", hours_old=2)
    branch(shop, "picked", record("C", "proposed"), hours_old=4)
    branch(shop, "second", record("A") | record("B", "rejected") | record("D"), start="first", hours_old=1)

    assert "3 open records (0 awaiting ratification)" in message(shop)
    assert "branches: second (2), beside (1)." in message(shop)


@pytest.mark.parametrize(
    "arrived",
    [
        record("A"),
        {".sidegraph/archive/old.jsonl": json.dumps({"record_type": "decision", "id": "A"})},
        {".sidegraph/shards/0.shard": '{"type":"decision","id":"A","body":{}}'},
    ],
    ids=["loose", "compacted", "sharded"],
)
def test_a_squashed_branch_holds_nothing_that_the_default_branch_lacks(shop, arrived):
    branch(shop, "squashed", record("A"))
    assert checking.outcome(shop, ID) == "found"
    shop.commit(arrived)
    assert checking.outcome(shop, ID) == "clean"


def test_a_record_that_a_branch_only_inherited_is_not_its_own(shop):
    branch(shop, "work", {"a.txt": "a"})
    shop.commit(record("A"))
    shop.git("switch", "-q", "work")
    shop.git("merge", "-q", "--no-edit", "main")
    shop.git("switch", "-q", "main")
    shop.commit({".sidegraph/decisions/A.json": None})

    assert checking.outcome(shop, ID) == "clean"


def test_a_branch_with_a_history_of_its_own_is_scanned(shop):
    shop.git("switch", "-q", "--orphan", "apart")
    shop.commit(record("A"))
    shop.git("switch", "-q", "main")

    assert "apart (1)" in message(shop)


def test_records_on_the_local_copy_of_the_default_branch_are_pushed_under_another_name(shop, tmp_path):
    clone, before = shop.clone(tmp_path / "clone"), shop.git("rev-parse", "main")
    clone.commit(record("A"))
    clone.git("switch", "-qc", "work", "origin/main")

    checking.carry_out(clone, checking.problem(clone, ID).fix)

    assert shop.git("rev-parse", "main") == before
    assert shop.git("rev-parse", "main-records") == clone.git("rev-parse", "main")


def test_the_remotes_default_branch_counts_and_the_fix_never_pushes_to_it(shop, tmp_path):
    shop.git("branch", "-m", "trunk")
    assert "no default branch" in checking.result(shop, ID).reason
    clone = shop.clone(tmp_path / "clone", "--depth=1")
    branch(clone, "work", record("A"), start="trunk")
    clone.git("branch", "--set-upstream-to=origin/trunk", "work")
    clone.git("config", "push.default", "upstream")

    found = checking.problem(clone, ID)
    checking.carry_out(clone, found.fix)

    assert "origin/trunk lacks" in found.message and not shop.file("A").exists()
    shop.git("merge", "-q", "work")
    clone.git("fetch", "-q")
    assert checking.outcome(clone, ID) == "clean"


def test_a_linked_worktree_leaves_out_its_own_branch(shop, tmp_path):
    branch(shop, "here", record("A"))
    branch(shop, "there", record("B"))
    shop.git("worktree", "add", "-q", str(tmp_path / "linked"), "here")

    assert "branches: there (1)." in message(Checkout(tmp_path / "linked"))


def test_a_store_in_a_subfolder_counts_only_its_own_records(shop):
    shop.commit({"shop/.sidegraph/format": (shop.store / "format").read_text()})
    branch(
        shop,
        "work",
        record("A") | {f"shop/{path}": text for path, text in (record("B") | record("C")).items()},
    )

    assert "work (2)" in message(Checkout(shop.root / "shop"))


def test_it_does_not_run_before_the_first_commit(db, tmp_path):
    checkout = Checkout.create(tmp_path / "new")
    checkout.init()

    assert checking.outcome(checkout, ID) == "not-run"


def test_a_warm_scan_asks_git_once_and_a_moved_branch_is_compared_alone(shop, monkeypatch, tmp_path):
    for name in "ABC":
        branch(shop, name, record(name))
    checking.results(shop)
    calls, compared = tmp_path / "calls", tmp_path / "compared"
    spy = f'case "$*" in *diff-tree*) tee -a {compared} | "$REAL" "$@"; exit;; esac'
    checking.wrap_git(monkeypatch, tmp_path, f'echo "$@" >> {calls}\n{spy}')

    assert "3 open records" in message(shop)
    asked = calls.read_text()
    assert [asked.count(each) for each in ("for-each-ref", "rev-list", "diff-tree", "cat-file")] == [
        1,
        0,
        0,
        0,
    ]
    shop.commit({"news.txt": "The default branch moves."})
    branch(shop, "A", record("D"), start="A")
    assert "4 open records" in message(shop)
    assert len(compared.read_text().splitlines()) == 1


def test_a_scan_that_runs_out_of_time_says_at_least_and_keeps_its_progress(shop, monkeypatch, tmp_path):
    for age, name in enumerate("ABC"):
        branch(shop, name, record(name), hours_old=age)
    monkeypatch.setattr("integrity.branch_scan._SHARE_FOR_COMPARING", 1 / checking.PATIENCE)
    stall = 'case "$*" in *diff-tree*) head -n $ANSWERS | "$REAL" "$@"; sleep 60;; esac'
    checking.wrap_git(monkeypatch, tmp_path, stall)

    monkeypatch.setenv("ANSWERS", "0")
    assert "ran out of time" in checking.result(shop, ID).reason
    monkeypatch.setenv("ANSWERS", "2")
    first, second = message(shop), message(shop)

    assert "at least 1 open record" in first and "C (1)" in first and "ran out of time" in first
    assert "at least 2 open records" in second


def test_with_a_broker_the_scan_is_queued_and_its_result_is_used(shop, settings, monkeypatch):
    branch(shop, "work", record("A"))
    settings.CELERY_TASK_ALWAYS_EAGER, queued = False, []
    monkeypatch.setattr(tasks, "request_scan", lambda slug: queued.append(slug) or True)

    assert "A worker" in checking.result(shop, ID, Surface.SESSION).reason
    tasks.scan_branches(*queued)
    assert "lacks 1 open record" in message(shop) and len(queued) == 1
    branch(shop, "more", record("B"))
    assert "at least 1 open record" in message(shop) and len(queued) == 2


def test_a_real_worker_scans_and_without_its_broker_the_command_does(installed):
    def found():
        report = json.loads(installed.attempt("doctor", "--json").stdout)
        return next((each["message"] for each in report["problems"] if each["check"] == ID), "")

    installed.run("init")
    installed.commit()
    branch(installed, "work", record("A"))
    with services.redis() as url:
        installed.env["SIDEGRAPH_BROKER_URL"] = url
        assert not found()
        worker = [SCRIPTS / "celery", "-A", "sidegraph_site.celery", "worker", "--pool=solo"]
        with services.running(worker, env=installed.env, cwd=installed.home):
            services.wait_until(found, "the worker")

    branch(installed, "more", record("B"))
    services.wait_until(lambda: "lacks 2 open records" in found(), "a scan without the broker")
