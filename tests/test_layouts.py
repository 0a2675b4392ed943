"""The whole loop, in each way that a project and its store can lie in git."""

import os
import threading
from io import StringIO

import pytest
from django.core.management import call_command

from memory.errors import SidegraphError
from memory.git.layout import find_layout, head_commit
from tests.support.checkout import CHARGE, SHOP, Checkout, draft
from tests.support.git_hooks import COMMIT, hooked_git
from tests.support.host import Session

pytestmark = pytest.mark.usefixtures("db", "api_calls")

PAYMENTS = "shop/payments.py"


def plain(folder):
    checkout = Checkout.create(folder / "shop")
    checkout.commit(SHOP)
    return checkout


def linked_worktree(folder):
    plain(folder).git("worktree", "add", "-q", "-b", "side", str(folder / "linked"))
    return Checkout(folder / "linked")


def worktree_of_a_bare_repository(folder):
    plain(folder).clone(folder / "shop.git", "--bare").git(
        "worktree", "add", "-q", str(folder / "work"), "main"
    )
    return Checkout(folder / "work")


def submodule(folder):
    outer = Checkout.create(folder / "outer")
    outer.init()
    outer.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(plain(folder).root), "inner")
    outer.commit()
    return Checkout(outer.root / "inner").identify()


def store_linked_into_another_repository(folder):
    checkout, notes = plain(folder), Checkout.create(folder / "notes")
    notes.commit({"memory/.keep": ""})
    checkout.store.symlink_to(notes.root / "memory")
    return checkout


def store_linked_out_of_git(folder):
    checkout = plain(folder)
    (folder / "memory").mkdir()
    checkout.store.symlink_to("../memory")
    return checkout


def store_that_is_a_repository(folder):
    checkout = plain(folder)
    Checkout.create(checkout.store).commit()
    return checkout


def store_in_a_subfolder(folder):
    Checkout.create(folder / "all").commit({f"apps/pay/{path}": text for path, text in SHOP.items()})
    checkout = Checkout(folder / "all/apps/pay")
    checkout.store.mkdir()
    return checkout


def shallow_clone(folder):
    origin = plain(folder)
    origin.commit({"later.txt": ""})
    return origin.clone(folder / "shallow", "--depth=1")


def no_commits(folder):
    checkout = Checkout.create(folder / "shop")
    checkout.write(SHOP)
    return checkout


def no_git(folder):
    checkout = Checkout(folder / "shop")
    checkout.write(SHOP)
    checkout.store.mkdir()
    return checkout


LINKED_STORES = (store_linked_into_another_repository, store_linked_out_of_git)
LAYOUTS = (
    *(linked_worktree, worktree_of_a_bare_repository, submodule, *LINKED_STORES),
    *(store_that_is_a_repository, store_in_a_subfolder, shallow_clone, no_commits, no_git),
)


def problems(checkout):
    return {problem["check"] for problem in checkout.json("doctor")["problems"]}


def failure(checkout, *arguments):
    """The exit status of a command that fails, and all that it said."""
    said = StringIO()
    with pytest.raises((SystemExit, SidegraphError)) as raised:
        call_command(*arguments, "--repo", str(checkout.root), stdout=said, stderr=said)
    return getattr(raised.value, "code", 1), f"{said.getvalue()}{raised.value}"


def refreshed(checkout):
    return (find_layout(checkout.root).common_dir / "sidegraph-refresh/refresh.log").read_text()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_record_is_written_delivered_followed_and_checked(layout, tmp_path):
    checkout = layout(tmp_path)
    in_git = layout is not no_git
    assert f"Created {checkout.store}." in checkout.command("init")
    assert problems(checkout) == ({"refresh-hook-missing"} if in_git else set())
    assert ("now start a refresh" if in_git else "not in a git repository") in checkout.command(
        "init", "--hooks"
    )

    written = checkout.tool("add_decision", **draft("Never retry", CHARGE))

    commit = checkout.stored(written["id"])["provenance"]["commit"]
    assert commit == (None if layout in (no_commits, no_git) else checkout.git("rev-parse", "HEAD"))
    assert ("commit_hint" in written) == (in_git and layout not in LINKED_STORES)
    with checkout.stays_untouched():
        session = Session(checkout, cwd=str(checkout.root / "shop"))
        assert "get_task_context" in session.start() and "Never retry" in Session(checkout).read(PAYMENTS)
        assert "Never retry" in checkout.mistakes(CHARGE)
        assert problems(checkout) == set() and checkout.json("verify")["clean"]
    checkout.replace(PAYMENTS, "key=order.id, amount", "amount")
    assert problems(checkout) == {"code-drift"}


@pytest.mark.parametrize("layout", [*LINKED_STORES, store_that_is_a_repository])
def test_a_record_of_the_peer_drifts_by_the_history_of_the_project_and_not_of_the_store(layout, tmp_path):
    checkout = layout(tmp_path)
    checkout.command("init")
    uid = checkout.decide("Never retry", CHARGE)
    for event in checkout.store.glob("events/*"):
        event.unlink()
    assert checkout.state(uid) == "accepted unreviewed"
    assert checkout.json("blame", "shop/money.py")["hunks"][0]["records"][0]["id"] == uid

    checkout.replace(PAYMENTS, "key=order.id, amount", "amount")
    checkout.git("commit", "-qam", "Drop the key")

    assert checkout.state(uid) == "accepted unreviewed drifted"


@pytest.mark.parametrize("layout", [store_linked_into_another_repository, store_that_is_a_repository])
def test_hooks_go_to_the_project_and_history_is_verified_where_the_files_are(layout, tmp_path):
    checkout = layout(tmp_path)
    checkout.command("init", "--hooks")
    uid, holder = checkout.decide("Never retry"), Checkout(find_layout(checkout.store).top)
    holder.commit()
    assert (checkout.root / ".git/hooks/post-commit").exists()
    assert not (holder.root / ".git/hooks/post-commit").exists()

    checkout.edit(uid, choice="Always retry.")

    status, said = failure(checkout, "verify", "--against", "HEAD")
    assert status == 2 and "illegal-field-change" in said


def test_a_new_worktree_answers_for_its_branch_without_init_and_keeps_its_writes(shop, tmp_path):
    shop.decide("On both", CHARGE)
    shop.commit()
    shop.git("worktree", "add", "-q", "-b", "side", str(tmp_path / "linked"))
    linked = Checkout(tmp_path / "linked")
    shop.decide("On main", CHARGE)

    with shop.stays_untouched():
        linked.decide("On the side", CHARGE)

    for answer in (linked.mistakes(CHARGE), Session(linked).read(PAYMENTS)):
        assert "On both" in answer and "On the side" in answer and "On main" not in answer
    assert "On the side" not in shop.mistakes(CHARGE) + Session(shop).read(PAYMENTS)


def test_hooks_installed_in_a_worktree_refresh_a_subfolders_store_in_every_checkout(tmp_path):
    first = store_in_a_subfolder(tmp_path)
    first.command("init")
    first.commit()
    first.git("worktree", "add", "-q", str(tmp_path / "linked"))
    second = Checkout(tmp_path / "linked/apps/pay")

    second.command("init", "--hooks")
    with hooked_git(first.root) as git:
        git(*COMMIT)
        git(*COMMIT, cwd=second.root)

    for checkout in (first, second):
        assert f"Refreshing {checkout.store}\nThe code graph has 4 source files" in refreshed(first)
        assert problems(checkout) == set() and checkout.status() == []


def test_a_submodules_hooks_and_records_are_its_own(tmp_path):
    inner = submodule(tmp_path)
    outer = Checkout(inner.root.parent)
    assert "Run `sidegraph init`" in failure(inner, "list")[1]

    inner.command("init", "--hooks")
    inner.decide("Never retry", CHARGE)
    with hooked_git(inner.root) as git:
        git(*COMMIT)

    assert f"Refreshing {inner.store}\n" in refreshed(inner) and refreshed(inner).endswith("Done.\n")
    assert outer.json("list") == [] and not (outer.root / ".git/hooks/post-commit").exists()


def test_a_bare_repository_is_no_project(tmp_path):
    worktree_of_a_bare_repository(tmp_path)
    bare = Checkout(tmp_path / "shop.git")

    assert "--repo" in failure(bare, "init")[1] and not bare.store.exists()


def test_a_shallow_clone_serves_records_and_says_what_it_cannot_tell(shop, tmp_path):
    uid = shop.decide("Never retry", CHARGE)
    for event in shop.store.glob("events/*"):
        event.unlink()  # As the peer writes it, so that only history can tell whether it drifted.
    base = shop.commit()
    shop.replace(PAYMENTS, "key=order.id, amount", "amount")
    shop.commit()
    clone = shop.clone(tmp_path / "clone", "--depth=1")

    assert "Never retry" in clone.mistakes(CHARGE) and clone.show(uid)["anchors"][0]["drifted"] is None
    assert "shallow" in clone.command("doctor")
    assert "shallow" in failure(clone, "verify", "--against", base)[1]


@pytest.mark.parametrize(("layout", "cause"), [(no_commits, "commit"), (no_git, "not in a git repository")])
def test_with_no_history_what_needs_one_says_so(layout, cause, tmp_path):
    checkout = layout(tmp_path)
    checkout.command("init")
    checkout.supersede(checkout.decide("Old", CHARGE), "New")

    assert cause in failure(checkout, "verify", "--against", "HEAD")[1]
    assert cause in failure(checkout, "blame", PAYMENTS)[1]
    assert "branch-only-records" in checkout.json("doctor")["skipped"]
    assert "Packed 1 file" in checkout.command("compact")


def test_variables_inherited_from_another_repositorys_hook_change_neither_index(shop, tmp_path, monkeypatch):
    other = plain(tmp_path / "other")
    indexes = [checkout.root / ".git/index" for checkout in (shop, other)]
    os.utime(shop.root / PAYMENTS)  # So that a `git status` of the usual kind would write the index.
    before = [(index.read_bytes(), index.stat().st_mtime_ns) for index in indexes]
    monkeypatch.setenv("GIT_DIR", str(other.root / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(indexes[1]))

    shop.command("init", "--hooks")
    uid = shop.decide("Never retry", CHARGE)
    assert "Never retry" in Session(shop).start() + shop.mistakes(CHARGE) and problems(shop) == set()

    assert shop.stored(uid)["provenance"]["commit"] == head_commit(shop.root)
    assert [(index.read_bytes(), index.stat().st_mtime_ns) for index in indexes] == before
    assert (
        "sidegraph" not in other.git("config", "--list")
        and not (other.root / ".git/hooks/post-commit").exists()
    )


def test_reads_during_50_commits_make_none_of_them_fail(shop):
    shop.decide("Never retry", CHARGE)
    commits = []
    committing = threading.Thread(
        target=lambda: commits.extend(shop.commit({"count.txt": str(number)}) for number in range(50))
    )

    committing.start()
    while committing.is_alive():
        assert "Never retry" in shop.mistakes(CHARGE) and not shop.json("doctor")["violations"]

    assert len(commits) == 50


def test_gits_own_lock_stops_no_read_and_stays(shop):
    shop.decide("Never retry", CHARGE)
    shop.write({".git/index.lock": "", PAYMENTS: SHOP[PAYMENTS] + "\n"})

    assert "Never retry" in shop.mistakes(CHARGE) and "Never retry" in Session(shop).read(PAYMENTS)
    assert "store-uncommitted" not in shop.json("doctor")["skipped"]
    assert (shop.root / ".git/index.lock").exists()
