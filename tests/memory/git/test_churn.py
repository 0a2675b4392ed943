import pytest

from memory.git import churn as module
from memory.git.churn import churn
from memory.git.runner import GitTimeout
from tests.support.git import GitRepo

BODY = "".join(f"line {number}\n" for number in range(20))


@pytest.fixture
def repo(tmp_path):
    repo = GitRepo.create(tmp_path / "repo")
    for number in range(3):
        repo.commit({"old.py": f"{BODY}{number}\n", "odd\nname": "x"})
    return repo


def counted(repo, **options):
    return churn(repo.root, repo.git("rev-parse", "HEAD"), **options)


def test_a_renamed_file_keeps_its_changes_and_a_new_one_of_its_old_name_does_not_get_them(repo):
    repo.commit({"old.py": None, "new.py": f"{BODY}2\n"})
    repo.commit({"old.py": "fresh\n"})
    repo.commit({"store/record.json": "{}"})
    found = counted(repo, exclude="store")
    assert (found.changes, found.commits, found.cut) == ({"new.py": 4, "old.py": 1, "odd\nname": 1}, 5, "")


def test_the_edge_of_a_shallow_clone_is_not_taken_for_a_change(repo, tmp_path):
    found = counted(repo.clone(tmp_path / "shallow", "--depth=2"))
    assert (found.changes, found.commits, found.cut) == ({"old.py": 1}, 1, "shallow")


def test_a_history_that_is_too_long_or_too_slow_says_so(repo, monkeypatch):
    monkeypatch.setattr(module, "MOST_COMMITS", 2)
    assert (counted(repo).changes, counted(repo).cut) == ({"old.py": 2}, "many")
    real = module.run

    def stopping_short(*arguments, **options):
        output = real(*arguments, **options)
        if "timeout" in options:
            raise GitTimeout("Late.", output[:-3])
        return output

    monkeypatch.setattr(module, "run", stopping_short)
    assert (counted(repo).changes, counted(repo).cut) == ({"old.py": 2}, "slow")
