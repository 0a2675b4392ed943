import os

import pytest

from memory.git.history import LONG_BRANCH, Ancestry, additions, commits_touching, merge_base
from memory.git.objects import Objects
from memory.git.runner import GitError
from tests.support.git import GitRepo


@pytest.fixture
def repo(tmp_path):
    return GitRepo.create(tmp_path / "repo")


@pytest.fixture
def objects(repo):
    objects = Objects(repo.root)
    yield objects
    objects.close()


def chain(repo, parent, length):
    commits = [parent]
    for _ in range(length):
        commits.append(repo.git("commit-tree", "HEAD^{tree}", "-p", commits[-1], "-m", f"Of {length}"))
    return commits[1:]


@pytest.mark.parametrize(("length", "is_taken"), [(3, False), (LONG_BRANCH + 2, True)])
def test_a_route_takes_a_merged_branch_only_if_it_is_long(repo, length, is_taken):
    start = repo.commit()
    main, side = chain(repo, start, 1), chain(repo, start, length)
    merge = repo.git("commit-tree", "HEAD^{tree}", "-p", main[-1], "-p", side[-1], "-m", "Merge")

    assert Ancestry(repo.root, merge).route(start) == [start, *(side if is_taken else main), merge]
    assert Ancestry(repo.root, main[-1]).route(side[-1]) == []
    assert merge_base(repo.root, main[-1], side[-1]) == start


def test_it_knows_which_commit_first_added_a_file(repo):
    first = repo.commit({"store/a": "", "other": ""})
    removed = repo.commit({"store/a": None})
    last = repo.commit({"store/a": "", "store/\nb": ""})

    assert additions(repo.root, last, "store") == {first: ["store/a"], last: ["store/\nb"]}
    assert commits_touching(repo.root, first, last, ["store/a"]) == [last, removed]


def test_it_reads_and_compares_commits(repo, objects):
    odd = os.fsdecode(b"a/caf\xe9\n.txt")
    first = repo.commit({odd: "one two", "same": "", "x": "", "store/r": ""})
    second = repo.commit({odd: "three", "x": None, "x/y": "", "store/r": "1"})

    assert objects.changed(first, second, "store") == [odd, "x", "x/y"]
    assert objects.parents(second) == [first]
    assert objects.blob(objects.entry(first, odd).id, 3) == b"one"
    assert objects.blob(objects.entry(second, odd).id, 99) == b"three"


@pytest.mark.parametrize("name", ["HEAD", "--all", "1" * 40, "abcdef0", "a\nb"])
def test_only_an_id_names_a_commit(repo, objects, name):
    repo.commit()
    repo.git("branch", "abcdef0")
    assert objects.commit(name) == ""


def test_a_hanging_reader_is_ended(repo, tmp_path, monkeypatch):
    (tmp_path / "git").write_text("#!/bin/sh\nsleep 600\n")
    (tmp_path / "git").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    objects = Objects(repo.root, timeout=0.05)
    with pytest.raises(GitError, match="took more than"):
        objects.commit("1" * 40)
    objects.close()
