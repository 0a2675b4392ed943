import os

import pytest

from memory.git.files import list_files, user_name
from tests.support.git import GitRepo


@pytest.fixture
def repo(tmp_path):
    return GitRepo.create(tmp_path / "repo")


def test_it_lists_tracked_and_untracked_but_not_ignored_or_excluded(repo):
    repo.commit({".gitignore": "*.log\n", "a.py": "", "st*re/old.json": "", "store/kept.py": ""})
    repo.write({"new/b.py": "", "x.log": "", "st*re/new.json": ""})
    assert list_files(repo.root, "st*re") == [".gitignore", "a.py", "new/b.py", "store/kept.py"]


def test_paths_are_relative_to_a_root_below_the_top(repo):
    repo.commit({"outside.py": "", "app/a.py": "", "app/.store/old.json": ""})
    repo.write({"app/b.py": "", "app/.store/new.json": ""})
    assert list_files(repo.root / "app", ".store") == ["a.py", "b.py"]


def test_odd_names_survive(repo):
    names = ["a b.py", "line\nbreak.py", "tab\there.py", os.fsdecode(b"caf\xe9.py"), "é.py"]
    repo.commit(dict.fromkeys(names, ""))
    assert list_files(repo.root) == sorted(names)


def test_other_repositories_inside_are_left_out(repo):
    GitRepo.create(repo.root / "tracked").commit({"a.py": ""})
    repo.commit({"own.py": ""})
    GitRepo.create(repo.root / "untracked").commit({"b.py": ""})
    assert list_files(repo.root) == ["own.py"]


def test_without_git_it_walks_the_folder(tmp_path):
    skipped = [".cache/x.py", "node_modules/x.js", "store/x.json", "env/pyvenv.cfg"]
    GitRepo(tmp_path).write(dict.fromkeys(["src/a.py", ".flake8", *skipped], ""))
    (tmp_path / "src/loop").symlink_to(tmp_path)
    assert list_files(tmp_path, "store") == [".flake8", "src/a.py"]


def test_it_walks_when_git_refuses(repo):
    repo.commit({"a.py": ""})
    repo.write({".git/index": "junk"})
    assert list_files(repo.root) == ["a.py"]


def test_it_walks_a_project_that_an_outer_repository_ignores(repo):
    repo.commit({".gitignore": "scratch/\n", "scratch/a.py": ""})
    assert list_files(repo.root / "scratch") == ["a.py"]


def test_the_user_is_whoever_git_says(repo, monkeypatch):
    assert user_name(repo.root) == "Tester"
    repo.git("config", "user.name", "Renamed")
    monkeypatch.setenv("PATH", "")
    assert user_name(repo.root) == ""
