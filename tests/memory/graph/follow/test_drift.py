from dataclasses import replace

import pytest

from tests.support.following import CHARGE, REFUND

EDITED = CHARGE.replace("retries=0", "retries=3")


def story(project, origin):
    with project.follower() as follower:
        location = follower.locate([origin])[0]
        return location.drifted, follower.commits_since(origin, location), follower.diff(origin, location)


@pytest.mark.parametrize("writer", ["capture", "peer"])
@pytest.mark.parametrize(
    ("after", "drifted"),
    [
        (CHARGE + REFUND.replace("window.days", "30"), False),
        (CHARGE.replace("    ledger", "    # Café ☕\n    ledger") + REFUND, False),
        (CHARGE.replace(", ", " ,  ").replace("\n", "\r\n") + REFUND, False),
        (EDITED + REFUND, True),
    ],
    ids=["a neighbour", "a comment", "formatting", "its own code"],
)
def test_only_its_own_code_drifts_a_symbol(project, writer, after, drifted):
    project.commit({"a.py": CHARGE + REFUND})
    origin = getattr(project, writer)("a.py::charge")
    project.commit({"a.py": after})
    assert story(project, origin)[:2] == (drifted, int(drifted))


def test_it_counts_only_commits_that_changed_the_symbol(project):
    project.commit({"a.py": CHARGE + REFUND})
    origin = project.capture("a.py::charge")
    project.commit({"a.py": EDITED + REFUND})
    project.commit({"a.py": EDITED + REFUND.replace("audit", "log")})
    project.commit({"a.py": REFUND, "b.py": EDITED})
    project.commit({"b.py": EDITED.replace("=3", "=4")})

    _, count, diff = story(project, origin)
    assert count == 2
    assert diff.startswith("--- a.py::charge\n+++ b.py::charge\n")
    assert [line[0] + line[-2] for line in diff.splitlines() if "retries" in line] == ["-0", "+4"]
    assert "refund" not in diff


def test_an_uncommitted_change_is_no_commit(project):
    project.commit({"a.py": CHARGE})
    origin = project.capture("a.py::charge")
    project.write({"a.py": EDITED})
    assert story(project, origin)[:2] == (True, 0)


def test_committing_what_was_captured_is_no_change(project):
    project.commit({"a.py": CHARGE})
    project.write({"a.py": EDITED})
    origin = project.capture("a.py::charge")
    project.commit()
    assert story(project, origin) == (False, 0, "")
    project.commit({"a.py": EDITED.replace("=3", "=4")})
    assert story(project, origin)[:2] == (True, 1)


def test_the_count_is_unknown_when_the_capture_commit_is_gone(project):
    project.commit({"a.py": CHARGE})
    origin = project.capture("a.py::charge")
    project.commit()
    project.commit({"a.py": EDITED})
    drifted, count, diff = story(project, replace(origin, commit="1" * 40))
    assert (drifted, count, "retries=3" in diff) == (True, None, True)


def test_a_shallow_clone_knows_that_it_drifted_but_not_how(project):
    project.commit({"a.py": CHARGE})
    origin = project.capture("a.py::charge")
    assert story(project.arrive("shallow", {"a.py": EDITED}), origin) == (True, None, None)


def test_a_file_drifts_with_any_of_its_code(project):
    project.commit({"a.py": CHARGE + REFUND})
    origin = project.capture("a.py")
    project.commit({"a.py": "# A comment.\n" + CHARGE + REFUND})
    project.commit({"a.py": EDITED + REFUND})
    assert story(project, origin)[:2] == (True, 1)


@pytest.mark.parametrize(("arrival", "drifted"), [("committed", False), ("shallow", None)])
def test_a_digest_from_another_grammar_is_not_drift(project, arrival, drifted):
    project.commit({"a.py": CHARGE})
    origin = project.capture("a.py::charge")
    origin.fingerprint["code"] |= {"grammar": "python-0.1", "digest": "other"}
    assert project.arrive(arrival, {"a.py": CHARGE.replace(", ", ",")}).locate(origin).drifted is drifted
