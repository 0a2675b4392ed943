"""The merge of one file, as `sidegraph merge-file` does it."""

import json
import random
from itertools import permutations

import pytest

from memory.errors import InvalidInput
from memory.store import merge_driver, names
from memory.store.encoding import serialise

MAY, JUNE, JULY = (f"2026-{month:02}-01T00:00:00Z" for month in (5, 6, 7))
SIGNED = {"status": "proposed", "ratified_by": None, "ratified_at": None, "provenance": {"source": "agent"}}
DATED = SIGNED | {"id": "R", "valid_from": "2026-01-01T00:00:00Z", "valid_to": None}
DECISION = DATED | {"kind": "adr", "title": "T", "context": "C", "choice": "Old", "rejected": None}
FACT = DATED | {"statement": "S", "source": "log", "supports": ["A"]}
DOMAIN = SIGNED | {"domain_id": "R", "slug": "a", "title": "T", "summary": "S", "path_prefixes": ["a"]}


def accepted(at=MAY, by="Ann"):
    return {"status": "accepted", "ratified_by": by, "ratified_at": at}


def ended(status, at):
    return {"status": status, "valid_to": at}


def bindings(*uids, **fields):
    return [{"entity_id": uid, "tier": 2, "relation": "affects", "weight": 1.0} | fields for uid in uids]


def shard(**bodies):
    lines = ({"type": "decision", "id": uid, "body": body | {"id": uid}} for uid, body in bodies.items())
    return "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)


@pytest.fixture
def merge_file(tmp_path):
    """Returns the exit status and what is left in OURS."""

    def run(base, ours, theirs, *path):
        files = [tmp_path / name for name in ("base", "ours", "theirs")]
        for file, side in zip(files, (base, ours, theirs), strict=True):
            text = side if isinstance(side, str | bytes) else serialise(side)
            file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return merge_driver.main([*map(str, files), *path]), files[1].read_text()

    return run


@pytest.fixture
def merged(merge_file):
    """The text of a merge that has no conflict, and is the same both ways round."""

    def run(base, ours, theirs, *path):
        status, text = merge_file(base, ours, theirs, *path)
        assert (status, text) == merge_file(base, theirs, ours, *path) == (0, text)
        return text

    return run


CHANGES = {
    "the first ratifier": (DECISION, accepted(JUNE, "Ann"), accepted(MAY, "Bo"), accepted(MAY, "Bo")),
    "the first end": (DECISION, ended("superseded", JULY), *[ended("superseded", JUNE)] * 2),
    "an end in another zone": (FACT, {"valid_to": JUNE}, *[{"valid_to": "2026-06-01T01:00:00+02:00"}] * 2),
    "accepted, without the rejection's end": (DECISION, accepted(), ended("rejected", JUNE), accepted()),
    "superseded, since it was retired": (
        *(DECISION | accepted(), ended("deprecated", JUNE), ended("superseded", JULY)),
        ended("superseded", JUNE),
    ),
    "a ratifier and a successor": (
        *(DECISION, accepted(), ended("superseded", JUNE)),
        accepted() | ended("superseded", JUNE),
    ),
    "a verdict that was reverted": (
        *(DECISION | accepted(), SIGNED, {"choice": "New"}),
        SIGNED | {"choice": "New"},
    ),
    "an edit and a verdict": (DECISION, {"choice": "New"}, accepted(), accepted() | {"choice": "New"}),
    "unknown fields": (DECISION, {"x": {"a": 1}}, {"x": {"b": 0}, "y": []}, {"x": {"a": 1, "b": 0}, "y": []}),
    "a text that one side cleared": (
        DECISION | {"rejected": "A"},
        {"rejected": None},
        *[{"rejected": "B"}] * 2,
    ),
    "a redaction": (DECISION, {"choice": "Use hunter2 here"}, *[{"choice": "Use [REDACTED] here"}] * 2),
    "what a fact supports": (FACT, {"supports": ["A", "C"]}, {"supports": ["B"]}, {"supports": ["B", "C"]}),
    "a domain that was never accepted": (DOMAIN, accepted(), {"status": "dropped"}, accepted()),
    "a domain that was accepted and dropped": (DOMAIN, accepted(), *[accepted() | {"status": "dropped"}] * 2),
}


@pytest.mark.parametrize(("base", "ours", "theirs", "expected"), CHANGES.values(), ids=CHANGES)
def test_a_record_s_merge_keeps(merged, base, ours, theirs, expected):
    assert merged(base, base | ours, base | theirs) == serialise(base | expected)


@pytest.mark.parametrize("base", [DECISION, FACT, DOMAIN, bindings("A")], ids=lambda base: str(len(base)))
def test_three_branches_merge_alike_in_every_order(merge_file, base):
    rng = random.Random(1)

    def branch():
        if isinstance(base, list):
            added = rng.sample("BCD", rng.randrange(3))
            return base + bindings(*added, relation=rng.choice(("affects", "creates", "modifies")))
        signed, at = accepted(rng.choice((MAY, JUNE)), rng.choice("XY")), rng.choice((JUNE, JULY))
        endings = [ended("rejected", at), ended("superseded", at), signed | ended("superseded", at)]
        if base is DOMAIN:
            endings = [
                before | {"status": end} for before in ({}, signed) for end in ("dropped", "superseded")
            ]
        else:
            endings.append(signed | ended("accepted" if base is FACT else "deprecated", at))
        return base | rng.choice([{}, signed, *endings]) | rng.choice(({}, {rng.choice("xy"): 1}))

    for _ in range(25):
        orders = permutations([branch() for _ in range(3)])
        results = {merge_file(base, merge_file(base, one, two)[1], three) for one, two, three in orders}
        assert [status for status, _ in results] == [0]


def test_bindings_keep_the_anchors_of_both_sides_and_a_removal(merged):
    assert merged(bindings("A", "B"), bindings("A", "B", "D"), bindings("A", "C")) == serialise(
        bindings("A", "C", "D")
    )
    assert merged("", bindings("A"), bindings("A", relation="creates")) == serialise(
        bindings("A", relation="creates")
    )


def test_an_entity_that_both_sides_made_keeps_the_pin_of_one(merged):
    def entity(path):
        descriptor = {"name": "f", "file_path": path}
        return {"entity_id": names.entity_id("f", "m.py"), "canonical_name": "f", "descriptor": descriptor}

    assert merged("", entity("m.py"), entity("a.py")) == serialise(entity("a.py"))
    assert merged(entity("m.py"), entity("a.py"), entity("b.py")) == serialise(entity("b.py"))


def test_shards_merge_line_by_line_and_within_a_line(merged):
    ours = shard(A=DECISION | accepted(), B=DECISION)
    theirs = shard(A=DECISION | ended("superseded", JUNE), C=DECISION)

    lines = list(map(json.loads, merged(shard(A=DECISION), ours, theirs, "s/shards/00.shard").splitlines()))

    assert [list(line) for line in lines] == [["type", "id", "body"]] * 3
    assert [line["id"] for line in lines] == ["A", "B", "C"]
    assert lines[0]["body"] == DECISION | accepted() | ended("superseded", JUNE) | {"id": "A"}


FORMAT_2 = "sidegraph-store 2.0.0\nrequires-sidegraph >= 0.17.0\nshards 64\n"


@pytest.mark.parametrize(
    ("name", "ours", "theirs", "expected"),
    [
        ("format", "sidegraph-store 0.6.0\n", FORMAT_2, FORMAT_2),
        ("stamping_live_since", f"{JUNE}\n", f"{MAY}\n", f"{MAY}\n"),
        (".gitignore", "index.db*\na\n", "index.db*\r\nb\r\n", "index.db*\na\nb\n"),
    ],
)
def test_the_small_files_merge(merged, name, ours, theirs, expected):
    assert merged("", ours, theirs, f".sidegraph/{name}") == expected


def test_files_merge_as_people_save_them(merged):
    ours = json.dumps(DECISION | accepted() | {"status": "Accepted"}).encode("utf-16")
    theirs = "\ufeff" + serialise(DECISION | {"choice": "Né"}).replace("\n", "\r\n")

    assert merged(DECISION, ours, theirs) == serialise(DECISION | accepted() | {"choice": "Né"})


def test_two_edits_of_one_text_are_left_to_a_person_with_all_else_merged(merge_file, capsys):
    ours, theirs = accepted(MAY) | {"choice": "Mine"}, accepted(JUNE) | {"choice": "Yours"}

    status, text = merge_file(DECISION, DECISION | ours, DECISION | theirs)

    assert status == 1 and "both sides changed `choice`" in capsys.readouterr().err
    assert '<<<<<<< ours\n  "choice": "Mine",\n' in text and '  "choice": "Yours",\n>>>>>>> theirs\n' in text
    assert text.count("<<<<<<<") == 1 and JUNE not in text


@pytest.mark.parametrize(
    ("path", "ours", "theirs"),
    [
        ("decisions/R.json", "{\n", serialise(DECISION)),
        ("decisions/R.json", serialise(DECISION | {"kind": "lesson"}), serialise(DECISION)),
        ("format", FORMAT_2, FORMAT_2.replace("64", "16")),
        ("notes/mine.json", "[1]\n", "[2]\n"),
    ],
)
def test_what_has_no_merge_by_meaning_gets_ordinary_markers(merge_file, path, ours, theirs):
    status, text = merge_file("", ours, theirs, f".sidegraph/{path}")

    assert status == 1 and all(line in text for line in ("<<<<<<<", *ours.split("\n"), *theirs.split("\n")))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InvalidInput, match=r"absent: it cannot be read"):
        merge_driver.main([str(tmp_path / "absent")] * 3)
