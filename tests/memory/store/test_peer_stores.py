"""Stores that the peer wrote."""

import json

import pytest

from tests.support import mirror
from tests.support.checkout import RETRY, Checkout
from tests.support.store import FIXTURES


def open_fixture(tmp_path, release):
    checkout = Checkout.from_fixture(f"peer-store-{release}", tmp_path)
    checkout.expected = json.loads((FIXTURES / f"peer-store-{release}/expected.json").read_bytes())
    return checkout


@pytest.fixture(params=["0.8", "0.18"])
def peer(request, db, tmp_path):
    checkout = open_fixture(tmp_path, request.param)
    yield checkout
    mirror.assert_equals_rebuilt(checkout.repository)


@pytest.fixture
def sharded(db, tmp_path):
    checkout = open_fixture(tmp_path, "0.18")
    yield checkout
    mirror.assert_equals_rebuilt(checkout.repository)


def essentials(record):
    anchors = sorted((anchor["file_path"], anchor["name"]) for anchor in record["anchors"])
    return {name: record[name] for name in ("type", "kind", "title", "status", "supersedes")} | {
        "at": anchors
    }


def titled(peer, title):
    return next(record["id"] for record in peer.expected["records"] if record["title"] == title)


def shard_holding(peer, uid):
    start = f'{{"type":"decision","id":"{uid}"'
    for shard in peer.store.glob("shards/*.shard"):
        for line in shard.read_text().splitlines():
            if line.startswith(start):
                return shard, line
    raise AssertionError(f"no shard holds {uid}")


def test_it_opens_whole_with_no_file_changed(peer):
    with peer.stays_untouched():
        peer.command("init")
        records, domains = peer.json("list"), peer.tool("list_domains")["domains"]
        assert peer.problems() == {}

    assert {record["id"]: essentials(record) for record in records} == {
        record["id"]: essentials(record) for record in peer.expected["records"]
    }
    assert sorted((each["slug"], each["title"], each["status"]) for each in domains) == sorted(
        (each["slug"], each["title"], each["status"]) for each in peer.expected["domains"]
    )
    assert {record["trust"] for record in records} == {"unreviewed"}


def test_a_packed_record_is_superseded_by_a_loose_copy(peer):
    old = titled(peer, "Retry a charge three times")

    new = peer.supersede(old, "Never retry")

    assert peer.stored(old)["status"] == "superseded"
    assert new in peer.mistakes(RETRY)
    assert not [line for line in peer.status() if "shards/" in line or "archive/" in line or "format" in line]


def test_its_records_follow_their_code_and_pinning_tells_the_peer(peer):
    uid = titled(peer, "Retry a charge three times")
    peer.replace("shop/payments.py", "def retry(", "def with_retries(")
    peer.commit()
    assert peer.places(uid) == ["moved shop/payments.py::with_retries"]

    assert "Pinned 1 anchor" in peer.command("pin")

    descriptors = [json.loads(file.read_bytes())["descriptor"] for file in peer.store.glob("entities/*")]
    assert {"file_path": "shop/payments.py", "name": "with_retries"} in descriptors
    assert peer.places(uid) == ["moved shop/payments.py::with_retries"]
    assert "Pinned 0 anchors" in peer.command("pin")


def test_a_bad_line_of_a_shard_costs_only_its_own_record(sharded):
    uid = titled(sharded, "Retry a charge three times")
    count = len(sharded.json("list"))
    shard, line = shard_holding(sharded, uid)
    shard.write_bytes(shard.read_bytes().replace(line.encode(), line.encode()[:50] + b"\xff"))

    assert len(sharded.json("list")) == count - 1
    assert sharded.problems()[f".sidegraph/shards/{shard.name}"].startswith("line ")


def test_two_different_lines_for_one_record_are_reported_and_neither_is_served(sharded):
    uid = titled(sharded, "Retry a charge three times")
    shard, line = shard_holding(sharded, uid)
    with shard.open("a") as stream:
        stream.write(line.replace("three", "nine") + "\n")

    assert uid not in sharded.context(RETRY).partition("## Damaged")[0]
    assert "two different shard lines" in sharded.problems()[f".sidegraph/shards/{shard.name}"]


def test_a_damaged_loose_file_does_not_bring_back_the_older_packed_copy(sharded):
    uid = titled(sharded, "Retry a charge three times")
    sharded.tool("retire_record", record_id=uid)
    sharded.file(uid).write_text("{")

    assert uid not in [record["id"] for record in sharded.json("list")]


def test_packs_checked_out_with_crlf_read_the_same(peer):
    before = peer.json("list")
    for pack in (*peer.store.glob("shards/*"), *peer.store.glob("archive/*")):
        pack.write_bytes(b"\xef\xbb\xbf" + pack.read_bytes().replace(b"\n", b"\r\n"))

    assert peer.json("list") == before
