"""The checks for when the graph cannot keep itself fresh."""

import hashlib
import json
import shlex
import sys

import pytest

from integrity import notices
from memory.actions import upkeep
from memory.graph import grammars, syntax
from memory.graph.grammars import GrammarUnavailable
from tests.support import checking
from tests.support.checkout import Checkout

GRAPH, KOTLIN = "graphify-out/graph.json", "app/Till.kt"
STALE, MISSING, BORROWED = "graph-stale", "graph-missing", "graph-borrowed"


def graph_at(commit):
    node = {"id": "open", "label": "open()", "source_file": KOTLIN, "source_location": "L1"}
    return json.dumps({"nodes": [node], "links": [], "built_at_commit": commit})


@pytest.fixture
def graphed(shop, tmp_path, monkeypatch):
    """A project with Graphify's file, and a stand-in for the command that builds it."""
    shop.write({GRAPH: graph_at(shop.commit({KOTLIN: "fun open() {}\n", ".gitignore": "graphify-out/\n"}))})
    program = tmp_path / "graphify" / "graphify"
    program.parent.mkdir()
    program.write_text(f'#!/bin/sh\nprintf {shlex.quote(graph_at("%s"))} "$(git rev-parse HEAD)" > {GRAPH}\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent), prepend=":")
    return shop


@pytest.fixture
def linked(graphed, tmp_path):
    graphed.git("worktree", "add", "-q", str(tmp_path / "linked"))
    return Checkout(tmp_path / "linked")


@pytest.fixture
def broken_grammar(monkeypatch):
    """Call it to break the grammar of Ruby, and with False to mend it."""

    def switch(is_broken=True):
        grammars.load.cache_clear()
        syntax._grammar.cache_clear()
        if is_broken:
            monkeypatch.setitem(sys.modules, "tree_sitter_ruby", None)
        else:
            monkeypatch.undo()

    return switch


@pytest.mark.parametrize(
    "change", [{KOTLIN: "fun shut() {}\n"}, {"New.kt": ""}, {KOTLIN: None}, {"a.py": ""}]
)
def test_graphifys_file_is_stale_once_a_commit_changes_code_until_it_is_rebuilt(graphed, change):
    assert checking.outcome(graphed, STALE) == "clean"
    graphed.commit(change)

    found = checking.problem(graphed, STALE)

    assert f"1 commit ago, and is out of date for 1 file, such as {next(iter(change))}" in found.message
    assert [(each.code, each.path) for each in found.findings()] == [(STALE, str(graphed.root / GRAPH))]
    checking.assert_fix_clears(graphed, STALE)


def test_commits_that_change_no_code_and_an_older_head_leave_it_fresh(graphed):
    graphed.decide("Open once", f"{KOTLIN}::open")
    graphed.commit({"notes.txt": "", "README.md": ""})
    assert checking.outcome(graphed, STALE) == "clean"
    graphed.git("switch", "-q", "--detach", "HEAD~2")
    assert checking.outcome(graphed, STALE) == "clean"


def test_code_that_graphify_has_seen_or_skipped_leaves_it_fresh(graphed):
    graphed.commit({KOTLIN: "fun open() { ring() }\n", "Skipped.kt": ""})
    checking.backdate(graphed.root / "Skipped.kt", hours=1)
    seen = {"ast_hash": hashlib.md5((graphed.root / KOTLIN).read_bytes()).hexdigest()}
    graphed.write({"graphify-out/manifest.json": json.dumps({KOTLIN: seen})})
    assert checking.outcome(graphed, STALE) == "clean"

    graphed.commit({KOTLIN: "fun shut() {}\n"})
    assert checking.outcome(graphed, STALE) == "found"


@pytest.mark.parametrize("commit", ["", "f" * 40, "--all"])
def test_a_file_that_cannot_be_compared_with_head_is_not_judged(graphed, commit):
    graphed.write({GRAPH: graph_at(commit)})

    assert checking.outcome(graphed, STALE) == "not-run"


def test_outside_git_it_is_not_judged(db, tmp_path):
    checkout = checking.without_git(tmp_path)
    checkout.write({GRAPH: graph_at("f" * 40)})

    assert checking.outcome(checkout, STALE) == checking.outcome(checkout, BORROWED) == "not-run"


def test_an_unreadable_file_is_advisory_until_it_is_rebuilt(graphed):
    graphed.write({GRAPH: "{"})

    found = checking.problem(graphed, MISSING)

    assert "not valid JSON" in found.message and not found.earns_notice and list(found.findings()) == []
    checking.assert_fix_clears(graphed, MISSING)


@pytest.mark.parametrize(("named", "outcome"), [(GRAPH, "clean"), ("elsewhere/graph.json", "found")])
def test_an_absent_file_is_missing_only_if_someone_chose_its_place(shop, monkeypatch, named, outcome):
    monkeypatch.setenv("SIDEGRAPH_GRAPH", named)

    assert checking.outcome(shop, MISSING) == outcome


def test_a_linked_worktree_borrows_the_main_checkouts_file_until_it_has_its_own(graphed, linked):
    assert linked.places(linked.decide("Open once", f"{KOTLIN}::open")) == [f"live {KOTLIN}::open"]
    assert not checking.problem(linked, BORROWED).earns_notice
    assert checking.outcome(graphed, BORROWED) == "clean"

    linked.write({GRAPH: graph_at(linked.commit())})
    assert checking.outcome(linked, BORROWED) == "clean"


def test_a_borrowed_file_is_judged_and_rebuilt_in_the_main_checkout(graphed, linked):
    linked.commit({"Branch.kt": ""})
    assert checking.outcome(linked, STALE) == "clean"
    graphed.commit({"Main.kt": ""})

    checking.assert_fix_clears(linked, STALE)
    assert not (linked.root / GRAPH).exists()


def test_a_worktree_of_a_bare_repository_has_nothing_to_borrow(graphed):
    bare = graphed.clone(graphed.root / "bare.git", "--bare")
    bare.git("worktree", "add", "-q", str(graphed.root.parent / "linked"), "main")

    assert checking.outcome(Checkout(graphed.root.parent / "linked"), BORROWED) == "clean"


def test_a_grammar_that_does_not_load_matters_only_where_its_language_is_used(shop, broken_grammar):
    broken_grammar()
    assert checking.outcome(shop, MISSING) == "clean"
    shop.write({"till.rb": "def open; end\n"})

    found = checking.problem(shop, MISSING)

    assert (
        "ruby" in found.message and "--force-reinstall tree-sitter-ruby" in found.fix and found.earns_notice
    )
    broken_grammar(False)
    assert checking.outcome(shop, MISSING) == "clean"


def test_a_failed_refresh_is_remembered_until_one_succeeds(shop, broken_grammar):
    shop.write({"till.rb": "def open; end\n"})
    broken_grammar()
    with pytest.raises(GrammarUnavailable) as failure:
        upkeep.refresh(shop.repository)
    broken_grammar(False)

    (line,) = notices.for_unreadable(shop.root, shop.store, failure.value).lines

    assert f"[{MISSING}]" in line and "grammar for ruby" in checking.problem(shop, STALE).message
    checking.assert_fix_clears(shop, STALE)
