import pytest

from memory.git.layout import Layout, find_layout, head_commit
from tests.support.git import GitRepo


@pytest.fixture
def repo(tmp_path):
    return GitRepo.create(tmp_path / "repo")


def test_it_finds_the_top_from_a_subfolder(repo):
    repo.write({"a/b/c.txt": ""})
    assert find_layout(repo.root / "a/b") == Layout(repo.root, repo.root / ".git", repo.root / ".git")


def test_outside_git_there_is_nothing(tmp_path):
    (tmp_path / ".git").mkdir()
    assert find_layout(tmp_path) is None
    assert head_commit(tmp_path) == ""


def test_a_linked_worktree_has_its_own_head(repo):
    first = repo.commit()
    linked = repo.root.parent / "linked"
    repo.git("worktree", "add", "-q", "-b", "side", str(linked))
    second = repo.commit()

    assert find_layout(linked) == Layout(linked, repo.root / ".git/worktrees/linked", repo.root / ".git")
    assert (head_commit(linked), head_commit(repo.root)) == (first, second)


def test_a_submodule_is_its_own_checkout(repo, tmp_path):
    library = GitRepo.create(tmp_path / "library")
    commit = library.commit()
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library.root), "lib")

    assert find_layout(repo.root / "lib").common_dir == repo.root / ".git/modules/lib"
    assert head_commit(repo.root / "lib") == commit


@pytest.mark.parametrize("command", ["status", "pack-refs --all", "checkout -q --detach"])
def test_head_is_read_without_git(repo, monkeypatch, command):
    repo.commit()
    repo.git("branch", "a/main")
    commit = repo.commit()
    repo.git(*command.split())
    monkeypatch.setenv("PATH", "")
    assert head_commit(repo.root) == commit


def test_there_is_no_head_before_the_first_commit(repo):
    assert head_commit(repo.root) == ""


def test_git_is_asked_about_an_unusual_head(repo):
    commit = repo.commit()
    repo.git("update-ref", "refs/elsewhere/x", commit)
    repo.git("symbolic-ref", "HEAD", "refs/elsewhere/x")
    assert head_commit(repo.root) == commit
