"""The checks on whether git has the store: `store-uncommitted` and `store-ignored`."""

import json
import shutil
from datetime import UTC, datetime

import pytest
from ulid import ULID

from memory.actions import upkeep
from tests.support import checking
from tests.support.checking import backdate, id_from, later
from tests.support.checkout import CHARGE, SHOP, Checkout
from tests.support.git import GitRepo

UNCOMMITTED, IGNORED = "store-uncommitted", "store-ignored"


def write_entity(checkout, uid):
    checkout.write({f".sidegraph/entities/{uid}.json": json.dumps({"entity_id": uid, "canonical_name": "x"})})
    return checkout.file(uid, "entities")


def assert_waits_a_day_and_is_cleared(checkout):
    checkout.decide("Never retry a charge", CHARGE)
    with later(hours=23):
        assert checking.outcome(checkout, UNCOMMITTED) == "clean"
    with later(hours=25):
        checking.assert_fix_clears(checkout, UNCOMMITTED)


def test_it_says_how_many_files_of_what_kinds_have_waited_how_long(shop):
    shop.decide("Never retry a charge", CHARGE)
    shop.write({"unrelated.py": "", "staged.py": ""})
    shop.git("add", "staged.py")

    with later(days=3):
        found = checking.problem(shop, UNCOMMITTED)
        checking.assert_fix_clears(shop, UNCOMMITTED)

    assert "4 uncommitted files (1 bindings, 1 decisions, 1 entities, 1 events)" in found.message
    assert "3 days" in found.message and found.severity == "degraded"
    assert [(each.code, each.path) for each in found.findings()] == [(UNCOMMITTED, ".sidegraph")]
    assert shop.status() == ["A  staged.py", "?? unrelated.py"]


def test_a_new_file_is_aged_by_its_id_which_a_stash_does_not_change(shop):
    backdate(write_entity(shop, id_from(hours=1)), days=9)
    assert checking.outcome(shop, UNCOMMITTED) == "clean"
    write_entity(shop, id_from(days=5))
    shop.git("stash", "-u")
    shop.git("stash", "pop")

    assert (
        "1 uncommitted file (1 entities), the oldest for 5 days"
        in checking.problem(shop, UNCOMMITTED).message
    )


@pytest.mark.parametrize(
    "path",
    [
        f"entities/{ULID.from_datetime(datetime(2019, 1, 1, tzinfo=UTC))}.json",
        f"entities/{ULID.from_datetime(datetime(2200, 1, 1, tzinfo=UTC))}.json",
        "entities/by-hand.json",
        f"bindings/{ULID.from_datetime(datetime(2024, 1, 1, tzinfo=UTC))}.json",
    ],
    ids=["too old", "in the future", "no ULID", "bindings"],
)
def test_a_name_that_tells_no_age_leaves_it_to_the_time_of_modification(shop, path):
    shop.write({f".sidegraph/{path}": "[]"})
    assert checking.outcome(shop, UNCOMMITTED) == "clean"
    backdate(shop.store / path, days=2)
    assert checking.outcome(shop, UNCOMMITTED) == "found"


def test_a_modified_file_is_aged_by_its_time_and_a_deleted_one_by_its_folders(shop):
    file = write_entity(shop, id_from(days=90))
    shop.commit()
    file.write_text(f"{file.read_text()}\n")
    assert checking.outcome(shop, UNCOMMITTED) == "clean"
    backdate(file, days=2)
    assert checking.outcome(shop, UNCOMMITTED) == "found"

    file.unlink()
    assert checking.outcome(shop, UNCOMMITTED) == "clean"
    backdate(file.parent, days=2)
    assert checking.outcome(shop, UNCOMMITTED) == "found"


def test_an_archive_beside_deleted_records_is_a_compaction(shop):
    uid = shop.decide("Never retry a charge", CHARGE)
    shop.commit()
    shutil.rmtree(shop.file(uid).parent)
    shop.write({".sidegraph/archive/old.jsonl": ""})

    with later(days=2):
        assert "(a compaction)" in checking.problem(shop, UNCOMMITTED).message


def test_a_staged_file_counts_only_if_it_is_edited_again(shop):
    file = write_entity(shop, id_from(days=5))
    shop.git("add", "-A")
    assert checking.outcome(shop, UNCOMMITTED) == "clean"
    file.write_text(f"{file.read_text()}\n")
    assert checking.outcome(shop, UNCOMMITTED) == "found"


def test_in_the_hook_of_a_commit_of_everything_its_own_index_counts(shop, monkeypatch):
    shop.configure("# Changed.\n")
    backdate(shop.store / "config.toml", days=2)
    index = shop.root / ".git/index"
    before = index.read_bytes()
    shop.git("add", "-A")
    index.rename(shop.root / ".git/index.lock")
    index.write_bytes(before)
    assert checking.outcome(shop, UNCOMMITTED) == "found"

    monkeypatch.setenv("GIT_INDEX_FILE", ".git/index.lock")

    assert checking.outcome(shop, UNCOMMITTED) == "clean"


def test_git_is_not_asked_again_until_something_has_changed(shop, monkeypatch, tmp_path):
    write_entity(shop, id_from(days=5))
    monkeypatch.setattr("memory.system.settled", lambda stamp, seen_at: stamp)
    checking.results(shop)
    checking.wrap_git(monkeypatch, tmp_path, f'echo "$@" >> {tmp_path}/calls')

    assert checking.outcome(shop, UNCOMMITTED) == "found"
    assert " status " not in (tmp_path / "calls").read_text()
    shop.write({".gitignore": "entities/\n"})
    assert (checking.outcome(shop, UNCOMMITTED), checking.outcome(shop, IGNORED)) == ("clean", "found")


def test_they_do_not_run_when_git_is_slow(shop, monkeypatch, tmp_path):
    checking.wrap_git(monkeypatch, tmp_path, 'case "$*" in *" status "*) sleep 60;; esac')

    found = checking.results(shop, seconds=0.3)

    assert found[UNCOMMITTED].outcome == found[IGNORED].outcome == "not-run"


def test_they_do_not_run_outside_git_or_for_a_link_that_leaves_it(shop, tmp_path):
    plain = checking.without_git(tmp_path / "plain")
    shutil.rmtree(shop.store)
    shop.store.symlink_to(plain.store)

    for checkout in (plain, shop):
        found = checking.results(checkout)
        for check in (UNCOMMITTED, IGNORED, "branch-only-records"):
            assert "not in a git repository" in found[check].reason


def test_a_private_store_is_not_expected_to_be_shared(shop):
    write_entity(shop, id_from(days=5))
    shop.write({".git/info/exclude": "facts/\n"})
    shop.git("config", "sidegraph.private", "true")

    found = checking.results(shop)

    for check in (UNCOMMITTED, IGNORED, "branch-only-records"):
        assert "private" in found[check].reason


def test_in_a_repository_with_no_commits(db, tmp_path):
    checkout = Checkout.create(tmp_path / "it's new")
    checkout.write(SHOP)
    checkout.init()

    assert_waits_a_day_and_is_cleared(checkout)


def test_in_a_worktree_of_a_bare_repository(shop, tmp_path):
    bare = shop.clone(tmp_path / "bare.git", "--bare")
    bare.git("worktree", "add", "-q", str(tmp_path / "linked"), "main")

    assert_waits_a_day_and_is_cleared(Checkout(tmp_path / "linked"))


def test_in_a_subfolder(shop):
    shop.write({f"service/{path}": text for path, text in SHOP.items()})
    upkeep.initialise(shop.root, store="service/.sidegraph")
    write_entity(shop, id_from(days=5))

    assert_waits_a_day_and_is_cleared(Checkout(shop.root / "service"))


def test_a_linked_store_is_committed_in_the_repository_that_holds_its_files(shop, tmp_path):
    shared = GitRepo.create(tmp_path / "shared")
    shop.store.rename(shared.root / "store")
    shop.store.symlink_to(shared.root / "store")

    assert_waits_a_day_and_is_cleared(shop)
    assert shared.status() == []


def test_a_store_that_is_a_submodule_is_committed_in_that(shop, tmp_path):
    shop.store.rename(tmp_path / "store")
    GitRepo.create(tmp_path / "store").commit()
    shop.commit()
    shop.git(
        "-c", "protocol.file.allow=always", "submodule", "add", "-q", str(tmp_path / "store"), ".sidegraph"
    )
    GitRepo(shop.store).identify()

    assert_waits_a_day_and_is_cleared(shop)
    shop.write({".git/modules/.sidegraph/info/exclude": "facts/\n"})
    checking.assert_fix_clears(shop, IGNORED)


@pytest.mark.parametrize(
    ("file", "rule"),
    [
        (".gitignore", ".sidegraph/"),
        (".gitignore", "[0-9]*"),
        (".gitignore", "*.json"),
        (".git/info/exclude", "events/"),
        (".sidegraph/.gitignore", "facts/"),
    ],
)
def test_a_rule_that_would_keep_the_next_record_out_is_named_and_overruled(shop, file, rule):
    shop.write({file: f"# Ours\n{rule}"})

    found = checking.problem(shop, IGNORED)

    assert f"`{rule}` at {shop.root / file}:2" in found.message and found.earns_notice
    checking.assert_fix_clears(shop, IGNORED)


def test_a_single_ignored_file_is_named(shop):
    file = write_entity(shop, id_from(hours=1))
    shop.write({".gitignore": f"{file.name}\n"})

    assert f"git ignores entities/{file.name} in" in checking.problem(shop, IGNORED).message


def test_what_is_meant_to_be_ignored_or_is_tracked_anyway_is_no_problem(shop):
    litter = ("index.db", "a.tmp", "decisions/.DS_Store")
    shop.write({".gitignore": ".DS_Store\n*.toml\n*.json\n!.sidegraph/*/*.json\n"})
    shop.write({f".sidegraph/{name}": "" for name in litter})

    assert checking.outcome(shop, IGNORED) == "clean"


def test_a_project_in_an_ignored_folder_can_only_be_made_private(shop):
    shop.write({".gitignore": "scratch/\n", "scratch/a.py": ""})
    upkeep.initialise(shop.root, store="scratch/.sidegraph")
    project = Checkout(shop.root / "scratch")

    checking.carry_out(project, checking.problem(project, IGNORED).fix)

    assert "private" in checking.result(project, IGNORED).reason
