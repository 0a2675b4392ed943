import re
import threading

import pytest
from django.db import connection

from integrity.checks import CannotTell, Problem, Severity, Surface, all_checks, check, registry
from tests.reference_pages import DOCS
from tests.support import checking
from tests.support.checkout import CHARGE


@pytest.fixture
def register(monkeypatch):
    all_checks()
    monkeypatch.setattr(registry, "_checks", dict(registry._checks))
    return check


def test_the_troubleshooting_page_has_a_section_and_a_row_for_each_check_and_no_other():
    page = (DOCS / "troubleshooting.md").read_text("utf-8")
    ids = [each.id for each in all_checks()]

    assert sorted(re.findall(r"^### ([a-z-]+)$", page, re.MULTILINE)) == ids
    assert sorted(re.findall(r"^\| \[`([a-z-]+)`\]", page, re.MULTILINE)) == ids


def test_a_fresh_clone_that_never_ran_refresh_is_healthy_and_stays_untouched(shop, tmp_path):
    shop.decide("Never retry a charge", CHARGE)
    shop.commit()
    clone = shop.clone(tmp_path / "clone")
    clone.git("config", "sidegraph.graphRefresh", "false")

    with clone.stays_untouched():
        found = checking.results(clone)

    assert [each.line for each in found.values() if each.outcome != "clean"] == []


def test_a_check_that_crashes_does_not_run_and_the_others_do(shop, register):
    register("crashes")(lambda inspection: 1 / 0)
    register("crashes-too", database=True)(lambda inspection: connection.cursor().execute("SELECT nothing"))

    found = checking.results(shop)

    assert "ZeroDivisionError" in found["crashes"].reason
    assert (found["crashes-too"].outcome, found["store-files-skipped"].outcome) == ("not-run", "clean")


def test_a_check_that_hangs_is_left_behind(shop, register):
    release = threading.Event()
    register("hangs")(lambda inspection: release.wait())

    found = checking.results(shop, seconds=0.2)
    release.set()

    assert (found["hangs"].reason, found["store-unreadable"].outcome) == ("It ran out of time.", "clean")


def test_a_query_that_never_ends_is_interrupted(shop, register):
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n"
    register("an-endless-query", database=True)(lambda inspection: connection.cursor().execute(endless))

    found = checking.results(shop, seconds=0.2)

    assert (found["an-endless-query"].reason, found["pending-changes"].outcome) == (
        "It ran out of time.",
        "clean",
    )


def test_a_check_that_cannot_tell_says_why(shop, register):
    @register("unsure")
    def unsure(inspection):
        raise CannotTell("There is no evidence.")

    assert checking.result(shop, "unsure").line == "[unsure] Not run: There is no evidence."


def test_the_worst_come_first_and_stats_leaves_out_what_is_advisory(shop, register):
    for name, severity in (("a-hint", Severity.ADVISORY), ("z-fault", Severity.BROKEN)):
        register(name, shows=registry.EVERYWHERE)(lambda inspection, it=severity: Problem(it, "Wrong."))

    assert list(checking.results(shop))[:2] == ["z-fault", "a-hint"]
    in_stats = checking.results(shop, Surface.STATS)
    assert "z-fault" in in_stats and not {"a-hint", "branch-only-records"} & in_stats.keys()


def test_a_line_is_one_line_of_text_with_the_id_and_the_fix(shop, register):
    register("odd")(lambda inspection: Problem(Severity.ADVISORY, "Two\n## lines\x1b[2J.", "sidegraph sync"))

    assert checking.result(shop, "odd").line == "[odd] Two ## lines\ufffd[2J. Fix: `sidegraph sync`"


def test_without_git_the_checks_that_need_it_do_not_run(shop, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))

    found = checking.results(shop)

    for name in ("store-uncommitted", "store-ignored", "branch-only-records"):
        assert "git could not be started" in found[name].reason
    assert found["store-files-skipped"].outcome == "clean"
