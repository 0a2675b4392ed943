import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from integrity import notices
from integrity.checks import Problem, Result, Severity
from memory.errors import StoreUnavailable
from tests.support import checking
from tests.support.checking import later
from tests.support.checkout import CENTS, CHARGE, Checkout

SKIPPED = "store-files-skipped"
DAMAGED = ".sidegraph/decisions/damaged.json"
ERROR = StoreUnavailable("It is damaged.")


@pytest.fixture
def shop(shop):
    shop.git("config", "sidegraph.graphRefresh", "false")
    return shop


def told(checkout):
    """The checks of which the model is told, and those of which the person is."""
    status = checking.start_session(checkout)
    return tuple(
        re.findall(r"^Sidegraph: \[(.+?)\]", text, re.M) for text in ("\n".join(status.lines), status.notice)
    )


def test_a_healthy_memory_says_nothing(shop):
    assert checking.start_session(shop) == ([], "")


def test_the_model_is_told_at_every_start_and_the_person_once_a_day(shop):
    shop.commit({DAMAGED: "{"})

    assert "Fix: `sidegraph doctor`" in checking.start_session(shop).notice
    with later(hours=23):
        assert told(shop) == ([SKIPPED], [])
    with later(hours=25):
        assert (told(shop), told(shop)) == (([SKIPPED], [SKIPPED]), ([SKIPPED], []))
    assert shop.status() == []


def test_each_check_and_each_checkout_has_its_own_day(shop, tmp_path):
    shop.commit({DAMAGED: "{"})
    told(shop)
    shop.git("worktree", "add", "-q", str(tmp_path / "linked"))
    shop.write({".gitignore": "facts/\n"})

    assert told(shop)[1] == ["store-ignored"]
    assert told(Checkout(tmp_path / "linked"))[1] == [SKIPPED]


def test_an_advisory_problem_reaches_the_person_only_when_it_asks_to(shop):
    shop.propose("Never retry a charge", CHARGE)
    shop.commit()

    assert told(shop) == (["pending-ratification"], [])
    with later(days=30):
        assert told(shop)[1] == ["pending-ratification"]


def test_a_problem_that_worsens_is_told_at_once_but_not_each_time_it_swings(shop, monkeypatch):
    def starts_with(severity):
        found = [Result("swings", Problem(Severity(severity), "Wrong.", notify=True))]
        monkeypatch.setattr(notices, "run_checks", lambda *args, **options: found)
        return bool(checking.start_session(shop).notice)

    swings = ("advisory", "advisory", "degraded", "advisory", "degraded", "broken")

    assert [starts_with(severity) for severity in swings] == [True, False, True, False, False, True]


def test_orphans_earn_a_notice_when_they_become_many(shop):
    uids = [shop.decide(f"Round down {number}", CENTS) for number in range(2)]
    shop.decide("Keep the limit", "deploy/limits.yaml")
    shop.commit({"shop/money.py": None})
    assert told(shop) == (["orphaned-records"], []) and len(set(uids)) == 2

    shop.commit({"deploy/limits.yaml": None})

    assert told(shop)[1] == ["orphaned-records"]


def test_a_problem_that_returns_after_its_fix_is_told_at_once(shop):
    shop.commit({DAMAGED: "{"})
    told(shop)
    shop.commit({DAMAGED: None})
    assert told(shop) == ([], [])

    shop.commit({DAMAGED: "{"})
    assert told(shop)[1] == [SKIPPED]


def test_a_check_that_did_not_run_keeps_its_notice(shop, monkeypatch):
    shop.propose("Never retry a charge", CHARGE)
    shop.commit()
    with later(days=31):
        told(shop)
        monkeypatch.setenv("SIDEGRAPH_RATIFY_NUDGE", "off")
        assert told(shop) == ([], [])
        notices.for_unreadable(shop.root, shop.store, ERROR)
        monkeypatch.delenv("SIDEGRAPH_RATIFY_NUDGE")

        assert told(shop) == (["pending-ratification"], [])


def test_a_clock_that_was_far_ahead_does_not_silence_a_check(shop):
    shop.commit({DAMAGED: "{"})
    with later(days=400):
        told(shop)

    assert told(shop)[1] == [SKIPPED]


def test_a_store_that_cannot_be_opened_is_rationed_too_and_afresh_once_it_has_opened(shop):
    def start():
        status = notices.for_unreadable(shop.root, shop.store, ERROR)
        assert "[store-unreadable]" in status.lines[0]
        return bool(status.notice)

    assert (start(), start()) == (True, False)
    with later(hours=25):
        assert (start(), start()) == (True, False)
        told(shop)
        assert start()


def test_of_hooks_that_run_at_the_same_moment_one_gives_the_notice(shop):
    together = Barrier(8)

    def start(_):
        together.wait()
        return notices.for_unreadable(shop.root, shop.store, ERROR)

    with ThreadPoolExecutor(8) as hooks:
        statuses = list(hooks.map(start, range(8)))

    assert sum(bool(status.notice) for status in statuses) == 1 and all(status.lines for status in statuses)


@pytest.mark.parametrize("content", ["", "{", "[]", "null", '["", 1]'])
def test_damage_to_what_is_remembered_costs_one_repeated_notice(shop, content):
    shop.commit({DAMAGED: "{"})
    told(shop)
    for file in (shop.root / ".git/sidegraph").glob("*/health/*.json"):
        file.write_text(content)

    assert (told(shop)[1], told(shop)[1]) == ([SKIPPED], [])


def test_outside_git_notices_are_rationed_without_a_file_in_the_project(db, tmp_path):
    checkout = checking.without_git(tmp_path)
    checkout.write({DAMAGED: "{"})

    with checkout.stays_untouched():
        assert (told(checkout)[1], told(checkout)[1]) == ([SKIPPED], [])


def test_an_unreadable_store_is_reported_without_django(installed):
    installed.store.mkdir()
    program = (
        "import sys, pathlib, integrity.notices as notices; root = pathlib.Path.cwd();"
        "status = notices.for_unreadable(root, root / '.sidegraph', OSError('No.'));"
        "print(status.notice, 'django' in sys.modules)"
    )

    said = subprocess.check_output([sys.executable, "-c", program], cwd=installed.root, text=True)

    assert "[store-unreadable]" in said and said.endswith(" False\n")
