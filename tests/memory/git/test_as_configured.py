"""git answers as a person's settings and file names make it, and we must get the same whatever they are."""

import os
import shutil
from datetime import UTC, datetime

import pytest

from memory.git import baseline, blame, clones, commits, merging, revisions, runner, settings, tracking
from memory.git.layout import head_commit
from memory.git.state import observe
from tests.support.git import GitRepo


@pytest.fixture
def repo(tmp_path):
    repo = GitRepo.create(tmp_path / "repo")
    repo.commit({"notes/a.txt": "one\n"})
    return repo


@pytest.mark.parametrize("line", ["", "=", "= 0", "= 00", "= 0k", "= Off", "= no", "= 2", "= yes"])
def test_a_switch_is_read_as_git_reads_it(repo, line):
    with (repo.root / ".git/config").open("a") as config:
        config.write(f"[sidegraph]\nprivate {line}\n")
    is_on = repo.git("config", "--type=bool", settings.PRIVATE) == "true"
    assert settings.switch(runner.read_config(repo.root), settings.PRIVATE) is is_on


def test_a_remote_is_the_address_that_it_fetches_from(repo):
    repo.git("remote", "add", "origin", "https://example.com/team/shop.git")
    repo.git("remote", "set-url", "--add", "origin", "https://mirror.example.com/backup.git")
    assert observe(repo.root)["remote"] == "example.com/team/shop"


def test_blame_skips_the_listed_commits_and_needs_no_list(repo):
    first, file = head_commit(repo.root), repo.root / "notes/a.txt"
    second = repo.commit({"notes/a.txt": "one \n"})
    repo.git("config", "blame.ignoreRevsFile", ".git-blame-ignore-revs")
    assert blame.hunks(file, None) == [(1, 1, second)]
    repo.write({".git-blame-ignore-revs": f"{second}\n"})
    assert blame.hunks(file, None) == [(1, 1, first)]


def test_a_merge_lands_its_files_however_merges_are_shown(repo):
    repo.git("switch", "-qc", "side")
    repo.commit({"b.txt": "two\n"})
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "side", "-m", "Merge")
    repo.git("config", "log.diffMerges", "dense-combined")
    assert "b.txt" in tracking.landed_after(repo.root, datetime(2000, 1, 1, tzinfo=UTC))


def test_a_trailer_is_found_whatever_kind_of_pattern_is_preferred(repo):
    base = head_commit(repo.root)
    tip = repo.commit(message=f"Publish\n\nBase: {base}")
    repo.git("config", "grep.patternType", "fixed")
    assert commits.last_trailer(repo.root, tip, "Base") == (tip, base)


def test_a_patch_has_no_colours(repo):
    repo.git("config", "color.diff", "always")
    assert "\n+one\n" in merging.patches_mentioning(repo.root, "notes", "one")


def test_our_commits_are_not_labelled_with_another_encoding(repo):
    repo.git("config", "i18n.commitEncoding", "ISO-8859-1")
    with commits.building(repo.root, commits.Identity("Site", "site@example.com")) as builder:
        made = builder.commit([], "Café")
    assert repo.git("log", "--encoding=UTF-8", "--format=%s", made) == "Café"


def test_a_file_named_like_a_revision_is_not_taken_for_one(repo):
    repo.commit({"HEAD": "A page's head.\n"})
    assert list(revisions.recent_versions(repo.root, "notes/a.txt", commits=5, limit=9)) == [b"one\n"]


def test_only_trust_is_taken_from_settings_in_the_environment(repo, monkeypatch):
    given = {
        "COUNT": "2",
        "KEY_0": "core.pager",
        "VALUE_0": "x",
        "KEY_1": "safe.directory",
        "VALUE_1": "/src",
    }
    for name, value in given.items():
        monkeypatch.setenv(f"GIT_CONFIG_{name}", value)
    listing = runner.run(repo.root, "config", "--list").decode().splitlines()
    assert "safe.directory=/src" in listing
    assert "core.pager=x" not in listing


def test_settings_are_kept_and_watched_when_git_has_its_own_system_file(repo, tmp_path, monkeypatch):
    """As the git of Apple, Homebrew and conda has."""
    own, wrapper = tmp_path / "gitconfig", tmp_path / "bin/git"
    own.write_text("[a]\nb = 1\n")
    wrapper.parent.mkdir()
    wrapper.write_text(
        f"#!/bin/sh\necho >>{tmp_path}/starts\n"
        f'GIT_CONFIG_NOSYSTEM=0 GIT_CONFIG_SYSTEM={own} exec {shutil.which("git")} "$@"\n'
    )
    wrapper.chmod(0o755)
    monkeypatch.setenv("PATH", f"{wrapper.parent}{os.pathsep}{os.environ['PATH']}")
    assert [runner.read_config(repo.root)["a.b"] for _ in range(5)] == ["1"] * 5
    assert (tmp_path / "starts").read_text() == "\n\n"
    own.write_text("[a]\nb = 2\n")
    assert runner.read_config(repo.root)["a.b"] == "2"


def test_the_commit_being_rebased_need_not_be_named_in_a_file(repo):
    """With reftable it is not, and an older git is given the same case as a packed name."""
    repo.git("switch", "-qc", "side")
    picked = repo.commit({"notes/a.txt": "two\n"})
    repo.git("switch", "-q", "main")
    repo.git("update-ref", "REBASE_HEAD", picked)
    if (loose := repo.root / ".git/REBASE_HEAD").exists():
        loose.unlink()
        (repo.root / ".git/packed-refs").write_text(f"{picked} refs/REBASE_HEAD\n")
    assert picked in baseline.last_changes(repo.root, "notes/a.txt", 5)


def test_a_sites_clone_keeps_its_refs_as_files(repo, tmp_path, monkeypatch):
    (tmp_path / "global").write_text("[init]\ndefaultRefFormat = reftable\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "global"))
    runner.run(tmp_path, "init", "usual", config={})
    if not (tmp_path / "usual/.git/reftable").exists():
        pytest.skip("This git is older than 2.47.")
    (clone := tmp_path / "clone").mkdir()
    clones.prepare(clone, str(repo.root), "sha1")
    assert runner.run(clone, "symbolic-ref", "HEAD").startswith(b"refs/heads/m")
