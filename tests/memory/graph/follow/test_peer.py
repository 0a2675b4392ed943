"""Anchors that the peer wrote: no fingerprint, and often not much else."""

import subprocess

import pytest

from memory.graph.places import State
from tests.support.following import CHARGE, REFUND, REPORT, in_class, place

BILL = CHARGE.replace("charge", "bill")
EDITED = CHARGE.replace("retries=0", "retries=3")


@pytest.mark.parametrize("fields", [{}, {"commit": ""}, {"commit": "f" * 40}, {"commit": "--all"}])
def test_it_follows_from_its_commit_or_its_records(project, fields):
    project.commit({"a.py": CHARGE})
    origin = project.peer("a.py::charge", **fields)
    project.commit()
    project.commit({"a.py": EDITED.replace("charge", "bill")})
    location = project.locate(origin)
    assert (location.place, location.drifted) == (place("a.py::bill"), True)


def test_a_short_commit_id_will_do(project):
    commit = project.commit({"a.py": CHARGE})
    with project.follower() as follower:
        assert follower.base_commit(project.peer("a.py::charge", commit=commit[:8])) == commit


def test_an_unqualified_name_means_what_it_meant_then(project):
    project.commit({"a.py": in_class("Till", CHARGE)})
    origin = project.peer("a.py::charge")
    project.commit({"a.py": in_class("Till", CHARGE) + REPORT.replace("report", "charge")})
    location = project.locate(origin)
    assert (location.state, location.place, location.drifted) == (
        State.LIVE,
        place("a.py::Till.charge"),
        False,
    )


def test_an_unqualified_name_with_two_meanings_is_ambiguous(project):
    project.commit({"a.py": in_class("Till", CHARGE) + in_class("Web", CHARGE)})
    location = project.locate(project.peer("a.py::charge"))
    assert location.state == State.AMBIGUOUS
    assert location.candidates == (place("a.py::Till.charge"), place("a.py::Web.charge"))


@pytest.mark.parametrize(
    ("name", "where"),
    [("refund", "live b.py::Till.refund"), ("charge", "ambiguous charge"), ("nothing", "orphaned nothing")],
)
def test_a_bare_name(project, name, where):
    project.commit({"a.py": CHARGE, "b.py": in_class("Till", CHARGE, REFUND)})
    assert project.where(project.peer(f"::{name}")) == where


@pytest.mark.parametrize(
    "anchor", ["a.py::never", "never.py::charge", "never.py", "../a.py::charge", "/a\0.py"]
)
def test_what_never_existed_is_orphaned(project, anchor):
    project.commit({"a.py": CHARGE})
    origin = project.peer(anchor)
    project.commit()
    assert project.where(origin) == f"orphaned {anchor}"


def test_a_path_that_was_rewritten_after_a_move(project):
    project.commit({"a.py": CHARGE + REFUND})
    origin = project.peer("b.py::charge")
    project.commit()
    project.commit({"a.py": None, "b.py": EDITED + REFUND})
    location = project.locate(origin)
    assert (location.state, location.drifted) == (State.LIVE, True)

    project.commit({"b.py": None, "c.py": EDITED + REFUND})
    assert project.where(origin) == "moved c.py::charge"


def test_a_file_may_really_be_a_directory(project):
    project.commit({"old/a.py": CHARGE})
    origin = project.peer("old")
    assert project.where(origin) == "live old"
    project.commit({"old/a.py": None, "new/a.py": CHARGE})
    assert project.where(origin) == "moved new"


def test_in_a_shallow_clone_drift_is_unknown(project):
    project.commit({"a.py": CHARGE})
    origin = project.peer("a.py::charge")
    location = project.arrive("shallow", {"a.py": EDITED}).locate(origin)
    assert (location.state, location.drifted) == (State.LIVE, None)


@pytest.mark.parametrize(
    ("after", "pinned", "where"),
    [
        (REPORT, "a.py::report", "moved a.py::report"),
        (REPORT, "a.py::absent", "orphaned a.py::charge"),
        (REPORT + BILL, "a.py::report", "moved a.py::bill"),
    ],
)
def test_a_pinned_place_is_the_last_resort(project, after, pinned, where):
    project.commit({"a.py": CHARGE})
    origin = project.peer("a.py::charge", pinned=place(pinned))
    project.commit({"a.py": after})
    assert project.where(origin) == where


def test_many_records_share_their_git_processes(project, monkeypatch):
    origins = []
    for number in range(6):
        project.commit({f"{number}.py": CHARGE})
        origins += [project.peer(f"{number}.py::charge"), project.peer(f"{number}.py::charge", commit="")]
    project.commit()
    started, start = [], subprocess.Popen

    with project.follower() as follower:
        monkeypatch.setattr(
            subprocess, "Popen", lambda *args, **kw: started.append(args) or start(*args, **kw)
        )
        assert {location.drifted for location in follower.locate(origins)} == {False}
    assert len(started) == 2


@pytest.mark.parametrize(
    ("pack", "line"),
    [("shards/0a.shard", '{"type":"decision","id":"R1","body":{}}\n'), ("archive/1.jsonl", '{"id": "R1"}\n')],
)
def test_a_packed_record_follows_from_the_commit_that_first_packed_it(project, pack, line):
    other = line.replace("R1", "R0")
    project.commit({"a.py": REFUND, f".store/{pack}": other, ".gitattributes": ".store/** -diff\n"})
    packed = project.commit({"a.py": CHARGE, f".store/{pack}": other + line})
    project.commit({"a.py": BILL, f".store/{pack}": other + line.replace("}\n", ',"status":"accepted"}\n')})
    origin = project.peer("a.py::charge", commit="", record_file=".store/decisions/R1.json")
    assert project.where(origin) == "moved a.py::bill"
    with project.follower() as follower:
        assert follower.base_commit(origin) == packed


@pytest.mark.parametrize("anchor", ["a.py", "a.py::charge"])
@pytest.mark.parametrize(("added", "sure"), [("", 1.0), ("    log(receipt)\n", 0.99)])
def test_only_identical_code_is_beyond_doubt(project, anchor, added, sure):
    project.commit({"a.py": REFUND + CHARGE})
    origin = project.peer(anchor)
    project.commit({"a.py": None, "pay/a.py": REFUND + CHARGE + added})
    assert [move.confidence for move in project.locate(origin).moves] == [sure]
