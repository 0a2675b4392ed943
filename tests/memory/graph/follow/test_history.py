"""What becomes of following when history is long, rewritten, missing or not yet made."""

import shutil
from dataclasses import replace

import pytest

from memory.graph.cache import MemoryCache
from memory.graph.places import State
from tests.support.following import CHARGE, REFUND, REPORT, Project, place

BILL = CHARGE.replace("charge", "bill")
GONE = "1" * 40


def rewrite_in_small_steps(project):
    """Rename `charge` with its code intact, between edits that leave nothing of it."""
    text = CHARGE
    for old, new in [
        ("vault.tokenise", "safe.seal"),
        ("card", "wallet"),
        ("receipt", "slip"),
        ("charge", "bill"),
    ]:
        text = text.replace(old, new)
        renamed = project.commit({"a.py": text})
    for old, new in [("amount", "cents"), ("gateway.send", "psp.post"), ("ledger.append", "book.add")]:
        text = text.replace(old, new)
        project.commit({"a.py": text})
    return renamed


def test_small_steps_follow_what_one_large_step_could_not(project):
    project.commit({"a.py": CHARGE})
    origin = project.capture("a.py::charge")
    renamed = rewrite_in_small_steps(project)

    location = project.locate(origin)
    assert (location.place, location.drifted, location.volatile) == (place("a.py::bill"), True, False)
    assert [move.commit for move in location.moves] == [renamed]


def test_it_takes_the_small_steps_of_a_merged_branch(project):
    project.commit({"a.py": CHARGE})
    project.git("branch", "side")
    project.commit({"b.py": REFUND})
    origin = project.capture("a.py::charge")
    project.commit()
    project.git("checkout", "-q", "side")
    renamed = rewrite_in_small_steps(project)
    project.git("checkout", "-q", "main")
    project.git("merge", "-q", "--no-edit", "side")

    assert [(move.destination.name, move.commit) for move in project.locate(origin).moves] == [
        ("bill", renamed)
    ]


def test_a_chain_ends_in_the_working_tree(project):
    project.commit({"a.py": CHARGE + REFUND})
    origin = project.capture("a.py::charge")
    first = project.commit({"a.py": BILL + REFUND})
    second = project.commit({"a.py": REFUND, "b.py": BILL})
    project.write({"b.py": None, "pay/c.py": BILL})
    status = project.status()

    location = project.locate(origin)
    steps = [(str(move.destination), move.commit) for move in location.moves]
    assert steps == [("a.py::bill", first), ("b.py::bill", second), ("pay/c.py::bill", "")]
    assert location.volatile
    assert project.status() == status


def test_code_that_went_and_came_back_is_live(project):
    project.commit({"a.py": CHARGE})
    origin = project.capture("a.py::charge")
    project.commit({"a.py": BILL})
    project.commit({"a.py": CHARGE + REFUND})
    assert project.where(origin) == "live a.py::charge"


@pytest.mark.parametrize("arrival", ["committed", "uncommitted"])
@pytest.mark.parametrize(("path", "state"), [("a.py", "live"), ("b.py", "moved")])
def test_an_orphan_returns_with_its_code(project, arrival, path, state):
    project.commit({"a.py": CHARGE + REFUND})
    origin = project.capture("a.py::charge")
    project.commit({"a.py": REFUND})
    assert project.locate(origin).state == State.ORPHANED
    assert project.arrive(arrival, {path: CHARGE + REPORT}).where(origin) == f"{state} {path}::charge"


def test_an_orphan_is_kept_where_its_file_went(project):
    project.commit({"a.py": CHARGE + REFUND + REPORT})
    origin = project.capture("a.py::charge")
    project.commit({"a.py": REFUND + REPORT})
    project.commit({"a.py": None, "b.py": REFUND + REPORT})
    assert project.where(origin) == "orphaned b.py::charge"


def test_a_near_miss_is_offered_and_not_taken(project):
    project.commit({"a.py": CHARGE + REFUND})
    origin = project.capture("a.py::charge")
    project.commit(
        {
            "a.py": REFUND,
            "b.py": BILL.replace("ledger", "book")
            .replace("vault", "safe")
            .replace("card", "plan")
            .replace("gateway", "bank"),
        }
    )
    location = project.locate(origin)
    assert (location.state, location.candidates) == (State.ORPHANED, (place("b.py::bill"),))


def test_the_survivor_of_a_tie_has_not_won_it(project):
    project.commit({"a.py": CHARGE + REFUND})
    origin = project.capture("a.py::charge")
    project.commit({"a.py": REFUND, "b.py": CHARGE, "c.py": CHARGE})
    project.write({"c.py": None})
    location = project.locate(origin)
    assert (location.state, location.candidates) == (State.ORPHANED, (place("b.py::charge"),))


def test_after_a_rebase_the_records_own_commit_stands_in(project):
    project.commit({"a.py": CHARGE})
    origin = replace(project.capture("a.py::charge"), commit=GONE)
    recorded = project.commit()
    rewrite_in_small_steps(project)

    with project.follower() as follower:
        assert follower.locate([origin])[0].place == place("a.py::bill")
        assert follower.base_commit(origin) == recorded


def test_a_records_commit_is_not_believed_against_the_fingerprint(project):
    project.commit({"a.py": CHARGE})
    origin = replace(project.capture("a.py::charge"), commit=GONE)
    project.commit({"a.py": REPORT.replace("report", "charge"), "b.py": CHARGE})
    project.commit({"a.py": REPORT})
    assert project.where(origin) == "moved b.py::charge"


@pytest.mark.parametrize("between", [False, True], ids=["never committed so", "committed afterwards"])
def test_code_that_was_uncommitted_at_capture(project, how, between):
    project.commit({"a.py": REFUND})
    project.write({"a.py": REFUND + CHARGE})
    origin = project.capture("a.py::charge")
    if between:
        project.commit()
    assert project.arrive(how, {"a.py": REFUND + BILL}).where(origin) == "moved a.py::bill"


def test_before_the_first_commit(project):
    project.write({"a.py": CHARGE})
    origin = project.capture("a.py::charge")
    project.write({"a.py": BILL})
    assert project.where(origin) == "moved a.py::bill"


def test_an_older_checkout_gives_that_commits_answer(project):
    empty = project.commit({"b.py": REFUND})
    first = project.commit({"a.py": CHARGE})
    rewrite_in_small_steps(project)
    origin = project.capture("a.py::bill")

    project.git("checkout", "-q", first)
    assert project.where(origin) == "moved a.py::charge"
    project.git("checkout", "-q", empty)
    assert project.locate(origin).state == State.ORPHANED


def test_deepening_a_shallow_clone_is_not_hidden_by_the_cache(project, tmp_path):
    project.commit({"a.py": CHARGE})
    origin = project.capture("a.py::charge")
    rewrite_in_small_steps(project)
    clone = project.clone(tmp_path / "clone", "--depth=1")

    assert clone.locate(origin).state == State.ORPHANED
    clone.git("fetch", "-q", "--unshallow")
    assert clone.where(origin) == "moved a.py::bill"


def test_a_partial_clone_goes_by_the_fingerprint(project, tmp_path):
    project.commit({"a.py": CHARGE})
    origin = project.capture("a.py::charge")
    project.commit({"a.py": None, "b.py": BILL + REFUND})
    project.git("config", "uploadpack.allowFilter", "true")
    assert project.clone(tmp_path / "clone", "--filter=blob:none").where(origin) == "moved b.py::bill"


def test_a_missing_git_program_goes_by_the_fingerprint(project, monkeypatch):
    project.commit({"a.py": CHARGE})
    origin = project.capture("a.py::charge")
    project.commit({"a.py": BILL})
    monkeypatch.setenv("PATH", "")
    assert project.where(origin) == "moved a.py::bill"


def test_a_project_below_the_top_of_its_repository(project):
    project.commit({"app/a.py": CHARGE, "other/a.py": REFUND})
    app = Project(project.root / "app")
    origin = app.peer("a.py::charge", commit="")
    project.commit()
    project.commit({"app/a.py": None, "app/odd\nname *.py": CHARGE, "other/b.py": CHARGE})
    assert app.where(origin) == "moved odd\nname *.py::charge"


def test_an_unchanged_file_needs_neither_git_nor_a_parse(project, monkeypatch):
    project.commit({"a.py": CHARGE})
    origin = project.capture("a.py::charge")
    project.cache = MemoryCache()
    follower = project.follower()
    monkeypatch.setattr("subprocess.Popen", None)
    monkeypatch.setattr("memory.graph.parses.Parses.outlines", None)
    monkeypatch.setattr("memory.graph.parses.Parses.fingerprints", None)
    assert follower.locate([origin])[0].drifted is False


def test_a_damaged_cache_changes_no_answer(project):
    project.commit({"a.py": CHARGE})
    origin = project.capture("a.py::charge")
    project.commit({"a.py": BILL})
    before = project.locate(origin)
    assert max(map(len, project.cache.entries)) <= 100
    project.cache.entries = dict.fromkeys(project.cache.entries, "junk")
    assert project.locate(origin) == before


def test_without_history_unknown_lookalikes_forbid_a_guess(project):
    project.commit({"a.py": CHARGE + REFUND, "b.py": CHARGE})
    origin = replace(project.capture("a.py::charge"), lookalikes=None)
    project.write({"a.py": REFUND})
    shutil.rmtree(project.root / ".git")
    assert project.locate(origin).state == State.ORPHANED


@pytest.mark.parametrize("arrival", ["committed", "uncommitted"])
@pytest.mark.parametrize(
    ("copied", "where"),
    [(CHARGE + REFUND, "moved b.py::charge"), (CHARGE, "orphaned a.py::charge")],
    ids=["with its siblings", "alone"],
)
def test_code_that_is_copied_first_and_deleted_later(project, arrival, copied, where):
    project.commit({"a.py": CHARGE + REFUND + REPORT})
    origin = project.capture("a.py::charge")
    project.commit({"b.py": copied})
    assert project.where(origin) == "live a.py::charge"
    assert project.arrive(arrival, {"a.py": REPORT}).where(origin) == where


def test_code_that_is_back_under_its_name_stays_with_its_moved_file(project):
    project.commit({"a.py": CHARGE + REFUND + REPORT})
    origin = project.capture("a.py::charge")
    project.commit({"a.py": REFUND + REPORT})
    project.commit({"a.py": CHARGE.replace("ledger", "book").replace("card", "plan") + REFUND + REPORT})
    project.git("mv", "a.py", "b.py")
    project.commit()
    assert project.where(origin) == "moved b.py::charge"
