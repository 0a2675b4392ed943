"""Files, directories, and symbols in files that nobody parses."""

import pytest

from memory import limits
from memory.graph.places import Origin, Place, State, Target
from tests.support.following import CHARGE, REFUND, REPORT

PACKAGE = {"__init__.py": "", "a.py": CHARGE, "b.py": REFUND, "sub/c.py": REPORT}
SQL = "CREATE PROCEDURE settle_day (day date) AS\nUPDATE ledger SET settled = true WHERE booked < day;\n"
LARGE = b"start\n" + b"x" * limits.SOURCE_BYTES + b"\nend\n"


def under(folder, files=PACKAGE):
    return {f"{folder}/{path}": text for path, text in files.items()}


def removed(files):
    return dict.fromkeys(files)


@pytest.mark.parametrize(
    ("content", "edit", "to", "drifted"),
    [
        (CHARGE + REFUND, "", "new/b.py", False),
        (CHARGE + REFUND, "# A comment.\n", "new/a.py", False),
        (CHARGE + REFUND, "LIMIT = 3\n", "old/b.py", True),
        (b"\0\1binary", b"", "new/b.py", False),
    ],
)
def test_a_file_follows(project, how, content, edit, to, drifted):
    project.commit({"old/a.py": content})
    origin = project.capture("old/a.py")
    location = project.arrive(how, {"old/a.py": None, to: content + edit}).locate(origin)
    assert (location.state, location.place, location.drifted) == (State.MOVED, Place(to), drifted)


@pytest.mark.parametrize("after", [{}, {"new/a.py": REPORT}], ids=["an older copy", "a namesake"])
def test_a_deleted_file_does_not_go_to(project, how, after):
    project.commit({"old/a.py": CHARGE, "elsewhere/copy.py": CHARGE})
    origin = project.capture("old/a.py")
    assert project.arrive(how, {"old/a.py": None, **after}).where(origin) == "orphaned old/a.py"


@pytest.mark.parametrize(
    ("after", "where"),
    [
        ({"b.py": CHARGE + REFUND, "c.py": REPORT}, "moved b.py"),
        ({"other.py": "LIMIT = 3\n" + CHARGE + REFUND + REPORT}, "moved other.py"),
        ({"b.py": CHARGE, "c.py": REFUND, "d.py": REPORT}, "ambiguous a.py"),
        ({"a.py": "from b import *\n", "b.py": CHARGE + REFUND + REPORT}, "live a.py"),
        ({"a.py": "LIMIT = 4\n", "b.py": CHARGE + REFUND + REPORT}, "moved b.py"),
    ],
    ids=["split unevenly", "merged", "split evenly", "a stub is left", "the name is reused"],
)
def test_a_file_goes_with_most_of_its_content(project, after, where):
    project.commit({"a.py": CHARGE + REFUND + REPORT, "other.py": "LIMIT = 3\n"})
    origin = project.capture("a.py")
    project.commit({"a.py": None, **after})
    assert project.where(origin) == where


def test_an_empty_file_goes_with_its_folder(project):
    project.commit(under("old"))
    origin = project.capture("old/__init__.py")
    project.commit(removed(under("old")) | under("new") | {"other/__init__.py": ""})
    assert project.where(origin) == "moved new/__init__.py"


def test_a_directory_follows_and_never_drifts(project, how):
    project.commit(under("old") | under("twin"))
    origin = project.capture("old")
    after = removed(under("old")) | under("src/new") | {"src/new/a.py": CHARGE + "LIMIT = 3\n"}
    location = project.arrive(how, after).locate(origin)
    assert (location.state, location.place, location.drifted) == (State.MOVED, Place("src/new"), False)


def test_a_deleted_directory_does_not_go_to_its_twin(project, how):
    project.commit(under("old") | under("twin"))
    origin = project.capture("old")
    assert project.arrive(how, removed(under("old"))).where(origin) == "orphaned old"


def test_a_directory_that_is_emptied_gradually_goes_with_the_majority(project):
    project.commit(under("old"))
    origin = project.capture("old")
    project.commit({"old/a.py": None, "old/b.py": None, "new/a.py": CHARGE, "new/b.py": REFUND})
    assert project.where(origin) == "live old"
    project.commit({"old/__init__.py": None, "old/sub/c.py": None, "other/c.py": REPORT})
    assert project.where(origin) == "moved new"


def test_the_repository_is_always_there(project):
    location = project.locate(Origin(Target.REPOSITORY, Place(".")))
    assert (location.state, location.drifted) == (State.LIVE, False)


@pytest.mark.parametrize(
    ("after", "drifted"),
    [(LARGE, False), (LARGE.replace(b"\n", b"\r\n"), False), (LARGE.replace(b"end", b"END"), True)],
    ids=["untouched", "other line ends", "edited past the parse limit"],
)
def test_all_of_a_large_file_counts_for_drift(project, how, after, drifted):
    project.commit({"big.txt": LARGE})
    origin = project.capture("big.txt")
    assert project.arrive(how, {"big.txt": after}).locate(origin).drifted is drifted


@pytest.mark.parametrize("writer", ["capture", "peer"])
def test_an_edit_past_the_parse_limit_is_counted_and_has_no_diff(project, writer):
    project.commit({"big.txt": LARGE})
    origin = getattr(project, writer)("big.txt")
    project.commit({"big.txt": LARGE + b"more"})
    with project.follower() as follower:
        location = follower.locate([origin])[0]
        assert (location.drifted, follower.commits_since(origin, location)) == (True, 1)
        assert follower.diff(origin, location) is None


def test_a_large_file_is_told_from_one_with_the_same_start(project, how):
    content = b"\0" + LARGE
    project.commit({"a.bin": content})
    origin = project.capture("a.bin")
    checkout = project.arrive(how, {"a.bin": None, "b.bin": content + b"more", "c.bin": content})
    assert checkout.where(origin) == "moved c.bin"


@pytest.mark.parametrize(
    ("after", "where", "drifted"),
    [
        ({}, "live a.sql::settle_day", False),
        ({"a.sql": SQL + "COMMIT;\n"}, "live a.sql::settle_day", None),
        ({"a.sql": None, "db/a.sql": SQL}, "moved db/a.sql::settle_day", False),
        ({"a.sql": SQL.replace("settle_day", "settle_days")}, "orphaned a.sql::settle_day", None),
    ],
)
def test_a_name_in_an_unparsed_file(project, how, after, where, drifted):
    project.commit({"a.sql": SQL})
    origin = project.capture("a.sql::settle_day")
    checkout = project.arrive(how, after)
    assert (checkout.where(origin), checkout.locate(origin).drifted) == (where, drifted)
