"""`verify`: the rules that a store's files keep, by themselves and between each other."""

import json
import os
import time

import pytest

from memory.errors import StoreUnavailable
from memory.store import packs
from tests.support import made_up_store
from tests.support.checkout import Checkout
from tests.support.health import run, violations

WHEN = "2026-01-01T00:00:00Z"
SIGNED = {"status": "accepted", "provenance": {"source": "human"}}
MARKERS = "<<<<<<< ours\n{}\n=======\n{}\n>>>>>>> theirs\n"
SHARDED = {"format": "sidegraph-store 2.0.0\nrequires-sidegraph >= 0.17.0\nshards 16\n"}


def decision(uid, **fields):
    text = {"title": "T", "context": "C", "choice": "X", "kind": "adr"}
    return {"id": uid, "valid_from": WHEN, **text, **SIGNED, **fields}


def fact(uid, **fields):
    return {"id": uid, "statement": "S", "source": "log", "valid_from": WHEN, **SIGNED, **fields}


def domain(uid, **fields):
    return {"domain_id": uid, "slug": uid, "title": "T", "summary": "S", **SIGNED, **fields}


def archived(body):
    return json.dumps(body | {"record_type": "decision"}) + "\n"


def sharded(body, type="decision", uid="a"):
    return json.dumps({"type": type, "id": uid, "body": body}) + "\n"


def store_with(tmp_path, files):
    checkout = Checkout.create(tmp_path / "project")
    for path, value in ({"format": "sidegraph-store 0.6.0\n"} | files).items():
        if value is not None:
            checkout.write(
                {f".sidegraph/{path}": value if isinstance(value, str | bytes) else json.dumps(value)}
            )
    return checkout


ENTITY = {"entities/e.json": {"entity_id": "e", "canonical_name": "f"}}
ENDED = decision("a", status="rejected")
CHECK = {"id": "v", "decision_id": "a", "checked_at": WHEN, "checked_commit": "c", "provenance": {}}
FAULTS = [
    ("parse-error", {"decisions/a.json": '{"id": "a", "ti'}),
    ("parse-error", {"decisions/a.json": MARKERS}),
    ("parse-error", {"decisions/a.json": decision("a", kind="hunch")}),
    ("parse-error", {"events/a.json": {"id": "a", "version": 1}}),
    ("parse-error", {".gitattributes": MARKERS}),
    ("bad-config", {"config.toml": "[review]\nrequired = 'yes'\n"}),
    ("bad-validity-window", {"decisions/a.json": decision("a", valid_to="2020-01-01T00:00:00Z")}),
    ("unsafe-record-id", {"decisions/a (1).json": decision("a")}),
    ("filename-id-mismatch", {"decisions/b.json": decision("a")}),
    ("unknown-schema-version", {"format": None, "decisions/a.json": decision("a")}),
    ("unknown-schema-version", {"format": "sidegraph-store 0.9.0\n"}),
    ("unknown-schema-version", {"format": "sidegraph-store 9.0.0\n", "decisions/a.json": "of the future"}),
    ("shards-without-format2", {"shards/00.shard": ""}),
    ("bad-archive-segment", {"archive/1.jsonl": "rubbish\n"}),
    ("bad-archive-segment", {"archive/1.jsonl": archived(decision("a"))}),
    ("bad-shard-line", SHARDED | {"shards/00.shard": sharded(decision("b"))}),
    ("duplicate-ulid", {"decisions/a.json": decision("a"), "facts/a.json": fact("a")}),
    ("duplicate-ulid", {"decisions/a.json": ENDED, "archive/1.jsonl": archived(ENDED)}),
    (
        "duplicate-ulid",
        {"archive/1.jsonl": archived(ENDED), "archive/2.jsonl": archived(ENDED | {"title": "U"})},
    ),
    (
        "duplicate-ulid",
        SHARDED | {"shards/00.shard": sharded(decision("a")), "archive/1.jsonl": archived(ENDED)},
    ),
    ("duplicate-packed-record", SHARDED | {"shards/00.shard": sharded(ENDED) + sharded(decision("a"))}),
    ("shadow-divergence", SHARDED | {"shards/00.shard": sharded(ENDED), "decisions/a.json": decision("a")}),
    (
        "binding-entry-dropped",
        SHARDED
        | ENTITY
        | {"shards/00.shard": sharded([{"entity_id": "e", "tier": 2}], "bindings"), "bindings/a.json": []},
    ),
    ("dangling-supersedes", {"decisions/a.json": decision("a", supersedes="b")}),
    ("dangling-fact-support", {"facts/a.json": fact("a", supports=["b"])}),
    ("dangling-parent", {"domains/a.json": domain("a", parent_id="b")}),
    ("dangling-binding-entity", {"bindings/a.json": [{"entity_id": "e", "tier": 2}]}),
    ("dangling-drift-check", {"verifications/v.json": CHECK}),
    ("superseded-without-successor", {"decisions/a.json": decision("a", status="superseded")}),
    (
        "parent-cycle",
        {"domains/a.json": domain("a", parent_id="b"), "domains/b.json": domain("b", parent_id="a")},
    ),
]
HARMLESS = {
    "bindings that a killed writer left": ENTITY | {"bindings/a.json": [{"entity_id": "e", "tier": 2}]},
    "two successors": {
        "decisions/a.json": decision("a", status="superseded"),
        **{f"decisions/{uid}.json": decision(uid, supersedes="a") for uid in "bc"},
    },
    "a later state beside its shard line": SHARDED
    | {"shards/00.shard": sharded(decision("a")), "decisions/a.json": decision("a", status="deprecated")},
    "a record that two branches archived": {f"archive/{n}.jsonl": archived(ENDED) for n in (1, 2)},
    "a file as Windows saves it": {"decisions/a.json": json.dumps(decision("a"), indent=1).encode("utf-16")},
    "an editor's and macOS's files": {"decisions/._a.json": "", "decisions/.#a.json": "", "facts/a.txt": ""},
}


@pytest.mark.parametrize(("code", "files"), FAULTS, ids=[code for code, _ in FAULTS])
def test_each_fault_has_its_code(tmp_path, code, files):
    assert violations(store_with(tmp_path, files)) == [code]


@pytest.mark.parametrize("case", HARMLESS)
def test_what_is_harmless_is_clean(tmp_path, case):
    assert violations(store_with(tmp_path, HARMLESS[case])) == []


@pytest.mark.parametrize("name", ["peer-store-0.8", "peer-store-0.18", "our-store-0.1"])
def test_a_released_store_is_clean_and_stays_untouched(tmp_path, name):
    checkout = Checkout.from_fixture(name, tmp_path)

    with checkout.stays_untouched():
        assert run(checkout, "verify", "--against", "HEAD", "--json").json == {
            "clean": True,
            "violations": [],
        }


def test_a_damaged_file_is_named_once_and_not_by_all_that_refer_to_it(tmp_path):
    checkout = store_with(tmp_path, {"decisions/a.json": "{", "facts/b.json": fact("b", supports=["a"])})

    line, verdict = run(checkout, "verify").out.splitlines()

    assert line.startswith("parse-error: .sidegraph/decisions/a.json: ") and verdict == "1 violation."


def test_a_file_name_cannot_command_the_terminal(tmp_path):
    assert "\x1b" not in run(store_with(tmp_path, {"decisions/\x1b[2J.json": "{"}), "verify").out


def test_no_store_is_an_error_and_never_clean(tmp_path):
    with pytest.raises(StoreUnavailable, match="sidegraph init"):
        run(Checkout.create(tmp_path / "empty"), "verify")


@pytest.fixture
def remembered(tmp_path):
    checkout = store_with(
        tmp_path, {"decisions/a.json": decision("a"), "facts/b.json": fact("b", supports=["a"])}
    )
    time.sleep(0.05)  # A stamp as recent as the run is not trusted.
    assert violations(checkout) == []
    return checkout


def test_an_unchanged_file_is_not_read_again(remembered, monkeypatch):
    remembered.write({".sidegraph/decisions/c.json": json.dumps(decision("c"))})
    read, real = [], packs.read_file
    monkeypatch.setattr(packs, "read_file", lambda store, path: read.append(path) or real(store, path))

    assert violations(remembered) == [] and read == ["decisions/c.json"]


def test_an_edit_that_keeps_the_size_and_the_date_is_seen(remembered):
    file = remembered.file("a")
    before = file.stat()
    file.write_text(file.read_text().replace("adr", "xyz"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))

    assert violations(remembered) == ["parse-error"]


def test_a_removed_file_is_missed_by_one_that_is_remembered(remembered):
    remembered.file("a").unlink()

    assert violations(remembered) == violations(remembered) == ["dangling-fact-support"]


def test_a_damaged_cache_is_not_believed(remembered):
    (cache,) = remembered.root.glob(".git/sidegraph/*/verified-files")
    cache.write_bytes(cache.read_bytes().replace(b'["a"]', b'["z"]'))

    assert violations(remembered, remembered.commit()) == []


def test_a_large_store_is_verified_in_ci_with_no_database(installed):
    installed.forget_home()
    uid = min(made_up_store.fill(installed.root, 2100))
    installed.file(uid).write_text("{")

    done = installed.attempt("verify", "--json")

    assert done.returncode == 2
    assert f".sidegraph/decisions/{uid}.json" in [
        each["path"] for each in json.loads(done.stdout)["violations"]
    ]
    assert not list(installed.home.glob("*.sqlite3"))
