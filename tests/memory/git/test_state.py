import json
import os

import pytest

from memory.git.state import DIRTY_FILES_KEPT, normalise_remote, observe
from tests.support.git import GitRepo


@pytest.fixture
def repo(tmp_path):
    return GitRepo.create(tmp_path / "repo")


def test_it_reports_the_checkout(repo):
    commit = repo.commit({"a.txt": "one\ntwo\n", "b.bin": b"\0", "store/old": ""}, "Add things")
    repo.git("remote", "add", "origin", "https://me:secret@example.com/Team/App.git")
    repo.write({"a.txt": "one\n2\n3\n", "b.bin": b"\0\1", "new/c d.txt": "", "store/old": "x\n"})

    assert observe(repo.root, "store") == {
        "branch": "main",
        "commit": commit,
        "subject": "Add things",
        "worktree": "",
        "remote": "example.com/team/app",
        "dirty_count": 3,
        "dirty_files": ["a.txt", "b.bin", "new/c d.txt"],
        "diffstat": {"insertions": 2, "deletions": 1},
    }


def test_a_root_below_the_top_sees_only_its_own_files(repo):
    repo.commit({"app/a.txt": "", "b.txt": ""})
    repo.write({"app/a.txt": "x\n", "b.txt": "x\n", "app/store/new": ""})
    state = observe(repo.root / "app", "store")
    assert (state["dirty_files"], state["diffstat"]["insertions"]) == (["a.txt"], 1)


def test_dirty_files_are_capped_counted_and_valid_text(repo):
    repo.write({os.fsdecode(b"\xff%d" % n): "" for n in range(DIRTY_FILES_KEPT + 5)})
    state = observe(repo.root)
    assert (state["commit"], state["dirty_count"]) == ("", DIRTY_FILES_KEPT + 5)
    assert len(json.loads(json.dumps(state, ensure_ascii=False).encode())["dirty_files"]) == DIRTY_FILES_KEPT


def test_a_detached_worktree_is_named_without_its_path(repo, tmp_path):
    repo.commit(message=f"Merge branch 'x' of {tmp_path}/other and https://me:secret@example.com/a/b")
    repo.git("remote", "add", "origin", str(tmp_path / "other"))
    repo.git("worktree", "add", "-q", "--detach", str(tmp_path / "linked"))
    state = observe(tmp_path / "linked")
    assert (state["branch"], state["worktree"], state["remote"]) == ("", "linked", "")
    assert state["subject"] == "Merge branch 'x' of [path] and https://example.com/a/b"


def test_unreadable_is_not_clean(repo):
    commit = repo.commit({"a.txt": ""})
    repo.write({".git/index": "junk"})
    state = observe(repo.root)
    assert (state["unreadable"], state["commit"]) == (True, commit)
    assert "dirty_count" not in state


def test_a_missing_git_is_unreadable(repo, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert observe(repo.root)["unreadable"]


def test_outside_git_nothing_is_observed(tmp_path):
    assert observe(tmp_path) == {}


@pytest.mark.parametrize(
    "url",
    [
        "git@Example.com:Team/App.git",
        "example.com:team/app",
        "ssh://git@example.com:2222/team/app.git/",
        "https://example.com/team/app?token=secret",
        "https://me:p@ss/word@example.com/team/app",
    ],
)
def test_every_spelling_of_a_remote_is_the_same(url):
    assert normalise_remote(url) == "example.com/team/app"


@pytest.mark.parametrize("url", ["", "/srv/app.git", "../a:b", "file:///srv/app", "C:\\app", "ext::tool x"])
def test_a_local_remote_is_left_out(url):
    assert normalise_remote(url) == ""
