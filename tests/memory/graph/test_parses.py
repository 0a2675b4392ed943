import multiprocessing
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from memory.git.blob_ids import blob_id
from memory.graph import extract, parses, versions, workers
from memory.graph.cache import MemoryCache
from memory.graph.parses import Parses, Source
from memory.graph.symbols import Outline

ROOT = Path(__file__).parents[3]
CODE = b"def charge():\n    return 1\n"
SOURCE = Source("billing.py", blob_id(CODE))
MANY = {Source(f"m{n}.py", blob_id(code)): code for n in range(12) for code in [b"def f%d(): pass\n" % n]}
EXPECTED = {source: extract.outline("python", code) for source, code in MANY.items()}


@pytest.fixture(autouse=True)
def fresh_process(monkeypatch):
    """An empty memo, and batches so small that MANY is parsed by workers."""
    monkeypatch.setattr(parses, "memo", parses.Memo())
    monkeypatch.setattr(parses, "BATCH_BYTES", 30)


@pytest.fixture
def cache():
    return MemoryCache()


def unread(source):
    raise AssertionError(f"{source.path} was read.")


def parse_many():
    return Parses(MemoryCache()).outlines(MANY, MANY.__getitem__)


def test_content_is_parsed_once_whatever_its_path(cache, monkeypatch):
    first = Parses(cache).outlines([SOURCE], lambda source: CODE)[SOURCE]
    monkeypatch.setattr(parses, "memo", parses.Memo())
    moved = SOURCE._replace(path="elsewhere/pay.py")

    assert Parses(cache).outlines([moved], unread) == {moved: first}
    assert first.get("charge")


def test_a_file_in_no_language_is_not_read(cache):
    source = Source("py", "0" * 40)

    assert Parses(cache).outlines([source], unread) == {source: Outline()}


def test_a_damaged_entry_is_parsed_again(cache):
    cache.entries[Parses(cache).key(SOURCE)] = "junk"

    assert Parses(cache).outlines([SOURCE], lambda source: CODE)[SOURCE].get("charge")
    assert Outline.decode(cache.entries[Parses(cache).key(SOURCE)]).get("charge")


def test_a_file_that_changed_meanwhile_is_not_cached_nor_taken_for_its_copy(cache):
    copy = SOURCE._replace(path="copy.py")
    changed = Parses(cache).outlines([SOURCE], lambda source: b"X = 1")
    Parses(cache).fingerprints(SOURCE, lambda source: b"X = 1")

    assert changed[SOURCE].get("X")
    assert cache.entries == {}
    both = Parses(cache).outlines([copy, SOURCE], {SOURCE: b"X = 1", copy: CODE}.__getitem__)
    assert both[copy].get("charge")


def test_a_checkout_with_converted_line_ends_is_cached(cache):
    Parses(cache).outlines([SOURCE], lambda source: CODE.replace(b"\n", b"\r\n"))

    assert list(cache.entries) == [Parses(cache).key(SOURCE)]


@pytest.mark.parametrize(
    ("name", "upgraded"), [("wheel_version", lambda wheel: "99"), ("_code_version", str)]
)
def test_an_upgrade_changes_the_key(cache, monkeypatch, name, upgraded):
    before = Parses(cache).key(SOURCE)
    monkeypatch.setattr(versions, name, upgraded)
    monkeypatch.setattr(parses, "parser_version", versions.parser_version.__wrapped__)

    assert Parses(cache).key(SOURCE) != before


def test_the_memo_forgets_what_was_used_longest_ago(monkeypatch):
    monkeypatch.setattr(parses, "MEMO_BYTES", 20)
    memo = parses.Memo()
    for key in "abac":
        memo.get(key) or memo.put(key, Outline("python"), 10)

    assert [key for key in "abc" if memo.get(key)] == ["a", "c"]


def test_fingerprints_are_made_when_asked_for_and_cached(cache):
    Parses(cache).outlines([SOURCE], lambda source: CODE)
    assert len(cache.entries) == 1

    named = Parses(cache).fingerprints(SOURCE, lambda source: CODE, ["charge", "gone", ""])
    everything = Parses(cache).fingerprints(SOURCE, lambda source: CODE)

    assert set(named) == {"charge", ""}
    assert everything == {"charge": named["charge"]} == Parses(cache).fingerprints(SOURCE, unread)
    assert Parses(cache).fingerprints(SOURCE, unread, ["", "gone"]) == {"": named[""]}
    assert max(map(len, cache.entries)) <= 100


def test_workers_parse_in_batches_with_progress_and_in_silence(cache, monkeypatch, capfd):
    monkeypatch.setattr(extract, "outline", None)
    monkeypatch.setattr(parses, "WRITE_ENTRIES", 5)
    steps = []

    found = Parses(cache).outlines(
        MANY, MANY.__getitem__, lambda *step: steps.append((*step, len(cache.entries)))
    )

    assert found == EXPECTED
    assert (steps[0], steps[4], steps[-1]) == ((1, 12, 0), (5, 12, 5), (12, 12, 12))
    assert capfd.readouterr() == ("", "")


def test_workers_ignore_another_package_called_memory(tmp_path, monkeypatch):
    for name in ("memory", "pickle", "tree_sitter"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setattr(extract, "outline", None)

    with ThreadPoolExecutor() as threads:
        assert threads.submit(parse_many).result() == EXPECTED


@pytest.mark.skipif(sys.platform != "linux", reason="Needs fork.")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_workers_start_from_a_daemonic_process(monkeypatch):
    monkeypatch.setattr(extract, "outline", None)
    daemon = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(parse_many() != EXPECTED), daemon=True
    )
    daemon.start()
    daemon.join()

    assert daemon.exitcode == 0


def test_it_parses_in_process_when_workers_cannot_start(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))

    assert parse_many() == EXPECTED


def test_a_file_that_kills_its_worker_costs_only_itself():
    jobs = [("python", CODE), ("no such language", CODE), ("python", CODE)]

    [(_, found)] = workers.parse_batches([("tag", jobs)], 1)

    assert [bool(each) for each in found] == [True, False, True]


def test_a_worker_ends_when_its_parent_is_gone():
    done = subprocess.run(workers.command(), input=b"", capture_output=True, timeout=30)

    assert pickle.loads(done.stdout) == []


def test_importing_loads_no_grammar():
    code = "import sys, memory.graph.edges; sys.exit(any('tree_sitter' in name for name in sys.modules))"

    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0


def test_priming_caches_outlines_and_fingerprints_with_one_parse(cache, monkeypatch):
    names = {source: [outline.symbols[0].name, "absent"] for source, outline in EXPECTED.items()}
    expected = {source: extract.fingerprints("python", MANY[source], names[source]) for source in MANY}
    Parses(cache).prime(names, MANY.get)
    monkeypatch.setattr(parses, "is_blob", None)
    assert Parses(cache).outlines(MANY, None) == EXPECTED
    assert {source: Parses(cache).fingerprints(source, None, names[source]) for source in MANY} == expected
