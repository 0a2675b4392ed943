import os

import pytest

from memory.git.files import list_files
from memory.git.runner import GitError, fields, read_config, run
from memory.git.state import observe
from tests.support.git import GitRepo


@pytest.fixture
def repo(tmp_path):
    repo = GitRepo.create(tmp_path / "repo")
    repo.commit({"a.txt": "one\n", "*.txt": "star\n", "--all": "dashes\n"})
    return repo


def script(path, body):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return str(path)


def test_a_failure_says_why(repo):
    with pytest.raises(GitError, match=r"git log failed: .*nowhere") as caught:
        run(repo.root, "log", revisions=["nowhere"])
    assert caught.value.status == 128


def test_a_missing_git_is_a_git_error(repo, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(GitError, match="could not be started"):
        run(repo.root, "log")


def test_a_hanging_git_is_ended(repo, tmp_path, monkeypatch):
    script(tmp_path / "bin/git", "sleep 600")
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    with pytest.raises(GitError, match="took more than"):
        run(repo.root, "log", timeout=0.05)


def test_a_revision_is_never_an_option(repo, tmp_path):
    with pytest.raises(GitError, match="Not a revision"):
        run(repo.root, "log", revisions=[f"--output={tmp_path / 'written'}"])
    assert not (tmp_path / "written").exists()


@pytest.mark.parametrize(("path", "found"), [("*.txt", ["*.txt"]), ("--all", ["--all"]), (":!a.txt", [])])
def test_a_path_is_never_an_option_or_a_pattern(repo, path, found):
    assert fields(run(repo.root, "ls-files", "-z", paths=[path])) == found


def test_the_variables_of_a_hook_do_not_redirect_it(repo, tmp_path, monkeypatch):
    other = GitRepo.create(tmp_path / "other")
    other.commit({"other.txt": ""})
    monkeypatch.setenv("GIT_DIR", str(other.root / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(other.root / ".git/index"))
    assert list_files(repo.root) == ["*.txt", "--all", "a.txt"]


def test_reading_leaves_the_index_and_its_lock_alone(repo):
    os.utime(repo.root / "a.txt", (1, 1))
    index = (repo.root / ".git/index").read_bytes()
    assert observe(repo.root)["dirty_count"] == 0
    run(repo.root, "diff")
    assert (repo.root / ".git/index").read_bytes() == index

    (repo.root / ".git/index.lock").touch()
    assert observe(repo.root)["dirty_count"] == 0
    assert (repo.root / ".git/index.lock").exists()


@pytest.mark.parametrize(
    "setting",
    ["core.fsmonitor", "filter.a=b.clean", "filter.a=b.process", "diff.x.textconv", "diff.external"],
)
def test_no_configured_program_runs(repo, tmp_path, setting):
    repo.commit({".gitattributes": "a.txt filter=a=b diff=x\n"})
    repo.git("config", setting, script(tmp_path / "program", f"touch {tmp_path}/ran"))
    repo.git("config", "filter.a=b.required", "true")
    repo.write({"a.txt": "two\n"})

    assert observe(repo.root)["dirty_files"] == ["a.txt"]
    assert b"+two" in run(repo.root, "diff")
    assert b"+one" in run(repo.root, "log", "-p")
    assert "a.txt" in list_files(repo.root)
    assert not (tmp_path / "ran").exists()


def test_no_program_of_a_submodule_runs(repo, tmp_path):
    inner = GitRepo.create(repo.root / "inner")
    inner.commit({".gitattributes": "* filter=x\n", "b.txt": "one\n"})
    repo.commit()
    inner.git("config", "filter.x.clean", script(tmp_path / "program", f"touch {tmp_path}/ran"))
    inner.write({"b.txt": "two\n"})

    assert observe(repo.root)["dirty_count"] == 0
    assert not (tmp_path / "ran").exists()


def test_a_partial_clone_fetches_nothing(repo, tmp_path):
    blob = repo.git("rev-parse", "HEAD:a.txt")
    repo.commit({"a.txt": "two\n"})
    repo.git("config", "uploadpack.allowFilter", "true")
    partial = repo.clone(tmp_path / "partial", "--filter=blob:none")
    with pytest.raises(GitError):
        run(partial.root, "cat-file", "blob", revisions=[blob])


def test_settings_are_read_again_when_any_of_their_files_changes(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "global"))
    assert "a.b" not in read_config(repo.root)
    (tmp_path / "global").write_text("[a]\nb = 1\n")
    assert read_config(repo.root)["a.b"] == "1"
    repo.git("config", "a.b", "2")
    repo.git("config", "include.path", str(tmp_path / "later"))
    assert read_config(repo.root)["a.b"] == "2"
    (tmp_path / "later").write_text("[a]\nb = 3\n")
    assert read_config(repo.root)["a.b"] == "3"
