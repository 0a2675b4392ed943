"""A short seeded run of each target, and the inputs that longer runs have found."""

import json

import pytest

from integrity.hosts import json_text, toml_text
from memory import limits
from memory.exchange.documents import links, reading, rst, statuses
from memory.exchange.documents.document import Skipped
from memory.graph import extract
from memory.store import config, handoffs, merge_files, packing
from memory.store.encoding import Damaged
from memory.store.merge import Merge
from tests.fuzz import running, samples
from tests.fuzz.targets import FOLDER, TARGETS, Target

INPUTS = {"markdown": 100, "asciidoc": 100, "rst": 30}
# At this length, an expression that tries each start again takes minutes.
LONG = 400_000


@pytest.mark.parametrize("name", TARGETS)
def test_no_changed_input_crashes_a_parser(name):
    assert dict(filter(None, running.crashes(TARGETS[name], 1, INPUTS.get(name, 300)))) == {}


def test_the_fuzzer_finds_a_crash():
    fragile = Target(lambda text, _: json.loads(text), {"": samples.HANDOFF}, 1000)

    assert any(found and found[0].startswith("JSONDecodeError") for found in running.crashes(fragile, 1, 50))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"a = {'9' * 5000}", "a number that is too long"),
        ("a." * LONG + "a = 1", "more than 50 deep"),
        ("[" + "'a b' . \"c\"." * 26 + "a]", "more than 50 deep"),
    ],
    ids=["a long number", "a long key", "a long header"],
)
def test_toml_that_tomllib_fails_on_is_refused_wherever_it_is_read(tmp_path, text, cause):
    (tmp_path / config.FILE).write_text(text)

    loaded = config.load(tmp_path)

    assert loaded.review_required and cause in loaded.problem
    with pytest.raises(Damaged, match=cause):
        toml_text.loads(text)
    with pytest.raises(Damaged, match="not valid TOML"):
        merge_files.merged(Merge(), config.FILE, "", text, "a = 1")


@pytest.mark.parametrize("count", ['"inf"', '"nan"', "1e999"])
def test_a_count_that_is_not_finite_is_damage(count):
    TARGETS["handoff"].check(samples.HANDOFF.replace(": 2}", f": {count}}}"), "")

    with pytest.raises(Damaged, match="`dirty_count` is not a number"):
        handoffs.latest(FOLDER, "main")


def test_a_hand_off_without_its_text_is_damaged_and_not_withdrawn():
    TARGETS["handoff"].check(samples.HANDOFF.replace('"text"', '"note"'), "")

    with pytest.raises(Damaged, match="`text` is missing"):
        handoffs.latest(FOLDER, "main")


@pytest.mark.parametrize("path", ['""', r'"..\billing"'])
def test_a_workspace_path_that_is_blank_or_has_an_escape_is_named(tmp_path, path):
    (tmp_path / config.FILE).write_text(f"[workspace]\nweb = '..\\web'\napi = {path}\n")

    assert "`api` in [workspace] needs a path" in config.load(tmp_path).problem


def test_shard_lines_that_are_spelled_differently_merge_alike_in_either_order():
    body = {"entity_id": "e", "kind": "concrete", "descriptor": {"file_path": "a.py", "name": "f"}}
    ours = json.dumps({"type": "entity", "id": "e", "body": body | {"canonical_name": "f"}})
    theirs = json.dumps({"body": body | {"note": "n"}, "ID": "e", "type": "entity"})

    one, other = (
        merge_files.merged(Merge(), "shards/00.shard", "", *sides)
        for sides in ((ours, theirs), (theirs, ours))
    )

    assert one == other and json.loads(one)["body"] == body | {"canonical_name": "f", "note": "n"}


def test_settings_with_mixed_line_ends_come_back_byte_for_byte():
    text = "{\n  // Ours.\n\r}\n"

    assert json_text.remove(json_text.put(text, ("hooks",), 1), ("hooks",)) == text


@pytest.mark.parametrize("part", ['"b\\', "/* "])
def test_settings_with_many_starts_and_no_end_are_refused(part):
    with running.deadline(10), pytest.raises(Damaged, match="not valid JSON"):
        json_text.loads("{" + part * (LONG // 3))


def test_our_table_is_found_behind_a_string_that_quotes_its_header_again_and_again():
    text = "a = '''\n" + "[servers.ours]\n" * 4000 + "'''\n"

    with running.deadline(10):
        shorter = toml_text.remove(f"{text}[servers.ours]\nb = 1\n", ("servers", "ours"))

    assert shorter == text


@pytest.mark.parametrize("part", ["a-", "*a\n"])
def test_a_paragraph_that_docutils_would_take_minutes_over_is_refused(part):
    with running.deadline(10), pytest.raises(Skipped, match="limit of 10,000 characters"):
        reading.read("adr/1.rst", "Title\n=====\n\n" + part * (LONG // 8))
    assert rst.as_markdown("a" * limits.PARAGRAPH_CHARACTERS) == "a" * limits.PARAGRAPH_CHARACTERS


def test_long_repetitions_are_read_in_one_pass(tmp_path):
    directory = links.Directory({"adr/2.md": "Two"})
    (tmp_path / "format").write_text("sidegraph-store 2.0.0" + "\n" * LONG + "x\nshards 16\n")
    choice = "## Context\n\nSlow.\n\n## Decision\n\n{" + "descri " * (LONG // 7)

    with running.deadline(10):
        assert directory.named_in("a" * LONG + " 2.md", "adr/1.md") == ["adr/2.md"]
        assert reading.read("adr/1.adoc", f"= One\n\n== Decision\n\n<<a,{' ' * LONG}b").title == "One"
        assert reading.read("adr/1.md", f"# One\n\n{choice}").title == "One"
        assert statuses.standing_of("Accepted\n\n![](badge/a-" + "b" * LONG).status == "accepted"
        assert packing.shard_count(tmp_path) == 16
        assert extract.fingerprints("rust", f"const A: f32 = 1e{'0' * LONG}f32;".encode(), None)
