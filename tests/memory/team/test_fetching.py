import shutil

import pytest

from memory.errors import SidegraphError, StoreUnavailable
from memory.git import clones
from memory.models import Anchor, Record, Repository, TaskRun
from memory.recall import records
from memory.sync import freshness, inbound
from memory.tasks import runs
from memory.team import hosting, mirroring
from tests.support import mirror
from tests.support.checkout import CENTS, CHARGE, MONEY, SHOP, Checkout
from tests.support.git import GitRepo
from tests.support.hosted import bare_remote, titles


def is_clean(hosted):
    clone = GitRepo(hosted.repository.root)
    return not clone.status() and clone.git("rev-parse", "HEAD") == hosted.repository.commit


def test_the_mirror_follows_the_default_branch_as_a_developers_own_does(hosted):
    developer = hosted.developer
    uid = developer.decide("Round half up", CENTS)
    hosted.push()
    developer.write({"shop/money.py": None, "shop/amounts.py": MONEY})
    developer.supersede(developer.decide("Send a key", CHARGE), "Send the order's id", CHARGE)
    commit = hosted.push()

    assert (hosted.remote.state, hosted.remote.default_branch, hosted.repository.commit) == (
        "ready",
        "main",
        commit,
    )
    assert Anchor.objects.get(record=hosted.repository.key(uid)).path == "shop/amounts.py"
    assert is_clean(hosted)
    mirror.assert_equals_rebuilt(hosted.repository)


def test_a_fetch_asks_for_the_other_jobs_only_if_something_moved(hosted):
    def jobs_after_a_fetch():
        TaskRun.objects.all().delete()
        runs.request(TaskRun.Job.FETCH, hosted.repository)
        return set(TaskRun.objects.filter(state="done").values_list("job", flat=True))

    assert jobs_after_a_fetch() == {"fetch"}
    hosted.developer.decide("Send a key", CHARGE)
    hosted.developer.commit()
    hosted.developer.git("push", "-q", "origin", "main")
    assert jobs_after_a_fetch() >= {"fetch", "sync", "refresh", "scan", "snapshot"}
    assert titles(hosted.repository) == ["Send a key"]


def test_a_new_remote_says_what_it_lacks_until_it_is_ready(hosted, tmp_path):
    remote = hosting.add(str(tmp_path / "new.git"))
    assert (remote.state, records.list_records(remote.repository).count()) == ("new", 0)

    def standing():
        runs.request(TaskRun.Job.FETCH, remote.repository, quietly=True)
        remote.refresh_from_db()
        return remote.state, remote.fix

    assert standing()[0] == "not-found"
    bare, developer = bare_remote(tmp_path / "new.git"), Checkout.create(tmp_path / "new")
    assert standing() == ("empty", "Push one.")
    developer.commit(SHOP)
    developer.git("push", "-q", str(bare.root), "main:trunk")  # The remote's HEAD names main.
    state, fix = standing()
    assert (state, remote.default_branch) == ("no-store", "trunk")
    assert "sidegraph init" in fix
    developer.init()
    developer.commit()
    developer.git("push", "-q", str(bare.root), "main:trunk")
    assert standing() == ("ready", "")


def test_a_remote_that_goes_away_takes_nothing_with_it(hosted, tmp_path):
    hosted.developer.decide("Send a key", CHARGE)
    hosted.push()
    hosted.bare.root.rename(tmp_path / "away")
    with pytest.raises(SidegraphError):
        hosted.update()
    mirroring.mirror(hosted.remote)
    assert hosted.remote.is_failing
    (tmp_path / "away").rename(hosted.bare.root)
    hosted.bare.git("update-ref", "-d", "refs/heads/main")
    hosted.update()
    assert (hosted.remote.state, titles(hosted.repository)) == ("empty", ["Send a key"])


def test_a_renamed_default_branch_is_followed(hosted):
    hosted.bare.git("branch", "-m", "main", "release/-trunk")
    hosted.bare.git("update-ref", "refs/heads/HEAD", "refs/heads/release/-trunk")
    hosted.update()
    hosted.developer.decide("Send a key", CHARGE)
    hosted.push("release/-trunk")
    assert (hosted.remote.default_branch, titles(hosted.repository)) == ("release/-trunk", ["Send a key"])
    assert not hosted.repository.branches.exists()


def test_a_damaged_clone_is_repaired_or_made_again(hosted, tmp_path):
    root = hosted.repository.root_path
    git = root / ".git"
    around = GitRepo.create(tmp_path / "site")  # No repair may take this for the clone.

    def leave_locks():
        for name in ("index", "HEAD", "packed-refs", "refs/remotes/origin/main"):
            (git / f"{name}.lock").touch()

    def spoil_packs():
        for pack in git.glob("objects/pack/*.pack"):
            pack.chmod(0o600)
            pack.write_bytes(pack.read_bytes()[:40])

    harms = [
        leave_locks,
        spoil_packs,
        lambda: (git / "index").write_text("garbage"),
        lambda: (git / "HEAD").write_text(""),
        lambda: GitRepo(root).write({"shop/money.py": None, ".sidegraph/decisions/stray.json": "{"}),
        lambda: shutil.rmtree(root.parent),
    ]
    for number, harm in enumerate(harms, 1):
        harm()
        hosted.developer.decide(f"Rule {number}", CENTS)
        hosted.push()
        assert (len(titles(hosted.repository)), is_clean(hosted)) == (number, True)
    assert set(Anchor.objects.filter(repository=hosted.slug).values_list("state", "stale")) == {
        ("live", False)
    }
    assert not around.git("for-each-ref")


def test_a_lost_clone_is_noticed_though_the_remote_has_not_moved(hosted, settings, tmp_path):
    shutil.rmtree(hosted.repository.root)
    hosted.update()
    assert is_clean(hosted)
    settings.SIDEGRAPH_HOME = tmp_path / "restored"
    hosted.update()
    assert hosted.repository.root_path.is_relative_to(tmp_path / "restored")
    assert is_clean(hosted)


def test_a_sync_that_fails_leaves_the_mirror_and_the_work_tree_as_they_were(hosted, monkeypatch):
    hosted.developer.decide("Send a key", CHARGE)
    before = hosted.repository.commit
    with monkeypatch.context() as patched, pytest.raises(MemoryError):
        patched.setattr("memory.team.children.cede_to", lambda _: bytearray(2**62))
        hosted.push()
    assert (titles(hosted.repository), hosted.repository.commit, is_clean(hosted)) == ([], before, True)
    hosted.update()
    assert titles(hosted.repository) == ["Send a key"]

    hosted.developer.write({".sidegraph/format": "sidegraph-store 9.0.0\n"})
    with pytest.raises(StoreUnavailable):
        hosted.push()
    assert (hosted.remote.state, titles(hosted.repository)) == ("failed", ["Send a key"])
    assert hosted.remote.error.startswith(".sidegraph has a newer format")


def test_nothing_in_a_repository_is_run_or_followed(hosted, tmp_path, monkeypatch):
    developer, outside, ran = hosted.developer, tmp_path / "outside", tmp_path / "ran"
    uid = developer.decide("Kept elsewhere", CENTS)
    outside.mkdir()
    developer.file(uid).rename(outside / "record.json")
    (outside / "code.py").write_text("def private(): pass\n")
    developer.file(uid).symlink_to(outside / "record.json")
    (developer.root / "shop/linked.py").symlink_to(outside / "code.py")
    (developer.store / "facts").symlink_to(outside)
    developer.write({".gitattributes": "* filter=lfs ident eol=crlf\n", "id.txt": "$Id$\n"})
    developer.write({".gitmodules": f'[submodule "part"]\npath = part\nurl = {hosted.bare.root}\n'})
    (developer.root / "part").mkdir()
    developer.git("update-index", "--add", "--cacheinfo", f"160000,{hosted.repository.commit},part")
    (tmp_path / "hooks").mkdir()
    (tmp_path / "hooks/reference-transaction").write_text(f"#!/bin/sh\ntouch {ran}\n")
    (tmp_path / "hooks/reference-transaction").chmod(0o755)
    (tmp_path / "gitconfig").write_text(
        f'[filter "lfs"]\nsmudge = touch {ran}\nclean = touch {ran}\n'
        f"[core]\nhooksPath = {tmp_path / 'hooks'}\nsymlinks = true\n[submodule]\nrecurse = true\n"
    )
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    hosted.push()

    root = hosted.repository.root_path
    assert not ran.exists()
    assert not any(file.is_symlink() for file in root.rglob("*"))
    assert (root / "id.txt").read_bytes() == b"$Id$\n"
    assert not any((root / "part").iterdir())
    assert not titles(hosted.repository)
    assert not freshness.fresh(hosted.repository).named("private")
    assert [path for path, _ in inbound.damaged_files(hosted.repository)] == [f"decisions/{uid}.json"]

    developer.store.rename(outside / "store")
    developer.store.symlink_to(outside / "store")
    with pytest.raises(StoreUnavailable, match="follows no link"):
        hosted.push()
    assert is_clean(hosted)


def test_a_command_is_refused_inside_the_sites_clone(hosted):
    with pytest.raises(StoreUnavailable, match="team site's own clone"):
        Checkout(hosted.repository.root).command("list")
    assert not Repository.objects.filter(root=hosted.repository.root, is_hosted=False).exists()


def test_a_sha256_remote_is_hosted(hosted, tmp_path):
    (tmp_path / "long").mkdir()
    developer = Checkout(tmp_path / "long")
    developer.git("init", "-q", "-b", "main", "--object-format=sha256")
    developer.identify().write(SHOP)
    developer.init()
    developer.decide("Send a key", CHARGE)
    commit = developer.commit()
    remote = hosting.add(str(developer.root))
    mirroring.update(remote)
    assert clones.tips(remote.repository.root_path) == {"main": commit}
    assert not Record.objects.get(repository=remote.pk).flags
