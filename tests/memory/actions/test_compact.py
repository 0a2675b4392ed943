import hashlib
import json
import os
import subprocess
from datetime import timedelta
from pathlib import Path

import pytest

from memory.actions.compact import Refused, compact
from memory.errors import InvalidInput
from memory.store import times
from tests.support import mirror
from tests.support.checkout import CHARGE, Checkout

FORMAT_2 = "sidegraph-store 2.0.0\nrequires-sidegraph >= 0.17.0\nshards 16\n"


@pytest.fixture
def sharded(shop):
    shop.commit({".sidegraph/format": FORMAT_2})
    return shop


@pytest.fixture
def days_pass(monkeypatch):
    now = times.now
    return lambda days: monkeypatch.setattr(times, "now", lambda: now() + timedelta(days=days))


def closed(shop, title="Old"):
    uid = shop.decide(title, CHARGE)
    shop.supersede(uid, f"After {title}")
    return uid


def memory_of(shop):
    return {table: rows for table, rows in mirror.dump(shop.repository).items() if table != "PackedCopy"}


def kept(shop, **options):
    return {Path(path).stem: reason for path, reason in compact(shop.repository, **options).kept.items()}


def test_closed_decisions_and_domains_move_into_one_segment_and_the_memory_is_the_same(shop):
    superseded, rejected, proposed = closed(shop, "Old ≤ \u2028"), shop.propose("No"), shop.propose("Maybe")
    shop.edit(rejected, team={"of": "ours"})
    shop.reject(rejected)
    domain = shop.tool("add_domain", slug="pay", title="Pay", summary="Paying.")["domain_id"]
    shop.reject(domain)
    fact = shop.tool("add_fact", statement="Slow.", source="A trace")["id"]
    shop.tool("supersede_fact", old_fact_id=fact, statement="Quick.", source="A trace")
    bodies = [shop.stored(uid) | {"record_type": "decision"} for uid in (superseded, rejected)]
    bodies.append(shop.stored(domain, "domains") | {"record_type": "domain"})
    shop.commit()
    before = memory_of(shop)

    assert "Packed 3 files" in shop.command("compact")

    (segment,) = shop.store.glob("archive/*")
    text = "".join(json.dumps(body, sort_keys=True, ensure_ascii=False) + "\n" for body in bodies).encode()
    assert segment.read_bytes() == text
    assert segment.name == f"{times.now():%Y-%m-%d}-1-{hashlib.sha256(text).hexdigest()[:12]}.jsonl"
    assert (
        not shop.file(superseded).exists()
        and shop.file(proposed).exists()
        and shop.file(fact, "facts").exists()
    )
    assert memory_of(shop) == before and shop.json("verify", "--against", "HEAD")["clean"]
    with shop.stays_untouched():
        assert "nothing to pack" in shop.command("compact")


def test_a_dry_run_lists_and_writes_nothing(shop):
    uid = closed(shop)

    with shop.stays_untouched():
        assert f"decisions/{uid}.json\nWould pack 1 file" in shop.command("compact", "--dry-run")


def test_older_than_goes_by_when_a_record_ended(shop, days_pass):
    uid = closed(shop)

    assert kept(shop, older_than=3) == {uid: "it ended too recently"}
    days_pass(4)
    assert kept(shop, older_than=3) == {} and not shop.file(uid).exists()
    with pytest.raises(InvalidInput):
        shop.command("compact", "--older-than", "-1")


def test_a_file_as_an_editor_saves_it_is_packed_like_a_clean_one(shop):
    uid = closed(shop)
    shop.edit(uid, consequences="Half an emoji: \ud83d")
    shop.file(uid).write_text(json.dumps(shop.stored(uid), indent=1), "utf-16", newline="\r\n")
    before = memory_of(shop)

    assert kept(shop) == {} and not shop.file(uid).exists() and memory_of(shop) == before


def test_what_someone_must_still_look_at_stays_loose(shop):
    secret, marked, odd, damaged = (closed(shop, title) for title in ("Secret", "Marked", "Odd", "Damaged"))
    shop.edit(secret, note="password=hunter2000")
    shop.edit(odd, record_type="ours")
    text = shop.file(marked).read_text()
    shop.file(marked).write_text(f"<<<<<<< ours\n{text}=======\n{text}>>>>>>> theirs\n")
    shop.file(damaged).write_text("{")

    with shop.stays_untouched():
        reasons = kept(shop)

    assert "secret" in reasons[secret] and "cannot hold it" in reasons[odd]


def test_a_record_with_rival_successors_stays_loose(shop):
    uid = shop.decide("Old", CHARGE)
    shop.commit()
    shop.supersede(uid, "One")
    shop.git("add", "-A")
    shop.git("restore", "--staged", "--worktree", str(shop.file(uid)))
    shop.git("stash")
    shop.supersede(uid, "Other")
    shop.git("stash", "pop")

    assert "contested" in kept(shop)[uid]


def test_a_record_that_an_unmerged_branch_changes_stays_loose(shop):
    uid = shop.propose("Maybe", CHARGE)
    shop.commit()
    shop.git("switch", "-c", "side")
    shop.accept(uid)
    shop.commit()
    shop.git("switch", "main")
    shop.reject(uid)
    shop.commit()

    assert "not merged" in kept(shop)[uid]


def test_an_edit_that_arrives_after_archiving_is_served_and_not_removed(shop, tmp_path):
    uid = shop.propose("Maybe", CHARGE)
    shop.commit()
    teammate = shop.clone(tmp_path / "teammate")
    teammate.accept(uid)
    teammate.commit()
    shop.reject(uid)
    shop.command("compact")
    shop.commit()

    subprocess.run(["git", "pull", "--no-rebase", str(teammate.root)], cwd=shop.root, capture_output=True)
    shop.commit()

    assert "contested" in shop.state(uid) and "Maybe" in shop.mistakes(CHARGE)
    with shop.stays_untouched():
        shop.command("compact")


def test_a_pack_that_git_would_ignore_is_refused(shop):
    closed(shop)
    shop.commit({".gitignore": "archive/\n"})

    with shop.stays_untouched(), pytest.raises(Refused, match=r"line 1 of .*gitignore is `archive/`"):
        compact(shop.repository)


class Killed(BaseException):
    pass


@pytest.mark.parametrize("has_shards", [False, True])
def test_killed_at_any_step_it_loses_nothing_and_the_next_run_finishes(shop, monkeypatch, has_shards):
    uid, options = closed(shop), {"settled_days": 0} if has_shards else {}
    shop.commit({".sidegraph/format": FORMAT_2} if has_shards else {})
    before, steps = memory_of(shop), []

    def fails_after(count, call):
        def step(*arguments, **named):
            steps.append(call)
            if len(steps) > count:
                raise Killed
            return call(*arguments, **named)

        return step

    for count in range(100):
        steps.clear()
        with monkeypatch.context() as patched:
            for name in ("replace", "unlink"):
                patched.setattr(os, name, fails_after(count, getattr(os, name)))
            try:
                compact(shop.repository, **options)
                break
            except Killed:
                pass
        assert memory_of(shop) == before
        assert kept(shop, **options) == {} and not shop.file(uid).exists() and memory_of(shop) == before
        shop.git("clean", "-fdx")
        shop.git("restore", ".")
    assert count > 1


@pytest.mark.parametrize("flag", ["--any-branch", "--settled-days=0"])
def test_the_flags_for_shards_exit_2_without_them(shop, flag):
    with pytest.raises(SystemExit, match="2"):
        shop.command("compact", flag)


def test_committed_files_are_folded_into_shards_once_settled(sharded, days_pass):
    uid = sharded.decide("Never retry", CHARGE)
    sharded.commit()
    uncommitted = sharded.decide("New")
    body, before = sharded.stored(uid), memory_of(sharded)
    assert kept(sharded)[uid] == "it has not settled"

    days_pass(8)
    assert kept(sharded) == {uncommitted: "it is not committed as it stands"}

    shard = sharded.store / f"shards/{hashlib.sha256(uid.encode()).digest()[0] // 16:02x}.shard"
    line = json.dumps({"type": "decision", "id": uid, "body": body}, separators=(",", ":"))
    assert line in shard.read_text().splitlines() and not sharded.file(uid).exists()
    assert "*.shard -text" in (sharded.store / ".gitattributes").read_text()
    assert memory_of(sharded) == before and sharded.json("verify", "--against", "HEAD")["clean"]


def test_a_later_state_replaces_a_shards_line_and_an_earlier_one_does_not(sharded):
    uid = sharded.decide("Old", CHARGE)
    earlier = sharded.file(uid).read_text()
    sharded.commit()
    compact(sharded.repository, settled_days=0)
    sharded.supersede(uid, "New")
    sharded.commit()

    assert kept(sharded, settled_days=0) == {} and not sharded.file(uid).exists()
    assert sharded.show(uid)["valid_to"]
    sharded.commit({f".sidegraph/decisions/{uid}.json": earlier})
    assert "would be lost" in kept(sharded, settled_days=0)[uid]


def test_a_damaged_shard_is_not_rewritten(sharded):
    uid = sharded.decide("Never retry")
    sharded.commit({f".sidegraph/shards/{number:02x}.shard": "{\n" for number in range(16)})

    with sharded.stays_untouched():
        assert "is damaged" in kept(sharded, settled_days=0)[uid]


def test_shards_are_written_on_the_default_branch_unless_asked(sharded):
    uid = sharded.decide("Never retry")
    sharded.commit()
    sharded.git("switch", "-c", "side")

    for options, cause in (({}, "default branch"), ({"older_than": 1}, "without shards")):
        with pytest.raises(Refused, match=cause):
            compact(sharded.repository, settled_days=0, **options)
    sharded.command("compact", "--any-branch", "--settled-days", "0")
    assert not sharded.file(uid).exists()


def test_the_peers_own_store_folds_whole_with_its_archive(db, tmp_path):
    peer = Checkout.from_fixture("peer-store-0.18", tmp_path)
    before = memory_of(peer)

    assert kept(peer, settled_days=0) == {}

    assert not [*peer.store.glob("archive/*"), *peer.store.glob("decisions/*")]
    assert memory_of(peer) == before and peer.json("verify", "--against", "HEAD")["clean"]
