"""Store files as people really save them, and as they get damaged."""

import json
import os

import pytest

from tests.support.checkout import CHARGE, Refused, section


def respelled(**fields):
    return lambda text: json.dumps(json.loads(text) | fields).encode()


SAME = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16 big-endian without a BOM": lambda text: text.encode("utf-16-be"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "blank lines around": lambda text: f"\n\n{text}\n\n".encode(),
    "letter case of values": respelled(status="Accepted", kind=" GOTCHA "),
    "letter case of keys": lambda text: text.replace('"title"', '"Title"').encode(),
    "an unknown field": respelled(colour="red"),
}


@pytest.mark.parametrize("save", SAME.values(), ids=SAME)
def test_a_file_saved_another_way_reads_like_a_clean_one_and_keeps_its_review(shop, save):
    uid = shop.reviewed("Größe ≤ 5 €", CHARGE)
    before = shop.show(uid)
    shop.file(uid).write_bytes(save(shop.file(uid).read_text("utf-8")))

    with shop.stays_untouched():
        assert shop.show(uid) == before


@pytest.mark.parametrize(
    "spelling",
    [
        *("2026-03-01T00:00:00", "2026-03-01 00:00", "2026-03-01", "2026/3/1", "2026-03-01T01:00:00+01:00"),
        *("1 March 2026", "Mar 1, 2026", "Sun, 01 Mar 2026 00:00:00 GMT", "2026-03-01 00:00:00 +0000"),
    ],
)
def test_a_time_can_be_spelled_in_the_usual_ways(shop, spelling):
    uid = shop.decide("Dated", CHARGE)
    shop.edit(uid, valid_from=spelling)

    assert shop.show(uid)["valid_from"] == "2026-03-01T00:00:00.000000Z"


DAMAGE = {
    "not valid JSON": lambda text: text[:60].encode(),
    "it is empty": lambda text: b"",
    "conflict markers": lambda text: f"<<<<<<< HEAD\n{text}=======\n{text}".encode(),
    "save the file as UTF-8": lambda text: text.replace("Broken", "Größe").encode("latin-1"),
    "not a JSON object": lambda text: b"[]",
    "nested more than 50": lambda text: b"[" * 100_000,
    "limit of 1 MB": lambda text: text.encode() + b" " * 2**20,
    "limit of 64 KB": respelled(context="x" * 70_000),
    "`kind` is 'hunch'": respelled(kind="hunch"),
    "`title` is missing": respelled(title=None),
    "`choice` is not text": respelled(choice=["a"]),
    "not a clear time": respelled(valid_from="01/02/2026"),
    "`valid_to` is before": respelled(valid_to="2001-01-01"),
    "not its file's name": respelled(id="another"),
    "`supersedes` is not an id": respelled(supersedes="../../x"),
}


@pytest.mark.parametrize(("cause", "damage"), DAMAGE.items(), ids=DAMAGE)
def test_a_damaged_file_costs_its_own_record_and_is_named_until_it_is_repaired(shop, cause, damage):
    broken, sound = shop.decide("Broken", CHARGE), shop.decide("Sound", CHARGE)
    text = shop.file(broken).read_text()
    shop.file(broken).write_bytes(damage(text))

    with shop.stays_untouched():
        answer = shop.context(CHARGE)
    assert sound in answer
    assert broken not in section(answer, "Known mistakes")
    assert f"decisions/{broken}.json" in section(answer, "Damaged store files")
    assert cause in section(answer, "Damaged store files")

    shop.file(broken).write_text(text)
    assert broken in shop.mistakes(CHARGE)
    assert shop.problems() == {}


@pytest.mark.parametrize("folder", ["bindings", "entities", "events"])
def test_damage_beside_a_record_is_named_and_the_record_is_still_listed(shop, folder):
    uid = shop.decide("Kept", CHARGE)
    (file,) = shop.store.glob(f"{folder}/*.json")
    file.write_text("{")

    assert list(shop.problems()) == [f".sidegraph/{folder}/{file.name}"]
    assert [record["id"] for record in shop.json("list")] == [uid]


def test_strays_in_a_folder_are_named_and_an_editor_s_litter_is_not(shop):
    uid = shop.decide("Kept", CHARGE)
    folder = shop.store / "decisions"
    (folder / f"{uid} copy.json").write_bytes(shop.file(uid).read_bytes())
    (folder / "folder.json").mkdir()
    os.mkfifo(folder / "pipe.json")
    (folder / f"._{uid}.json").write_bytes(b"\0\5")
    (folder / f"{uid}.json~").write_text("{")

    assert sorted(shop.problems()) == [
        f".sidegraph/decisions/{name}.json" for name in (f"{uid} copy", "folder", "pipe")
    ]
    assert len(shop.json("list")) == 1


def test_a_verdict_keeps_the_fields_that_we_do_not_know(shop):
    uid = shop.propose("Labelled by another tool", CHARGE)
    shop.edit(uid, colour={"name": "red"})

    shop.accept(uid)

    assert shop.stored(uid)["colour"] == {"name": "red"}


def test_text_that_no_database_holds_is_served_with_a_mark_in_its_place(shop):
    uid = shop.decide("Odd", CHARGE)
    shop.edit(uid, title="a\0b\ud83dc")

    assert shop.show(uid)["title"] == "a\ufffdb\ufffdc"


@pytest.mark.parametrize(
    "marker", ["sidegraph-store 3.0.0\n", "sidegraph-store 1.0.0\nrequires-sidegraph >= 0.19.0\n"]
)
def test_a_store_of_a_newer_format_is_refused_untouched(shop, marker):
    shop.decide("Known", CHARGE)
    shop.write({".sidegraph/format": marker})

    with shop.stays_untouched():
        with pytest.raises(Refused, match=r"newer format.*Upgrade"):
            shop.context(CHARGE)
        with pytest.raises(Refused, match="newer format"):
            shop.decide("New", CHARGE)


def test_a_marker_saved_by_a_windows_editor_opens_and_is_never_rewritten(shop):
    marker = "Sidegraph-Store 0.6.0\r\n".encode("utf-16")
    shop.write({".sidegraph/format": marker})

    shop.init()

    assert shop.decide("New", CHARGE) in shop.mistakes(CHARGE)
    assert (shop.store / "format").read_bytes() == marker


def test_an_event_of_a_newer_version_is_named_and_one_of_a_new_type_does_nothing(shop):
    uid = shop.decide("Kept", CHARGE)
    event = {"record_id": uid, "at": "2026-01-01", "by": {}, "type": "sung"}
    for name, version in (("A", 1), ("B", 2)):
        shop.file(name, "events").write_text(json.dumps(event | {"id": name, "version": version}))

    assert shop.problems() == {
        ".sidegraph/events/B.json": "it was written by a newer release; upgrade Sidegraph"
    }
    assert shop.state(uid) == "accepted unreviewed"
